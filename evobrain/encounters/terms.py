"""The array E of basis functions at some data, and what brains do with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.foundations.compilation import in_parallel


@dataclass(frozen=True, eq=False)
class Terms:
    """E, stored sparsely: at datum d, function columns[d, slot] has the value values[d, slot].

    Every basis has a few terms at each datum, however many functions it has in all.
    """

    columns: NDArray
    values: NDArray
    functions: int

    def __post_init__(self) -> None:
        # One memory layout means one compilation of each kernel.
        object.__setattr__(self, "columns", np.require(self.columns, np.int32, ["C", "W"]))
        object.__setattr__(self, "values", np.require(self.values, np.float64, ["C", "W"]))

    @classmethod
    def dense(cls, matrix: NDArray) -> "Terms":
        return cls(
            np.broadcast_to(np.arange(matrix.shape[1], dtype=np.int32), matrix.shape), matrix, matrix.shape[1]
        )

    @classmethod
    def indicators(cls, which: NDArray, functions: int) -> "Terms":
        """Function which[d] is 1 at datum d. Where that is negative, none is."""
        return cls(np.maximum(which, 0)[:, None], (which >= 0)[:, None], functions)

    @classmethod
    def joined(cls, parts: Sequence["Terms"]) -> "Terms":
        if len(parts) == 1:
            return parts[0]
        offsets = np.cumsum([0, *(part.functions for part in parts)]).tolist()
        columns = [part.columns + offset for part, offset in zip(parts, offsets[:-1], strict=True)]
        return cls(np.hstack(columns), np.hstack([part.values for part in parts]), offsets[-1])

    def times(self, other: "Terms") -> "Terms":
        """Every product of one of these functions with one of the other's."""
        columns = self.columns[:, :, None] * other.functions + other.columns[:, None, :]
        values = self.values[:, :, None] * other.values[:, None, :]
        shape = len(columns), columns.shape[1] * columns.shape[2]
        return Terms(columns.reshape(shape), values.reshape(shape), self.functions * other.functions)

    def at(self, rows: NDArray) -> "Terms":
        return Terms(self.columns[rows], self.values[rows], self.functions)

    def scores(self, weights: NDArray) -> NDArray:
        """F as (data, actions), for one brain's weights (actions, functions)."""
        out = np.empty((len(self.values), len(weights)))
        _kernel().scores(np.require(weights.T, np.float64, ["C", "W"]), self.columns, self.values, out)
        return out

    def matrix(self) -> NDArray:
        full = np.zeros((len(self.values), self.functions))
        np.add.at(full, (np.arange(len(full))[:, None], self.columns), self.values)
        return full

    def choices(self, weights: NDArray, brains: NDArray | int = 0) -> NDArray:
        """The action at each datum of brain number `brains`, which may differ from datum to datum."""
        out = np.empty(len(self.values), np.int64)
        arguments = (
            np.require(weights, np.float64, ["C", "W"]),
            np.full(len(out), brains),
            self.columns,
            self.values,
            out,
        )
        in_parallel(_kernel().choices, len(out), self.values.size * weights.shape[1], *arguments)
        return out

    def totaller(self, values: NDArray, offset: float = 0.0) -> Callable[[NDArray], NDArray]:
        """A function from weights (brains, actions, functions) to offset + sum_d values[d, choice]."""
        kernel = _kernel()
        if self.is_identity:
            run, block, cost = kernel.table_totals, 1, 0.15 * values.size
            fixed: tuple[NDArray, ...] = (np.array(values.T, np.float64, order="C"),)
        else:
            run, block = kernel.tiled_totals, kernel.LANES
            fixed = (
                np.append(values, np.zeros(kernel.ROWS * values.shape[1] + kernel.GROUP)),
                self.columns,
                self.values,
                *self._tiles,
            )
            cost = 0.01 * fixed[-1].size * (values.shape[1] - 1) + 0.05 * values.size

        def totals(weights: NDArray) -> NDArray:
            count = len(weights)
            out = np.empty(count)
            in_parallel(run, -(-count // block), cost * count, weights, out, offset, *fixed)
            return out

        return totals

    @cached_property
    def is_identity(self) -> bool:
        return (
            self.values.shape == (self.functions, 1)
            and bool(np.all(self.values == 1))
            and np.array_equal(self.columns[:, 0], np.arange(self.functions))
        )

    @cached_property
    def _tiles(self) -> tuple[NDArray, NDArray, NDArray]:
        kernel = _kernel()
        starts = np.zeros(-(-len(self.values) // kernel.ROWS) + 1, np.int64)
        for _ in ("count", "fill"):
            used, tiled = np.zeros(starts[-1], np.int32), np.zeros(starts[-1] * kernel.ROWS, np.float32)
            kernel.tile_terms(self.columns, self.values, np.full(self.functions, -1), starts, used, tiled)
        return starts, used, tiled


def _kernel() -> Any:
    """Solving a world needs no kernel, and numba takes a fifth of its time to import."""
    return import_module("evobrain.encounters.kernel")
