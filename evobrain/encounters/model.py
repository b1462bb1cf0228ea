"""An encounter: states, senses, actions and payoffs."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evobrain import limits
from evobrain.encounters import intervals, sampling
from evobrain.encounters.cells import Cells, Intervals, Sample, listed_cells
from evobrain.encounters.lotteries import Lotteries
from evobrain.encounters.optimum import Solution, solve_cells
from evobrain.encounters.senses import Listed, Numeric, Sense, channels_of
from evobrain.errors import InputError, listing, located
from evobrain.foundations.channels import Channel
from evobrain.foundations.probability import normalised

MOST_LISTED = 2**20  # combinations of readings; more are sampled


@dataclass(frozen=True, eq=False)
class Encounter:
    """A world of one decision: states, senses, actions and payoffs.

    Get one from `load`, `from_table` or `Encounter.from_arrays`.

    Attributes
    ----------
    states : tuple of str
        The states of the world.
    actions : tuple of str
        What a brain can do.
    prior : array (states,)
        The chance of each state.
    payoff : array (states, actions)
        Averaged over outcomes.
    channels : tuple
        The senses, each with a `name` and any `levels`.

    Examples
    --------
    >>> world = eb.Encounter.from_arrays([0.5, 0.5], [[1, 0], [0, 1]], [[1, 0], [0, 1]])
    >>> float(eb.solve(world)["optimum"])
    1.0
    """

    name: str
    states: tuple[str, ...]
    actions: tuple[str, ...]
    prior: NDArray = field(repr=False)
    payoff: NDArray = field(repr=False)  # (states, actions), averaged over outcomes
    senses: tuple[Sense, ...] = field(repr=False)
    description: dict[str, Any] = field(repr=False)  # the resolved model, for provenance
    recipe: dict[str, Any] | None = field(default=None, repr=False)  # as written, to load it again
    rows: int | None = field(default=None, repr=False)  # how many were observed, if this is a table
    holdout: "Encounter | None" = field(default=None, repr=False)
    lotteries: Lotteries | None = field(default=None, repr=False)  # None: every payoff is certain
    skipped_rows: int = field(default=0, repr=False)  # of a table, for having no state
    notes: tuple[str, ...] = field(default=(), repr=False)  # on how a table was read

    def __post_init__(self) -> None:
        limits.require_within("states", len(self.states), limits.STATES)
        limits.require_within("actions", len(self.actions), limits.ACTIONS)
        limits.require_within("senses", len(self.channels), limits.SENSES)
        _names("senses", [channel.name for channel in self.channels], len(self.channels))
        if not np.all(np.abs(self.payoff) <= limits.MAGNITUDE):
            raise InputError(f"payoff: expected sizes up to {limits.MAGNITUDE:g}")
        if self._sole_list:
            limits.require_within(
                "data x states or actions", len(self._sole_list.data) * self._breadth, limits.ARRAY_ENTRIES
            )

    @classmethod
    def from_arrays(
        cls,
        prior: ArrayLike,
        likelihood: ArrayLike,
        payoff: ArrayLike,
        *,
        states: Sequence[str] | None = None,
        data: Sequence[str | float] | None = None,
        actions: Sequence[str] | None = None,
        name: str = "encounter",
    ) -> "Encounter":
        """A world of one sense, named `datum`, from arrays of shapes (S,), (S, M) and (S, K).

        `states`, `data` and `actions` name the axes. If `data` are all numbers, the sense is numeric.
        """
        chances = _array("prior", prior, "(states,)", 1, None)
        table = _array("likelihood", likelihood, f"({len(chances)}, data)", 2, len(chances))
        values = _array("payoff", payoff, f"({len(chances)}, actions)", 2, len(chances))
        with located("prior"):
            chances = normalised(chances)
        for state, row in enumerate(table):
            with located(f"likelihood[{state}]"):
                row[:] = normalised(row)
        levels = _names("data", data, table.shape[1])
        channel, readings = (
            Channel.of_levels("datum", levels)
            if data is not None
            else (Channel("datum", levels), np.arange(len(levels), dtype=float))
        )
        senses = (Listed((channel,), readings[:, None], table),)
        names = _names("states", states, len(chances)), _names("actions", actions, values.shape[1])
        return cls(name, *names, chances, values, senses, {"arrays": ["prior", "likelihood", "payoff"]})

    @cached_property
    def channels(self) -> tuple[Channel, ...]:
        return channels_of(self.senses)

    @cached_property
    def cells(self) -> Cells:
        """The data on which brains evolve: all of them, intervals of them, or a sample."""
        if self._sole_list:
            return Cells(self._sole_list.data, self._sole_list.likelihood)
        states, most = len(self.states), min(MOST_LISTED, limits.ARRAY_ENTRIES // 4 // self._breadth)
        if listed := listed_cells(self.senses, states, most):
            return listed
        with located(self.name):
            limits.require_within(
                "states, with sense data that cannot be listed", states, limits.STATES_WITH_UNLISTED_DATA
            )
        for place, sense in enumerate(self.senses):
            if isinstance(sense, Numeric) and not sense.laws[0].is_count:
                rest = self.senses[:place] + self.senses[place + 1 :]
                lines = min(intervals.MOST_COMBINATIONS, most // max(64, 16 * states))
                if others := listed_cells(rest, states, max(1, lines)):
                    return intervals.interval_cells(
                        sense, len(channels_of(rest[:place])), others, self.prior, self.payoff
                    )
        return self.sampler.guide()

    @cached_property
    def sampler(self) -> sampling.WorldSampler:
        return sampling.WorldSampler(self.senses, self.prior, self.payoff)

    @cached_property
    def solution(self) -> Solution:
        unresolved = self.cells.unresolved if isinstance(self.cells, Intervals) else None
        return solve_cells(self.prior, self.cells.likelihood, self.payoff, unresolved)

    @cached_property
    def reference(self) -> tuple[Cells, Solution]:
        """The source of every figure reported: the cells, or in place of a sample a larger one."""
        if not isinstance(self.cells, Sample):
            return self.cells, self.solution
        sample = self.sampler.reference()
        return sample, solve_cells(self.prior, sample.likelihood, self.payoff)

    @cached_property
    def outcomes(self) -> Lotteries:
        """The lotteries behind `payoff`."""
        if self.lotteries is None:
            return Lotteries.certain(self.payoff)
        rounding = 1e-12 * np.abs(self.lotteries.values).max()
        if not np.allclose(self.lotteries.payoff, self.payoff, rtol=0, atol=rounding):
            raise InputError(f"{self.name}: its lotteries do not average to its payoffs")
        return self.lotteries

    @cached_property
    def chances(self) -> NDArray:
        """P(datum) for each cell."""
        return np.einsum("s,sd->d", self.prior, self.cells.likelihood)

    @cached_property
    def digest(self) -> str:
        parts: list[Any] = [
            self.states,
            self.actions,
            self.prior,
            self.payoff,
            self.outcomes.chances,
            self.outcomes.values,
        ]
        for sense in self.senses:
            parts += [(channel.name, channel.levels) for channel in sense.channels]
            parts += (
                [(law.family, law.parameters) for law in sense.laws]
                if isinstance(sense, Numeric)
                else vars(sense).values()
            )
        digest = hashlib.sha256((self.holdout.digest if self.holdout else "").encode())
        for part in parts:
            if isinstance(part, np.ndarray):
                digest.update(np.ascontiguousarray(part, float).data)
            elif not isinstance(part[0], Channel):
                digest.update(repr(part).encode())
        return digest.hexdigest()

    @property
    def memorised(self) -> bool:
        """Whether so many observed rows are unique that the optimum is a look-up of each row's state."""
        return self.rows is not None and len(self.cells.data) >= self.rows / 2

    @property
    def _sole_list(self) -> Listed | None:
        return self.senses[0] if len(self.senses) == 1 and isinstance(self.senses[0], Listed) else None

    @property
    def _breadth(self) -> int:
        return max(len(self.states), len(self.actions))


def _array(name: str, given: ArrayLike, shape: str, dimensions: int, rows: int | None) -> NDArray:
    try:
        array = np.array(given, float, order="C")
    except (TypeError, ValueError):
        raise InputError(f"{name}: expected an array of numbers of shape {shape}") from None
    if array.ndim != dimensions or not array.size or rows not in (None, len(array)):
        raise InputError(f"{name}: expected shape {shape}, got {array.shape}")
    if not np.isfinite(array).all():
        place = np.argwhere(~np.isfinite(array))[0].tolist()
        raise InputError(f"{name}{place}: expected a finite number, got {array[tuple(place)]}")
    return array


def _names(what: str, given: Sequence[Any] | None, count: int) -> tuple[str, ...]:
    names = tuple(map(str, range(count) if given is None else given))
    if len(names) != count or len(set(names)) != count:
        raise InputError(f"{what}: expected {count} different names, got: {listing(names)}")
    return names
