"""Bases that look each datum up: `table`, and a user's array."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.cells import interval_at
from evobrain.encounters.terms import Terms
from evobrain.foundations.channels import positions


@dataclass(frozen=True, eq=False)
class Lookup:
    """One function for each known datum or, given a matrix, its row. An unknown datum has no terms."""

    known: NDArray  # (data, channels)
    axis: int | None  # a continuous channel, whose column in `known` holds the lower ends of intervals
    matrix: NDArray | None
    upper: NDArray | None = None  # of each interval that ends before the next begins, and otherwise infinity

    @property
    def name(self) -> str:
        return "table" if self.matrix is None else "array"

    def terms(self, data: NDArray) -> Terms:
        if data is self.known and self.matrix is not None:
            return Terms.dense(self.matrix)
        found = self.find(data)
        if self.matrix is None:
            return Terms.indicators(found, len(self.known))
        return Terms.dense(self.matrix[found] * (found >= 0)[:, None])

    def labels(self) -> list[str]:
        return [str(i) for i in range(len(self.known) if self.matrix is None else self.matrix.shape[1])]

    def find(self, data: NDArray) -> NDArray:
        if self.axis is None:
            return positions(data, self.known)
        line, line_of = self._lines(data)
        x = data[:, self.axis]
        found = interval_at(line_of, self.known[:, self.axis], line, x)
        return found if self.upper is None else np.where(x <= self.upper[found], found, -1)

    def edges(self, data: NDArray) -> list[NDArray]:
        """For each datum, the ends of the intervals on its line."""
        line, line_of = self._lines(data)
        ends = np.c_[self.known[:, self.axis], self.known[:, self.axis] if self.upper is None else self.upper]
        order = np.argsort(line_of, kind="stable")
        by_line = [*np.split(ends[order], np.flatnonzero(np.diff(line_of[order])) + 1), ends[:0]]
        return [by_line[i].ravel() for i in line]

    def _lines(self, data: NDArray) -> tuple[NDArray, NDArray]:
        """The number of each datum's line, or -1, and that of each known interval's."""
        lines, line_of = self._known_lines
        return positions(np.delete(data, self.axis or 0, axis=1), lines), line_of

    @cached_property
    def _known_lines(self) -> tuple[NDArray, NDArray]:
        return np.unique(np.delete(self.known, self.axis or 0, axis=1), axis=0, return_inverse=True)
