"""Cells: the finite list of data to which every world reduces."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.senses import Listed, Numeric, Sense


@dataclass(frozen=True, eq=False)
class Cells:
    """Every datum that occurs."""

    data: NDArray  # (cells, channels)
    likelihood: NDArray  # (states, cells)


@dataclass(frozen=True, eq=False)
class Intervals(Cells):
    """One channel is continuous: each cell is an interval of it, and `data` holds the middle."""

    sense: Numeric
    axis: int  # which channel
    lower: NDArray
    upper: NDArray
    others: NDArray  # (states, cells): the likelihood of the other channels' readings
    line: NDArray  # the same for the cells that share those readings
    unresolved: NDArray  # what each cell would gain if readings that round to one float could be told apart


@dataclass(frozen=True, eq=False)
class Sample(Cells):
    """Weighted quasi-Monte Carlo points, in equal and independent batches."""

    batches: int
    typicality: NDArray  # each point's weight by the senses alone: 0 where it was drawn for what is at stake

    def batch(self, number: int) -> Cells:
        rows = slice(*(len(self.data) // self.batches * end for end in (number, number + 1)))
        return Cells(self.data[rows], self.likelihood[:, rows] * self.batches)


def interval_at(lines: NDArray, lower: NDArray, line: NDArray, x: NDArray) -> NDArray:
    """Of intervals given by their lines and lower ends: the last on each `line` to begin by `x`, or -1."""
    # Complex numbers sort by their real part and then their imaginary part: by line, then along it.
    keys, wanted = (np.column_stack(pair).view(complex)[:, 0] for pair in [(lines, lower), (line, x)])
    order = np.argsort(keys)
    found = order[np.searchsorted(keys[order], wanted, side="right") - 1]
    return np.where((lines[found] == line) & (lower[found] <= x), found, -1)


def listed_cells(senses: Sequence[Sense], states: int, most: int) -> Cells | None:
    """The combinations of readings that can occur, or None if they are not discrete or exceed `most`."""
    lists = [sense.listed(most) if isinstance(sense, Numeric) else sense for sense in senses]
    finite = [sense for sense in lists if isinstance(sense, Listed)]
    if len(finite) < len(senses):
        return None
    if len(finite) == 1:  # already in memory, and impossible readings keep their places
        return Cells(finite[0].data, finite[0].likelihood) if len(finite[0].data) <= most else None
    data, likelihood = np.zeros((1, 0)), np.ones((states, 1))
    for sense in finite:
        if len(data) * len(sense.data) > 16 * most:
            return None
        old, new = np.nonzero(np.einsum("sm,sn->mn", likelihood > 0, sense.likelihood > 0))
        if len(old) > most:
            return None
        data = np.hstack([data[old], sense.data[new]])
        likelihood = likelihood[:, old] * sense.likelihood[:, new]
    return Cells(data, likelihood)
