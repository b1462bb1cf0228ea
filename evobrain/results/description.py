"""What a result says of itself: headings, sentences and tables, for `rendering` to show anywhere."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

import xarray as xr

MOST_ROWS = 40


@dataclass(frozen=True)
class Text:
    words: str
    tone: str = ""  # heading, good, doubtful, bad or aside


@dataclass(frozen=True)
class Table:
    headings: tuple[str, ...]
    rows: list[list[Text]]
    right: frozenset[int]  # the columns that are set to the right
    omitted: int  # rows


Parts = list[Text | Table | str]


def heading(words: str) -> Text:
    return Text(words, "heading")


def verdict(words: str, good: Any) -> Text:
    return Text(words, "good" if good else "doubtful")


def table(
    headings: Sequence[str], rows: Iterable[Iterable[Any]], right: Iterable[int] = (), most: int = MOST_ROWS
) -> Table:
    """The first `most` rows."""
    rows = iter(rows)
    shown = [
        [cell if isinstance(cell, Text) else Text(str(cell)) for cell in row] for row in islice(rows, most)
    ]
    return Table(tuple(map(str, headings)), shown, frozenset(right), sum(1 for _ in rows))


def figures(rows: Iterable[tuple[str, str, str]]) -> Table:
    """Each row is a name, its value and what it means."""
    return table(
        ("", "", ""), ((name, value, Text(meaning, "aside")) for name, value, meaning in rows), right=[1]
    )


def along(result: xr.Dataset, dimension: str, names: Sequence[str]) -> Table:
    """Arrays of numbers on one dimension, side by side."""
    rows = ((label, *(f"{x:.6g}" for x in values)) for label, *values in columns(result, dimension, *names))
    return table((dimension, *names), rows, right=range(1, len(names) + 1))


def fitness_format(result: xr.Dataset) -> Callable[[Any], str]:
    """With enough digits to show a small gap on top of a large value, and none of rounding noise."""
    size, gap = abs(float(result.get("optimum", result["blind"]))), float(result.get("gap", 0))
    digits = min(15, 6 + (max(0, math.floor(math.log10(size / gap))) if size and gap else 0))
    return lambda value: f"{float(value) if abs(float(value)) > 1e-13 * max(size, gap) else 0:.{digits}g}"


def plus_or_minus(error: Any) -> str:
    return f" +/- {float(error):.2g}" if error else ""


def columns(result: xr.Dataset, *names: str) -> list[tuple[Any, ...]]:
    return list(zip(*(result[name].values.tolist() for name in names), strict=True))


def nested(array: xr.DataArray) -> Any:
    """As dicts within dicts, by the labels of each dimension in turn."""
    return labelled(array.values.tolist(), *(array[dimension].values.tolist() for dimension in array.dims))


def labelled(values: Any, *labels: Sequence[Any]) -> Any:
    if not labels:
        return values
    return {label: labelled(part, *labels[1:]) for label, part in zip(labels[0], values, strict=True)}
