"""Where along a continuous sense a brain changes its action, and the pieces between those places."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.bases.beliefs import Posterior
from evobrain.encounters.bases.custom import Custom
from evobrain.encounters.bases.fitting import Basis, Part
from evobrain.encounters.bases.formulas import Formula
from evobrain.encounters.bases.indicators import Indicators
from evobrain.encounters.bases.lookups import Lookup
from evobrain.encounters.bases.structures import Structure
from evobrain.encounters.cells import Intervals, interval_at
from evobrain.encounters.intervals import INTERVALS, INTERVALS_IN_ALL, points_within, quantile_grid
from evobrain.encounters.senses import Numeric
from evobrain.foundations.channels import Channel, same_name, translate

PROBES_A_CELL = 5  # both ends included
# A Python function does not say where its edges are, so it is probed densely.
FUNCTION_PROBES, FUNCTION_PROBES_A_LINE = 2**18, 2**11
ZOOMS = 12  # each narrows the search for the bottom of a dip fourfold
BLOCK = 2**16  # probes evaluated at once

AtPoints = Callable[[NDArray, NDArray], NDArray]  # of (cell, x)


@dataclass(frozen=True, eq=False)
class Probes:
    """Readings at which to ask for a brain's action, in order of their cells and then along each."""

    cells: Intervals
    cell: NDArray
    x: NDArray

    @classmethod
    def of(
        cls, cells: Intervals, world: Sequence[Channel], own: Sequence[Channel], basis: Basis, thorough: bool
    ) -> "Probes":
        """Even steps in each of the world's intervals, and both sides of every edge that the basis has."""
        firsts, count = np.unique(cells.line, return_index=True)[1], PROBES_A_CELL
        if thorough and any(isinstance(part, Custom) for part in basis.parts):
            wanted = max(FUNCTION_PROBES, FUNCTION_PROBES_A_LINE * len(firsts))
            count = max(count, math.ceil(wanted / len(cells.data)))
        even = points_within(cells.lower, cells.upper, np.linspace(0, 1, count))
        probes = cls(cells, np.arange(len(even)).repeat(count), even.ravel())
        names = [channel.name for channel in own]
        if (name := same_name(world[cells.axis].name, names)) is None:
            return probes
        lines = translate(cells.data[firsts], world, own)
        for part in basis.parts:
            edges = _edges(part, names.index(name), lines, cells.sense)
            line, x = cells.line[firsts].repeat(list(map(len, edges))), np.concatenate(edges)
            sides = np.r_[np.nextafter(x, -np.inf), x, np.nextafter(x, np.inf)]
            probes = probes.added(np.tile(line, 3), np.where(np.isfinite(np.tile(x, 3)), sides, np.inf))
        return probes

    def added(self, line: NDArray, x: NDArray) -> "Probes":
        cell = self.cell_at(line, x)
        if not (inside := cell >= 0).any():
            return self
        keys = np.unique(np.c_[np.r_[self.cell, cell[inside]], np.r_[self.x, x[inside]]].view(complex))
        return Probes(self.cells, keys.real.astype(int), keys.imag)

    def cell_at(self, line: NDArray, x: NDArray) -> NDArray:
        cell = interval_at(self.cells.line, self.cells.lower, line, x)
        return np.where(x < self.cells.upper[cell], cell, -1)

    def data(self, cell: NDArray, x: NDArray) -> NDArray:
        data = self.cells.data[cell]
        data[:, self.cells.axis] = x
        return data

    def evaluate(self, function: AtPoints) -> NDArray:
        blocks = (slice(start, start + BLOCK) for start in range(0, len(self.x), BLOCK))
        return np.concatenate([function(self.cell[block], self.x[block]) for block in blocks])

    @cached_property
    def firsts(self) -> NDArray:
        return np.searchsorted(self.cell, np.arange(len(self.cells.data)))

    def brackets(self, chosen: NDArray) -> tuple[NDArray, ...]:
        """The cell, the two readings and the two choices, wherever neighbours within a cell differ."""
        i = np.flatnonzero(chosen[1:] != chosen[:-1])
        i = i[self.cell[i] == self.cell[i + 1]]
        return self.cell[i], self.x[i], self.x[i + 1], chosen[i], chosen[i + 1]

    def into_dips(self, scores_at: AtPoints, scores: NDArray) -> "Probes":
        """With a probe at the bottom of each dip in the chosen action's lead, where a narrow band could lie."""
        line = self.cells.line[self.cell]
        apart = np.flatnonzero(
            np.r_[np.diff(self.x) > 8 * np.spacing(np.abs(self.x[1:])), True]
            | np.r_[np.diff(line) != 0, True]
        )
        cell, line, x, scores = self.cell[apart], line[apart], self.x[apart], scores[apart]
        chosen, leads = scores.argmax(axis=1), scores.max(axis=1, keepdims=True) - scores
        steady = (np.diff(chosen) == 0) & (np.diff(line) == 0)
        left, here, right = leads[:-2], leads[1:-1], leads[2:]
        deep = (here < left) & (here <= right) & (5 * here < 4 * np.maximum(left, right))
        i, rival = np.nonzero(deep & (steady[:-1] & steady[1:])[:, None])
        if not len(i):
            return self
        low, high, each, steps = x[i], x[i + 2], np.arange(len(i)), np.linspace(0, 1, 9)
        for _ in range(ZOOMS):
            tried = low[:, None] + (high - low)[:, None] * steps
            at = scores_at(cell[i].repeat(len(steps)), tried.ravel()).reshape(len(i), len(steps), -1)
            lowest = (at[each, :, chosen[i]] - at[each, :, rival]).argmin(axis=1).clip(1, len(steps) - 2)
            low, high = tried[each, lowest - 1], tried[each, lowest + 1]
        return self.added(line[i], (low + high) / 2)


