"""Exact arithmetic: the fraction that a float stands for, and linear equations without rounding."""

import math
from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np
from numpy.typing import NDArray


def rational(number: Any) -> Fraction:
    """0.1 is one tenth. A float that needs all its digits, as 1 / 3 does, is the simple fraction it rounds."""
    if isinstance(number, Rational):
        return Fraction(int(number.numerator), int(number.denominator))
    value = float(number)
    decimal = Fraction(repr(value))
    if float(f"{value:.15g}") == value:
        return decimal
    simple = decimal.limit_denominator(100_000)
    return simple if abs(simple - decimal) <= 4 * math.ulp(value) else decimal


def rationals(numbers: NDArray) -> NDArray:
    return np.frompyfunc(rational, 1, 1)(numbers)


def whole_numbers(fractions: NDArray) -> list[int]:
    """The row times its common denominator."""
    common = math.lcm(*(value.denominator for value in fractions))
    return [value.numerator * (common // value.denominator) for value in fractions]


def row_reduce(rows: list[list[int]]) -> dict[int, list[int]] | None:
    """Each pivot column's row in the reduced augmented matrix, or None if the equations conflict.

    This is Bareiss's elimination, in which every division is exact.
    """
    reduced: dict[int, list[int]] = {}
    last = 1

    def cleared(row: list[int], pivot: list[int], column: int) -> list[int]:
        size, factor = pivot[column], row[column]
        if not factor and size == last:
            return row
        return [(size * mine - factor * theirs) // last for mine, theirs in zip(row, pivot, strict=True)]

    for column in range(len(rows[0]) - 1):
        pivot = next((row for row in rows if row[column]), None)
        if pivot is not None:
            rows = [cleared(row, pivot, column) for row in rows if row is not pivot]
            reduced = {key: cleared(row, pivot, column) for key, row in reduced.items()} | {column: pivot}
            last = pivot[column]
    return None if any(row[-1] for row in rows) else reduced
