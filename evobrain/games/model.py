"""A contest: states, private senses, and payoffs that depend on the rival's action."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.cells import Cells
from evobrain.encounters.model import Encounter
from evobrain.encounters.senses import Listed, Sense, columns_of
from evobrain.encounters.stakes import viable_actions
from evobrain.errors import InputError
from evobrain.foundations.channels import positions
from evobrain.foundations.rationals import rationals


@dataclass(frozen=True, eq=False)
class Contest:
    """A symmetric game with states and private senses. Get one from `load`.

    A strategy is an array (data, actions) of chances.

    Attributes
    ----------
    states : tuple of str
        The states that a contestant can be in.
    actions : tuple of str
        What it can do.
    prior : array (states,)
        The chance of each state. `exact_prior` holds Fractions.
    payoff : array (states, actions, actions)
        By its own action and the rival's. `exact_payoff` holds Fractions.
    rival : array (states,)
        The rival's state, by its own.
    """

    name: str
    states: tuple[str, ...]
    actions: tuple[str, ...]
    exact_prior: NDArray = field(repr=False)
    exact_payoff: NDArray = field(repr=False)  # (states, my action, the rival's action)
    rival: NDArray = field(repr=False)  # the rival's state, by mine
    senses: tuple[Sense, ...] = field(repr=False)
    exact_levels: tuple[NDArray | None, ...] = field(repr=False)  # of each sense that lists its levels
    description: dict[str, Any] = field(repr=False)  # the resolved model, for provenance
    recipe: dict[str, Any] = field(repr=False)  # as written, to load it again

    def __post_init__(self) -> None:
        # Both contestants come from one population, so a contest must look the same from either side.
        for mine, theirs in enumerate(self.rival):
            me, other, back = self.states[mine], self.states[theirs], self.states[self.rival[theirs]]
            if back != me:
                raise InputError(
                    f"contest.rival: the rival of {me!r} is {other!r}, so expected the rival of {other!r} to be {me!r}, not {back!r}"
                )
            if abs(self.prior[mine] - self.prior[theirs]) > 1e-9 * self.prior[mine]:
                raise InputError(
                    f"contest.rival: each contest with one {me!r} has one {other!r}, so expected equal probabilities, got {self.prior[mine]:g} and {self.prior[theirs]:g}"
                )

    @cached_property
    def prior(self) -> NDArray:
        return self.exact_prior.astype(float)

    @cached_property
    def payoff(self) -> NDArray:
        return self.exact_payoff.astype(float)

    @cached_property
    def world(self) -> Encounter:
        """The encounter with a rival who acts at random. It supplies the cells, and bases are fitted to it."""
        payoff = self.payoff.mean(axis=2)
        return Encounter(self.name, self.states, self.actions, self.prior, payoff, self.senses, {})

    @property
    def discrete(self) -> bool:
        return type(self.world.cells) is Cells

    @cached_property
    def occurring(self) -> NDArray:
        """The world's cells that a strategy covers. What is done on an impossible datum is no trait."""
        return np.flatnonzero(self.world.chances > 0)

    @cached_property
    def likelihood(self) -> NDArray:
        return np.ascontiguousarray(self.world.cells.likelihood[:, self.occurring])

    @cached_property
    def joint(self) -> NDArray:
        return self.prior[:, None] * self.likelihood

    @cached_property
    def chances(self) -> NDArray:
        """P(datum)."""
        return self.joint.sum(axis=0)

    def payoff_against(self, strategy: NDArray) -> NDArray:
        """(states, actions), in a population that plays `strategy`."""
        faced = (self.likelihood @ strategy)[self.rival]
        return (self.payoff @ faced[:, :, None])[:, :, 0]

    def G(self, strategy: NDArray) -> NDArray:
        """The requirement equation, in such a population."""
        return self.joint.T @ self.payoff_against(strategy)

    def payoff_and_advantage(self, strategy: NDArray, payoff: NDArray | None = None) -> tuple[float, float]:
        """What the population earns, and how much more the best rare mutant does.

        `payoff` is that against the strategy, if it is already known.
        """
        G = self.G(strategy) if payoff is None else self.joint.T @ payoff
        return float(np.vdot(strategy, G)), float(np.vdot(strategy, G.max(axis=1, keepdims=True) - G))

    @cached_property
    def viable(self) -> NDArray:
        return viable_actions(self.prior, self.payoff, self.payoff)

    def payoff_among(self, actions: NDArray | None = None) -> NDArray:
        """In the states that occur. By default the actions are the viable ones."""
        actions = self.viable if actions is None else actions
        return self.payoff[self.prior > 0][:, actions][:, :, actions]

    def stakes(self, actions: NDArray | None = None) -> float:
        """The most that the choice among these actions can matter, averaged over the states."""
        return float(self.prior[self.prior > 0] @ np.ptp(self.payoff_among(actions), axis=1).max(axis=1))

    @cached_property
    def game(self) -> NDArray:
        """Fractions (data, actions, data, actions), such that G is this times the population's strategy."""
        likelihood = self._exact_likelihood()
        meetings = self.exact_prior[:, None, None] * likelihood[:, :, None] * likelihood[self.rival, None, :]
        return np.tensordot(meetings, self.exact_payoff, (0, 0)).transpose(0, 2, 1, 3)

    def _exact_likelihood(self) -> NDArray:
        likelihood = np.full(self.likelihood.shape, Fraction(1))
        columns = columns_of(self.senses, self.world.cells.data[self.occurring])
        for (sense, readings), levels in zip(columns, self.exact_levels, strict=True):
            if isinstance(sense, Listed) and levels is not None:
                likelihood *= levels.take(positions(readings, sense.data), axis=1)
            else:
                likelihood *= rationals(np.exp(sense.log_likelihood(readings)))
        totals = likelihood.sum(axis=1, keepdims=True)
        return likelihood / np.where(totals == 0, 1, totals)


def require_discrete(contest: Contest) -> None:
    if not contest.discrete:
        raise InputError(
            f"{contest.name}: its sense data cannot be listed, so it has no exact solution; use `evolve`, which reports the best mutant's advantage"
        )


def require_solvable(contest: Contest) -> None:
    require_discrete(contest)
    limits.require_within(
        f"{contest.name}: data x (actions - 1), in a contest to solve exactly",
        len(contest.occurring) * (len(contest.actions) - 1),
        limits.EXACT_CHANCES,
        "use `evolve`, which reports the best mutant's advantage",
    )
