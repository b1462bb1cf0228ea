"""Whether a population has settled. Its average alone cannot say: that can be right while it cycles."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evobrain.games.model import Contest

FEWEST_GENERATIONS = 100  # in the average; over fewer, any population looks steady
MOST_SPREAD = 0.05
MOST_DISTANCE = 0.03
MOST_ADVANTAGE = 0.01  # of the stakes
IN_PLAY = 0.01  # the share from which an action counts towards the stakes


@dataclass(frozen=True)
class Evidence:
    generations: int
    spread: float
    advantage: float
    tolerance: float
    distance: float  # NaN if no equilibrium was found

    @property
    def doubts(self) -> list[str]:
        failed = {
            f"the average covers fewer than {FEWEST_GENERATIONS} generations": self.generations
            < FEWEST_GENERATIONS,
            f"the population cycles or drifts (spread above {MOST_SPREAD})": self.spread > MOST_SPREAD,
            "a mutant would do better": self.advantage > self.tolerance,
            f"its average is more than {MOST_DISTANCE} from every equilibrium": self.distance > MOST_DISTANCE,
            "no equilibrium could be found near it": np.isnan(self.distance),
        }
        return [doubt for doubt, holds in failed.items() if holds]


def without_lethal_mutants(contest: Contest, strategy: NDArray) -> NDArray:
    """Mutation keeps a few brains on a ruinous action. They leave no offspring, and do not count."""
    living = strategy * contest.viable
    kept = living.sum(axis=1, keepdims=True)
    return living / kept if not contest.viable.all() and kept.min() > 1 - 10 * IN_PLAY else strategy


def conduct_distance(contest: Contest, first: NDArray, second: NDArray) -> float:
    """In the chance of an action in a state: the root mean square over states, and the largest over actions."""
    return float(np.sqrt(contest.prior @ (contest.likelihood @ (first - second)) ** 2).max())


def tolerance(contest: Contest, strategy: NDArray) -> float:
    """The advantage that a settled population may leave. A ruinous action that none takes does not widen it."""
    in_play = contest.joint.sum(axis=0) @ strategy >= IN_PLAY
    in_play[contest.G(strategy).argmax(axis=1)] = True
    return MOST_ADVANTAGE * (contest.stakes(in_play) or contest.stakes())


def nearest(strategy: NDArray, extremes: NDArray, continua: list[list[int]]) -> tuple[NDArray, int | None]:
    """The nearest equilibrium, and its number among the extreme ones unless it lies within a continuum."""
    points = [*extremes, *(_nearest_mixture(strategy, extremes[members]) for members in continua)]
    distances = np.abs(np.array(points) - strategy).max(axis=(1, 2))
    first = int(np.argmax(distances <= distances.min() + 1e-9))
    return points[first], first if first < len(extremes) else None


def _nearest_mixture(strategy: NDArray, corners: NDArray) -> NDArray:
    """Minimise t, over mixtures that are within t of the strategy in every chance."""
    from scipy.optimize import linprog

    offsets = (corners - strategy).reshape(len(corners), -1).T
    sides = np.c_[np.r_[offsets, -offsets], -np.ones(2 * len(offsets))]
    only_t = np.r_[np.zeros(len(corners)), 1]
    shares = linprog(only_t, sides, np.zeros(len(sides)), [1 - only_t], [1]).x[:-1]
    return np.tensordot(shares, corners, 1)
