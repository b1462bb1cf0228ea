"""The optimal informed agent's value, by whichever method the environment and its terms call for."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.errors import InputError
from evobrain.sequential import bandits, mdp, pomdp, taxonomy
from evobrain.sequential.model import Bandit, Environment, Lifetime, reached

# Of the widest range of values that the usual rewards allow
EXACT, PRECISION = 1e-13, 1e-10
NO_SUM = "the rewards of an endless life have no finite sum here; give a horizon, a discount below 1, or ask for the average"


@dataclass(frozen=True)
class Optimum:
    criterion: str  # horizon, discounted, total or average
    lower: float  # some agent earns this
    upper: float  # and none earns more
    precision: float  # the gap between them that was aimed at
    first: NDArray  # the value of each first action
    perfect_information: float
    Q: NDArray | None = None  # (states, actions), where the state is seen
    policy: NDArray | None = None
    first_upper: NDArray | None = None  # where the state is hidden, and `first` is a lower bound


def optimum(model: Lifetime, average: bool = False, precision: float | None = None) -> Optimum:
    criterion = criterion_of(model, average)
    if isinstance(model, Bandit):
        first = bandits.first_pull(model)
        return Optimum(
            criterion, first.max(), first.max(), 0.0, first, bandits.best_arm_known(model) * span(model)
        )
    if model.transparent:
        worth, Q, policy = _state_known(model, criterion)
        if model.taken is not None:
            forbidden, policy = model.taken != np.arange(Q.shape[1]), model.taken[np.arange(len(Q)), policy]
            worth, Q = np.where(forbidden, -np.inf, worth), np.where(forbidden, -np.inf, Q)
        starts = np.flatnonzero(model.start)  # elsewhere, a total may be infinite
        informed = float(model.start[starts] @ worth[starts, policy[starts]])
        first = model.start[starts] @ (worth if len(starts) == len(worth) else worth[starts])
        best = informed if model.observations is None else first.max()
        if not np.isfinite(best):
            raise InputError(NO_SUM)
        return Optimum(criterion, best, best, 0.0, first, informed, Q, policy)
    if criterion in ("total", "average"):
        raise InputError("with a hidden state, give a horizon, or a discount below 1")
    if precision is None:
        precision = (
            (EXACT if model.horizon else PRECISION) * mdp.reward_scale(model.usual_rewards) * span(model)
        )
    low, high = pomdp.search(model, float(precision))
    informed = float(model.start @ _state_known(model, criterion)[0].max(axis=1))
    return Optimum(
        criterion, low.max(), max(low.max(), high.max()), precision, low, informed, first_upper=high
    )


def criterion_of(model: Lifetime, average: bool = False) -> str:
    if average:
        return "average"
    return "horizon" if model.horizon else "discounted" if model.discount < 1 else "total"


def span(model: Lifetime) -> float:
    """The worth of a reward of 1 in every cycle."""
    if model.discount == 1:
        return float(model.horizon or np.inf)
    if not (model.horizon and model.discount):
        return 1 / (1 - model.discount)
    return -math.expm1(model.horizon * math.log(model.discount)) / (1 - model.discount)


def _state_known(model: Environment, criterion: str) -> tuple[NDArray, NDArray, NDArray]:
    """What each action in each state is worth under the criterion, Q*, and the best first actions."""
    moves = model.moves
    if model.horizon:
        limits.require_within(
            "horizon x outcomes", model.horizon * len(moves.following), limits.HORIZON_STEPS
        )
        Q = mdp.over_horizon(moves, float(model.discount), int(model.horizon))
        return Q, Q, Q.argmax(axis=1)
    if criterion == "discounted":
        Q, policy = mdp.discounted(moves, float(model.discount), model.start)
        return Q, Q, policy
    gain, policy, Q = mdp.long_run(moves, with_bias=criterion == "total")
    if criterion == "average":
        return gain, Q, policy
    rows = np.arange(len(Q)) * Q.shape[1] + policy
    chain = mdp.as_matrix(moves)[rows]
    met = reached(chain, model.start)
    if gain.flat[rows][met].any() or _swings(chain[met][:, met], moves.rewards.flat[rows][met]):
        raise InputError(NO_SUM)
    Q = np.where(gain != 0, np.copysign(np.inf, gain), Q)
    return Q, Q, policy


def _swings(chain: Any, rewards: NDArray) -> bool:
    """Whether a chain ends in a cycle of paying states, as in 1 - 1 + 1 - ..., which has a mean but no sum."""
    label, closed = mdp.closed_classes(chain)
    cyclic = closed & (taxonomy.periods(chain, label) > 1)
    return bool(rewards[cyclic[label]].any())
