"""Sense data: a matrix of floats with a column for each channel.

A numeric channel holds its value and a categorical one the number of its level. NaN is a missing
reading, and UNSEEN a level that the channel does not have.
"""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.errors import InputError, listing, located, unknown

UNSEEN = -1.0
MISSING = "(missing)"
NOT_A_NUMBER = frozenset(
    ["", "na", "n/a", "#n/a", "nan", "null", "none", "?", ".", "-"]
)  # among numbers, these are missing


@dataclass(frozen=True)
class Channel:
    name: str
    levels: tuple[str, ...] | None = None  # None when numeric
    missing: tuple[str, ...] = field(default=(), compare=False)  # a table's own words for no reading

    @classmethod
    def of_levels(cls, name: str, levels: Sequence[str]) -> tuple["Channel", NDArray]:
        """The channel that has these levels, numeric if all are numbers, and their values in it."""
        try:
            values = np.array(levels, float) + 0.0
        except ValueError:
            values = np.array([np.nan])
        if not np.isfinite(values).all() or any("_" in level for level in levels):
            return cls(name, tuple(levels)), np.arange(len(levels), dtype=float)
        if len(np.unique(values)) < len(values):
            raise InputError(f"two levels are the same number: {listing(levels)}")
        return cls(name), values

    def labels(self, values: NDArray) -> NDArray:
        """Each value as text."""
        if self.levels is None:
            distinct, places = np.unique(values, return_inverse=True)
            return np.array(
                [MISSING if math.isnan(x) else number_text(x) for x in distinct.tolist()], object
            )[places]
        return np.array([*self.levels, MISSING, "(unseen)"], object)[
            np.nan_to_num(values, nan=-2).astype(int)
        ]

    def readings(self, values: NDArray) -> NDArray:
        """The values as users hold them: floats, or level names with None where missing."""
        return values.copy() if self.levels is None else np.where(np.isnan(values), None, self.labels(values))  # type: ignore[call-overload]

    def encode(self, readings: Any, allow_unseen: bool) -> NDArray:
        """The inverse of `readings`."""
        cells = np.atleast_1d(np.asarray(readings))
        if cells.ndim != 1:
            raise InputError(f"expected one reading for each datum, got shape {cells.shape}")
        if self.levels is None and cells.dtype.kind in "iuf":
            values = cells + 0.0
        else:
            items = cells.tolist()
            codes = {level: code for code, level in enumerate(self.levels or ())}
            known = {item: self._value(item, codes, allow_unseen) for item in set(items)}
            values = np.array([known[item] for item in items])
        if np.isinf(values).any():
            raise InputError("expected finite numbers, got infinity")
        return self.without_missing(values.astype(float)) if self.levels is None else values.astype(float)

    def without_missing(self, values: NDArray) -> NDArray:
        """With NaN for each number, such as -999, that stands for no reading."""
        for word in self.missing:
            with suppress(ValueError):
                values = np.where(values == float(word), np.nan, values)
        return values + 0.0

    def _value(self, reading: Any, codes: Mapping[str, int], allow_unseen: bool) -> float:
        text = number_text(reading) if isinstance(reading, float) else plain_text(str(reading))
        if (
            not text
            or same_name(text, self.missing)
            or (not isinstance(reading, str) and text in ("None", "nan", "<NA>"))
        ):
            return np.nan
        if self.levels is None:
            try:
                return np.nan if text.casefold() in NOT_A_NUMBER else float(text) + 0.0
            except ValueError:
                raise InputError(f"expected a number, got {text!r}") from None
        level = same_name(text, codes)
        if level is None and not allow_unseen:
            raise unknown("level", text, codes)
        return UNSEEN if level is None else codes[level]


def number_text(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def plain_text(text: str) -> str:
    """Without padding, or spaces that only look like the usual one."""
    return text.strip("\0").strip().replace("\N{NO-BREAK SPACE}", " ")


def same_name(name: str, among: Any) -> str | None:
    """The name itself if it is among those, or else the only one that differs just in letter case or padding."""
    if name in among:
        return name
    key = plain_text(name).casefold()
    alike = [other for other in among if plain_text(str(other)).casefold() == key]
    return alike[0] if len(alike) == 1 else None


def encode(channels: Sequence[Channel], columns: Any, allow_unseen: bool = False) -> NDArray:
    """Sense data from a mapping (or DataFrame) of sense names to readings."""
    if not hasattr(columns, "keys"):
        raise InputError(f"expected a mapping from senses ({listing(c.name for c in channels)}) to readings")
    encoded = []
    for channel in channels:
        with located(f"sense {channel.name!r}"):
            name = same_name(channel.name, list(columns.keys()))
            if name is None:
                raise InputError(f"the brain needs it, but there is only: {listing(columns.keys())}")
            encoded.append(channel.encode(columns[name], allow_unseen))
    if len({len(column) for column in encoded} - {1}) > 1:
        raise InputError(f"expected as many readings of each sense, got {listing(map(len, encoded))}")
    return np.column_stack(np.broadcast_arrays(*encoded)) if encoded else np.zeros((1, 0))


def decode(channels: Sequence[Channel], data: NDArray) -> dict[str, NDArray]:
    return {channel.name: channel.readings(column) for channel, column in zip(channels, data.T, strict=True)}


def translate(data: NDArray, source: Sequence[Channel], target: Sequence[Channel]) -> NDArray:
    """One world's sense data in another's channels, matched by the names of senses and levels."""
    if source == target:
        return data
    return np.broadcast_to(encode(target, decode(source, data), allow_unseen=True), (len(data), len(target)))


def labels(channels: Sequence[Channel], texts: Sequence[NDArray]) -> list[str]:
    """A name for each datum, from each channel's texts: the level alone when there is one sense."""
    if len(channels) <= 1:
        return texts[0].tolist() if channels else ["any"]
    named = [channel.name + "=" + column for channel, column in zip(channels, texts, strict=True)]
    return list(map(", ".join, zip(*named, strict=True)))


def positions(data: NDArray, among: NDArray) -> NDArray:
    """Where each datum stands among those distinct ones, or -1."""
    if data is among:
        return np.arange(len(data))
    if not among.size:
        return np.full(len(data), len(among) - 1)
    wanted, keys = _keys(data), _keys(among)
    order = np.argsort(keys)
    found = order[np.minimum(np.searchsorted(keys[order], wanted), len(keys) - 1)]
    return np.where(keys[found] == wanted, found, -1)


def _keys(data: NDArray) -> NDArray:
    """One sortable item a row, in which NaN equals NaN and -0 equals 0."""
    rows = np.ascontiguousarray(np.where(np.isnan(data), np.inf, data + 0.0))
    return rows[:, 0] if rows.shape[1] == 1 else rows.view(f"V{rows.itemsize * rows.shape[1]}")[:, 0]
