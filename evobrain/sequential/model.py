"""A finite environment: what can follow each action in each state."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.errors import InputError, require_between, require_whole
from evobrain.sequential.moves import Moves


@dataclass(frozen=True, eq=False)
class Environment:
    """A Markov decision process, with states that are seen (an MDP) or hidden (a POMDP).

    Get one from `load` or `Environment.from_arrays`. Outcomes are listed by row, where
    row = state * len(actions) + action, and only possible ones are kept.

    Attributes
    ----------
    states : tuple of str
        The states of the world.
    actions : tuple of str
        What an agent can do.
    observations : tuple of str or None
        None if the state is seen.
    start : array (states,)
        The chance of each state at birth.
    expected : array (states, actions)
        The expected reward.
    discount : float
        Of each cycle.
    horizon : int or None
        The number of actions in a life.
    """

    name: str
    states: tuple[str, ...]
    actions: tuple[str, ...]
    observations: tuple[str, ...] | None  # None: the agent sees the state, the first one included
    start: NDArray
    offsets: NDArray  # where each row's outcomes begin
    chance: NDArray
    following: NDArray  # each outcome's next state
    observation: NDArray
    reward: NDArray
    expected: NDArray  # the mean reward, as (states, actions)
    discount: float = 1.0
    horizon: int | None = None  # the number of actions in a life; None: it never ends
    sees_reward: bool = False
    first_observation: int | None = None  # shown before the first action, whatever the state
    description: Mapping[str, Any] = field(default_factory=dict, repr=False)
    recipe: Mapping[str, Any] | None = field(default=None, repr=False)
    # (states, actions): what choosing each does. A forbidden action does what the first allowed one does.
    taken: NDArray | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        require_terms(self.discount, self.horizon)
        if not isinstance(self.sees_reward, bool | np.bool_):
            raise InputError(f"sees_reward: expected true or false, got {self.sees_reward!r}")

    def __repr__(self) -> str:
        return f"<Environment {self.name}: {len(self.states):,} states, {len(self.actions):,} actions>"

    @classmethod
    def of(
        cls,
        name: str,
        states: Sequence[str],
        actions: Sequence[str],
        observations: Sequence[str] | None,
        start: NDArray,
        outcomes: Sequence[NDArray],
        **terms: Any,
    ) -> "Environment":
        """From the columns (row, chance, next state, observation, reward), in any order of rows."""
        for kind, names in {"states": states, "actions": actions, "observations": observations}.items():
            if names is not None and (not len(names) or len(set(names)) < len(names)):
                raise InputError(f"{kind}: expected at least one name, and no name twice")
        row, chance, following, observation, reward = (np.asarray(column) for column in outcomes)
        limits.require_within("outcomes", len(row), limits.OUTCOMES)
        if np.isneginf(reward).any():
            if observations is not None:
                raise InputError(
                    "a reward of minus infinity forbids an action, which needs an agent that sees the state"
                )
            row, kept, terms["taken"] = _without_forbidden(
                row.astype(np.int64), np.isneginf(reward), states, len(actions)
            )
            chance, following, observation, reward = (
                column[kept] for column in (chance, following, observation, reward)
            )
        if not (np.abs(reward) <= limits.MAGNITUDE).all():
            raise InputError(
                f"expected finite rewards of size up to {limits.MAGNITUDE:g}, or minus infinity to forbid an action"
            )
        row, rows = row.astype(np.int64), len(states) * len(actions)
        totals = np.bincount(row, np.where(chance >= 0, chance, np.nan), rows)
        for wrong in np.flatnonzero(~(np.abs(totals - 1) <= ROUNDING))[:1]:
            place = f"state {states[wrong // len(actions)]}, action {actions[wrong % len(actions)]}"
            if np.isnan(totals[wrong]):
                raise InputError(f"{place}: expected probabilities from 0 to 1")
            raise InputError(f"{place}: probabilities sum to {totals[wrong]:.8g}; expected 1")
        kept = np.flatnonzero(chance)
        kept = kept[np.argsort(row[kept], kind="stable")]
        row, chance, reward = row[kept], chance[kept] / totals[row[kept]], reward[kept].astype(float)
        expected = np.bincount(row, chance * reward, rows)
        expected[np.abs(expected) < 1e-15 * np.bincount(row, chance * np.abs(reward), rows)] = 0  # a fair bet
        made = cls(
            name,
            tuple(states),
            tuple(actions),
            None if observations is None else tuple(observations),
            np.asarray(start, float),
            np.searchsorted(row, np.arange(rows + 1)).astype(np.uint32),
            chance,
            following[kept].astype(np.uint32),
            observation[kept].astype(np.uint32),
            reward,
            expected.reshape(len(states), -1),
            **terms,
        )
        arrays = (
            made.start,
            made.offsets,
            chance,
            made.following,
            made.observation,
            reward,
            *[made.taken] * (made.taken is not None),
        )
        digest = hashlib.sha256()
        for array in arrays:
            digest.update(np.ascontiguousarray(array).data)
        return replace(made, description={**made.description, "sha256": digest.hexdigest()})

    @classmethod
    def from_arrays(
        cls, transitions: Any, rewards: Any, observations: Any = None, **terms: Any
    ) -> "Environment":
        """transitions   (actions, states, next states), or one scipy sparse matrix for each action
        rewards       (states, actions) or (actions, states, next states)
        observations  (actions, next states, observations); without it the agent sees the state

        Keywords: start (a state's index, or chances; uniform if omitted), discount, horizon, sees_reward, name.
        """
        from evobrain.sequential.arrays import from_arrays

        return from_arrays(transitions, rewards, observations, **terms)

    @classmethod
    def from_gymnasium(cls, environment: Any, **terms: Any) -> "Environment":
        """A toy-text environment, as gymnasium.make returns it. Keywords: discount, horizon, name."""
        from evobrain.sequential.arrays import from_gymnasium

        return from_gymnasium(environment, **terms)

    @property
    def moves(self) -> Moves:
        """What a kernel needs to know of the states."""
        return Moves(self.offsets, self.following, self.chance, self.expected)

    @cached_property
    def row(self) -> NDArray:
        return np.repeat(np.arange(self.expected.size), np.diff(self.offsets).astype(np.int64))

    @cached_property
    def felt(self) -> NDArray:
        """Each outcome's reward to about 14 digits, so that nobody can tell 1 - 0.7 from 0.3."""
        sizes, which = np.unique(self.reward, return_inverse=True)
        apart = np.r_[True, np.diff(sizes) > 1e-14 * np.abs(sizes[1:])]
        return sizes[apart][np.cumsum(apart) - 1][which] + 0.0

    @cached_property
    def perceived(self) -> tuple[NDArray, tuple[str, ...]]:
        """Each outcome's percept, and the percepts' names: the observation, with the reward if that is seen."""
        names = self.observations or self.states
        if not self.sees_reward or self.observations is None:
            return self.observation, names
        pairs, percept = np.unique(np.c_[self.observation, self.felt], axis=0, return_inverse=True)
        return percept.astype(np.uint32), tuple(f"{names[int(o)]} ({reward:.15g})" for o, reward in pairs)

    @cached_property
    def transparent(self) -> bool:
        """Whether the latest action and percept always tell the state."""
        if self.observations is None:
            return True
        return self.told_by(
            self.perceived[0].astype(np.int64) * len(self.actions) + self.row % len(self.actions)
        )

    def told_by(self, clue: NDArray) -> bool:
        """Whether outcomes with the same clue always lead to the same state."""
        _, example, kind = np.unique(clue, return_index=True, return_inverse=True)
        return bool((self.following[example][kind] == self.following).all())

    @cached_property
    def graph(self) -> Any:
        """The states that can follow each state, as a sparse matrix."""
        from scipy import sparse

        edges = self.row // len(self.actions), self.following
        return sparse.csr_array((self.chance, edges), shape=(len(self.states),) * 2)

    @cached_property
    def reachable(self) -> NDArray:
        return reached(self.graph, self.start)

    @cached_property
    def usual_rewards(self) -> NDArray:
        """Those in states that can be reached, but for any that lie far below their state's best."""
        rewards = self.expected[self.reachable]
        below = rewards.max(axis=1, keepdims=True) - rewards
        return rewards[
            below <= OUTSIZED * max(below[below > 0].min(initial=np.inf), np.abs(rewards.max(axis=1)).max())
        ]


@dataclass(frozen=True, eq=False)
class Bandit:
    """Arms that pay 1 or 0, each with an unknown chance that was drawn from a beta distribution."""

    name: str
    actions: tuple[str, ...]
    priors: NDArray  # (arms, 2): the beta's counts of wins and losses
    discount: float = 1.0
    horizon: int | None = None
    sees_reward: bool = True
    description: Mapping[str, Any] = field(default_factory=dict, repr=False)
    recipe: Mapping[str, Any] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        require_terms(self.discount, self.horizon)
        if self.sees_reward is not True:
            raise InputError("sees_reward: a bandit's rewards are all that there is to see")


Lifetime = Environment | Bandit

OUTSIZED = 1e3  # times the usual reward
ROUNDING = 1e-5  # by which a row of probabilities may miss 1


def _without_forbidden(
    row: NDArray, forbids: NDArray, states: Sequence[str], actions: int
) -> tuple[NDArray, ...]:
    """The new rows, the outcomes that they repeat, and the action taken for each one chosen."""
    forbidden = (np.bincount(row[forbids], minlength=len(states) * actions) > 0).reshape(-1, actions)
    for state in np.flatnonzero(forbidden.all(axis=1))[:1]:
        raise InputError(
            f"state {states[state]}: every action is forbidden; expected at least one that is not"
        )
    taken = np.where(forbidden, forbidden.argmin(axis=1)[:, None], np.arange(actions))
    source = (np.arange(len(states))[:, None] * actions + taken).ravel()
    order = np.argsort(row, kind="stable")
    offsets = np.searchsorted(row[order], np.arange(taken.size + 1))
    sizes = np.diff(offsets)[source]
    return np.arange(taken.size).repeat(sizes), order[runs(offsets[source], sizes)], taken


def require_terms(discount: float, horizon: int | None) -> None:
    require_between("discount", discount, 0, 1)
    if horizon is not None:
        require_whole("horizon", horizon, 1, limits.HORIZON)


def require_few_outcomes(arrivals: NDArray, observations: NDArray) -> None:
    """`arrivals` counts the moves by each action into each state."""
    outcomes = (arrivals * np.count_nonzero(observations, axis=2)).sum()
    limits.require_within("outcomes", int(outcomes), limits.OUTCOMES)


def observed(action: NDArray, following: NDArray, observations: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """Split moves by what they can show: each part's move, its observation, and the chance of that."""
    shows, possible = np.count_nonzero(observations, axis=2), np.nonzero(observations)
    begins, sizes = shows.cumsum().reshape(shows.shape) - shows, shows[action, following]
    own = runs(begins[action, following], sizes)
    return np.repeat(np.arange(len(sizes)), sizes), possible[2][own], observations[possible][own]


def runs(begins: NDArray, sizes: NDArray) -> NDArray:
    """Ranges of indices, end to end."""
    return np.repeat(begins - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum())


def reached(graph: Any, start: NDArray) -> NDArray:
    from scipy.sparse.csgraph import dijkstra

    return np.isfinite(dijkstra(graph, indices=np.flatnonzero(start), min_only=True))
