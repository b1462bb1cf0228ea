"""Environments from arrays, and from Gymnasium's tables."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from evobrain.errors import InputError, located, require_whole
from evobrain.foundations.probability import normalised
from evobrain.sequential.model import ROUNDING, Environment, observed, require_few_outcomes


def from_arrays(
    transitions: Any,
    rewards: Any,
    observations: Any = None,
    *,
    start: Any = None,
    name: str = "environment",
    discount: float = 1.0,
    horizon: int | None = None,
    sees_reward: bool = False,
) -> Environment:
    try:
        matrices = [
            sparse.coo_array(m if sparse.issparse(m) else np.asarray(m, float), dtype=float)
            for m in transitions
        ]
        rewards = np.asarray(rewards, float)
        observations = None if observations is None else np.asarray(observations, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"expected arrays of numbers: {error}") from None
    actions, states = len(matrices), matrices[0].shape[0] if matrices else 0
    if not states or any(matrix.shape != (states, states) for matrix in matrices):
        raise InputError("transitions: expected the shape (actions, states, next states)")
    if rewards.shape not in ((states, actions), (actions, states, states)):
        raise InputError(
            f"rewards: expected the shape {states, actions} or {actions, states, states}, got {rewards.shape}"
        )
    action = np.repeat(np.arange(actions), [matrix.nnz for matrix in matrices])
    state, following, chance = (
        np.concatenate([getattr(matrix, part) for matrix in matrices]) for part in ("row", "col", "data")
    )
    reward = rewards[state, action] if rewards.ndim == 2 else rewards[action, state, following]
    outcomes: tuple[NDArray, ...] = (
        state.astype(np.int64) * actions + action,
        chance,
        following,
        following,
        reward,
    )
    # A forbidden action may have been given no moves at all.
    if len(
        barred := np.flatnonzero(
            np.isneginf(rewards) if rewards.ndim == 2 else np.isneginf(rewards).all(axis=2).T
        )
    ):
        if observations is not None:
            raise InputError(
                "a reward of minus infinity forbids an action, which needs an agent that sees the state"
            )
        extra = barred, *np.zeros((3, len(barred)), int), np.full(len(barred), -np.inf)
        outcomes = tuple(map(np.concatenate, zip(outcomes, extra, strict=True)))
    if observations is not None:
        if observations.ndim != 3 or observations.shape[:2] != (actions, states):
            raise InputError(f"observations: expected the shape ({actions}, {states}, observations)")
        for a, s in np.argwhere(~(abs(observations.sum(axis=2) - 1) <= ROUNDING))[:1]:
            raise InputError(
                f"observations[{a}, {s}]: probabilities sum to {observations[a, s].sum():.8g}; expected 1"
            )
        arrivals = np.array([np.bincount(matrix.col, minlength=states) for matrix in matrices])
        require_few_outcomes(arrivals, observations)
        move, seen, likelihood = observed(action, following, observations)
        outcomes = outcomes[0][move], chance[move] * likelihood, following[move], seen, reward[move]
    names = None if observations is None else _numbered(observations.shape[2])
    terms = {"discount": discount, "horizon": horizon, "sees_reward": sees_reward}
    return Environment.of(
        name, _numbered(states), _numbered(actions), names, _start(start, states), outcomes, **terms
    )


def from_gymnasium(
    environment: Any, *, name: str | None = None, discount: float = 1.0, horizon: int | None = None
) -> Environment:
    """An episode's end is a flag beside the table, so here it leads to one more state, which pays nothing."""
    core = getattr(environment, "unwrapped", environment)
    if not hasattr(core, "P") or not hasattr(core, "initial_state_distrib"):
        raise InputError("expected a toy-text environment, which has the tables P and initial_state_distrib")
    if getattr(core, "fickle_passenger", False):
        raise InputError("a fickle passenger is not in Taxi's table, so the table is not the environment")
    end, actions = len(core.P), len(core.P[0])
    listed = [
        (state * actions + action, chance, end if ended else following, reward)
        for state in range(end)
        for action in range(actions)
        for chance, following, reward, ended in core.P[state][action]
    ]
    listed += [(end * actions + action, 1.0, end, 0.0) for action in range(actions)]
    row, chance, following, reward = np.array(listed, float).T
    return Environment.of(
        name or getattr(getattr(environment, "spec", None), "id", type(core).__name__),
        [*_numbered(end), "end"],
        _numbered(actions),
        None,
        np.r_[_start(core.initial_state_distrib, end), 0],
        (row, chance, following, following, reward),
        discount=discount,
        horizon=horizon,
    )


def _numbered(count: int) -> Sequence[str]:
    return list(map(str, range(count)))


def _start(start: Any, states: int) -> NDArray:
    if start is None:
        return np.full(states, 1 / states)
    if isinstance(start, Integral):
        require_whole("start", start, 0, states - 1)
        return (np.arange(states) == start).astype(float)
    with located("start"):
        if np.shape(start) != (states,) or np.asarray(start).dtype.kind in "SU":
            raise InputError(f"expected a state's index, or {states} probabilities")
        return normalised(start)
