"""Sparing work on genomes that have been seen: rare mutation leaves many copies, and parts ask twice."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

Value = TypeVar("Value")

NANOSECONDS_TO_SORT = 150  # for each genome


def distinct(genomes: NDArray, nanoseconds: float = np.inf) -> tuple[NDArray, NDArray]:
    """The different genomes, and which of them each individual has.

    They are not sought if scoring one takes so few nanoseconds that it would not pay.
    """
    if nanoseconds < NANOSECONDS_TO_SORT:
        return genomes, np.arange(len(genomes))
    rows = np.ascontiguousarray(genomes).view(f"V{genomes[0].nbytes}")[:, 0]
    _, first, kind = np.unique(rows, return_index=True, return_inverse=True)
    return genomes[first], kind


class Latest(Generic[Value]):
    """A function of an array and a generation, cached because selection and the recorders both need its value."""

    def __init__(self, function: Callable[[NDArray, int], Value]) -> None:
        self.function = function
        self._held: tuple[Any, int, Any] = None, -1, None

    def __call__(self, genomes: NDArray, generation: int) -> Value:
        if self._held[0] is not genomes or self._held[1] != generation:
            self._held = genomes, generation, self.function(genomes, generation)
        return self._held[2]
