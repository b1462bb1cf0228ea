"""Sets of programs or of states, as the bits of integers of any length."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import and_, or_

import numpy as np
from numpy.typing import NDArray


def members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def union(masks: Iterable[int]) -> int:
    return reduce(or_, masks, 0)


def intersection(masks: Iterable[int], whole: int) -> int:
    return reduce(and_, masks, whole)


def within(part: int, whole: int) -> bool:
    return part & whole == part


def from_rows(matrix: NDArray) -> tuple[int, ...]:
    packed = np.packbits(matrix, axis=1, bitorder="little")
    return tuple(int.from_bytes(row.tobytes(), "little") for row in packed)


def to_rows(masks: Sequence[int], width: int) -> NDArray:
    size = -(-width // 8)
    packed = np.frombuffer(b"".join([mask.to_bytes(size, "little") for mask in masks]), np.uint8)
    return np.unpackbits(packed.reshape(len(masks), size), axis=1, count=width, bitorder="little").view(bool)