def pieces(
    cells: Intervals, prior: NDArray, changes: tuple[NDArray, ...]
) -> tuple[NDArray, NDArray, NDArray]:
    """The cells that hold changes, cut at them: each piece's owner, its choice, and P(state, piece).

    An owner is a cell's number, plus any multiple of the number of cells.
    """
    owner, place, before, after = (part[np.lexsort((changes[1], changes[0]))] for part in changes)
    first, last = np.diff(owner, prepend=-1) != 0, np.diff(owner, append=-1) != 0
    cell = owner % len(cells.data)
    lower = np.r_[cells.lower[cell[first]], place]
    upper = np.r_[place[first], np.where(last, cells.upper[cell], np.roll(place, -1))]
    joint = prior[:, None] * cells.others[:, np.r_[cell[first], cell]] * cells.sense.masses(lower, upper)
    return np.r_[owner[first], owner], np.r_[before[first], after], joint


def _edges(part: Part, channel: int, lines: NDArray, sense: Numeric) -> list[NDArray]:
    """For each line, the readings at which a part's functions jump or turn."""
    if isinstance(part, Lookup) and part.axis == channel:
        return part.edges(lines)
    return [np.concatenate([np.zeros(0), *_shared_edges(part, channel, len(lines), sense)])] * len(lines)


def _shared_edges(part: Part, channel: int, lines: int, sense: Numeric) -> Iterator[NDArray]:
    if isinstance(part, Formula):
        yield part.edges(channel)
    elif isinstance(part, Structure):
        yield part.alphabets[channel].values
    elif isinstance(part, Indicators):
        yield from (part.low[:, channel], part.high[:, channel])
    elif isinstance(part, Posterior):
        home = [each for each in part.senses for _ in each.channels][channel]
        if isinstance(home, Numeric) and home is not sense and not home.laws[0].is_count:
            yield quantile_grid(home, min(INTERVALS, max(32, INTERVALS_IN_ALL // lines)), tail=1.5)
