"""Bases that look each datum up: `table`, and a user's array."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.data import positions
from evobrain.encounters.terms import Terms


@dataclass(frozen=True, eq=False)
class Lookup:
    """One function for each known datum or, given a matrix, its row. An unknown datum has no terms."""

    known: NDArray  # (data, channels)
    axis: int | None  # a continuous channel, whose column in `known` holds the lower ends of intervals
    matrix: NDArray | None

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
        lines, line_of = np.unique(np.delete(self.known, self.axis, axis=1), axis=0, return_inverse=True)
        line = positions(np.delete(data, self.axis, axis=1), lines)
        # Complex numbers sort by their real part and then their imaginary part: by line, then along it.
        keys, wanted = (
            np.column_stack([n, x[:, self.axis]]).view(complex)[:, 0]
            for n, x in [(line_of, self.known), (line, data)]
        )
        order = np.argsort(keys)
        found = order[np.searchsorted(keys[order], wanted, side="right") - 1]
        return np.where(
            (line_of[found] == line) & (self.known[found, self.axis] <= data[:, self.axis]), found, -1
        )
