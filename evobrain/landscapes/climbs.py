"""Exact hill climbs from facet to facet, which end in a certificate: a plateau with no fitter neighbour."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evobrain.landscapes.continuous import Binning
from evobrain.landscapes.scans import scan
from evobrain.landscapes.space import Space, unit

PATIENCE, REACH = 8, 2.0  # of a glide: rays that lead nowhere, and their length
FACET = 0.5  # of a step: the cost of each facet found


@dataclass(frozen=True, eq=False)
class LocalOptimum:
    policy: NDArray
    region: frozenset[bytes]  # the plateau, or the cells that binning cannot tell from it
    headroom: float  # the most by which a brain in the region can beat the policy


class Climber:
    """Climbs until its allowance of `steps`, each a search of one cell's walls, is spent."""

    def __init__(self, space: Space, steps: int, binning: Binning | None = None) -> None:
        self.space, self.steps, self.binning = space, float(steps), binning

    def climb(
        self, point: NDArray, most_steps: int, rng: np.random.Generator, known: list[LocalOptimum]
    ) -> LocalOptimum | None:
        """The peak reached, which may be a `known` one. None if the steps ran out or rounding left a doubt."""
        stop = max(0, self.steps - most_steps)
        policy = self.space.policy(self._glide(point, rng, stop))
        while self.steps > stop:
            for optimum in known:
                if policy.tobytes() in optimum.region:
                    return optimum
            sure, policies, gains = self._neighbours(policy, 0.0, 0.0)
            if not sure:
                break
            if len(gains) and gains.max() > 0:
                policy = policies[gains.argmax()]
                continue
            found = self._flood(policy, stop) if self.binning else self._plateau(policy, policies, stop)
            if isinstance(found, LocalOptimum):
                return next((optimum for optimum in known if optimum.region & found.region), found)
            if found is None:
                break
            policy = found
        return None

    def _neighbours(self, policy: NDArray, *gains: float) -> tuple[bool, NDArray, NDArray]:
        found = self.space.neighbours(policy, *gains)
        self.steps -= 1 + FACET * len(found[1])
        return found

    def _glide(self, point: NDArray, rng: np.random.Generator, stop: float) -> NDArray:
        """Follow random rays for as long as they never go down, which crosses many cells at a time."""
        space, failures = self.space, 0
        while failures < PATIENCE and self.steps > stop:
            self.steps -= 1
            direction, failures = unit(rng.normal(size=len(point))), failures + 1
            profile = scan(space.scores(point), space.scores(direction), space.loss, end=REACH)
            crossed = int(np.argmax(np.r_[profile.gains, -1] < 0))
            if profile.gains[:crossed].any():
                distance = np.r_[profile.breakpoints, REACH][crossed - 1 : crossed + 1].mean()
                point, failures = unit(point + distance * direction), failures if crossed < 3 else 0
        return point

    def _plateau(self, policy: NDArray, level: NDArray, stop: float) -> LocalOptimum | NDArray | None:
        """Search the cells of equal fitness, for a certificate or a fitter policy."""
        waiting = list(level)
        seen = {other.tobytes() for other in [policy, *waiting]}
        while waiting:
            sure, policies, gains = self._neighbours(waiting.pop(), 0.0, 0.0)
            if not sure or self.steps < stop:
                return None
            if len(gains) and gains.max() > 0:
                return policies[gains.argmax()]
            waiting += [other for other in policies if other.tobytes() not in seen]
            seen.update(other.tobytes() for other in policies)
        return LocalOptimum(policy, frozenset(seen), 0.0)

    def _flood(self, policy: NDArray, stop: float) -> LocalOptimum | NDArray | None:
        """Search every connected cell that might truly be as fit, given the binning.

        If the search closes, a moat surrounds the region, so the unbinned landscape has a maximum in it.
        """
        assert self.binning
        data, loss = np.arange(len(policy)), self.space.loss
        waiting, seen, depth = [policy], {policy.tobytes()}, self.binning.shortfall(policy)
        headroom = max(depth, float(self.binning.slack(policy[None])[0]))
        while waiting:
            sure, policies, _ = self._neighbours(waiting.pop())
            if not sure or self.steps < stop:
                return None
            gains = (loss[data, policy] - loss[data, policies]).sum(axis=1)
            if gains.max() > 0:
                return policies[gains.argmax()]
            for other, most in zip(policies, gains + self.binning.slack(policies), strict=True):
                if most >= -depth and other.tobytes() not in seen:
                    seen.add(other.tobytes())
                    waiting.append(other)
                    headroom = max(headroom, most)
        return LocalOptimum(policy, frozenset(seen), headroom)
