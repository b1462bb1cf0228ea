"""Sense data as symbols, which is how information is counted."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.cells import Cells, Sample
from evobrain.encounters.model import Encounter
from evobrain.foundations.channels import MISSING, Channel, positions
from evobrain.information.partitions import Rows

BINS = 4
FEW_FRACTIONS, FEW_NUMBERS = 8, 32  # up to so many distinct values are always symbols
LONELY = 0.1  # a measurement has at least this share of its values on one row only


@dataclass(frozen=True, eq=False)
class Alphabet:
    channel: Channel
    values: NDArray  # sorted, with NaN last: each symbol's reading or, if `binned`, its lowest
    binned: bool

    @classmethod
    def fit(cls, channel: Channel, readings: NDArray, chances: NDArray, bins: int | None) -> "Alphabet":
        """Given `bins`, the readings are cut into so many ranges, of about equal chance."""
        values, places = np.unique(readings, return_inverse=True)
        if bins:
            masses = np.bincount(places, chances)[~np.isnan(values)]
            ranges = np.floor(bins * (np.cumsum(masses) - masses / 2) / masses.sum()).clip(max=bins - 1)
            values = np.r_[values[np.unique(ranges, return_index=True)[1]], values[len(masses) :]]
        return cls(channel, values, bool(bins))

    def codes(self, readings: NDArray) -> NDArray:
        """-1 where there is no symbol."""
        if not self.binned:
            return positions(readings[:, None], self.values[:, None])
        found = np.maximum(np.searchsorted(self.values, readings, side="right") - 1, 0)
        return np.where(np.isnan(self.values[found]) == np.isnan(readings), found, -1)

    def labels(self) -> list[str]:
        names = self.channel.labels(self.values).tolist()
        if not self.binned:
            return names
        ends = ["-inf", *(name for name in names[1:] if name != MISSING), "inf"]
        return [f"[{low}, {high})" for low, high in pairwise(ends)] + names[len(ends) - 1 :]


def is_measurement(channel: Channel, readings: NDArray, counts: NDArray) -> bool:
    """Whether observed numbers measure something, rather than name it."""
    if channel.levels is not None:
        return False
    known = ~np.isnan(readings)
    values, places = np.unique(readings[known], return_inverse=True)
    lonely = (np.bincount(places, counts[known]) == 1).sum() >= LONELY * len(values)
    if (values % 1).any():
        return len(values) > (FEW_FRACTIONS if lonely else FEW_NUMBERS)
    return bool(lonely and len(values) > FEW_NUMBERS)


def symbolised(
    channels: Sequence[Channel], data: NDArray, chances: NDArray, measured: Collection[int], bins: int
) -> tuple[tuple[Alphabet, ...], tuple[NDArray, ...]]:
    alphabets = tuple(
        Alphabet.fit(channel, data[:, i], chances, bins if i in measured else None)
        for i, channel in enumerate(channels)
    )
    return alphabets, tuple(alphabet.codes(data[:, i]) for i, alphabet in enumerate(alphabets))


def world_rows(
    model: Encounter, cells: Cells, bins: int = BINS
) -> tuple[tuple[Alphabet, ...], Rows, NDArray]:
    """A row for each state and datum that occur together, and each row's state."""
    joint = model.prior[:, None] * cells.likelihood
    state, datum = np.nonzero(joint > 1e-200)
    occurring, datum_of = np.unique(datum, return_inverse=True)
    data, chances = cells.data[occurring], joint.sum(axis=0)[occurring]
    samples = model.rows or (len(data) if isinstance(cells, Sample) else math.inf)
    measured = [
        i
        for i, channel in enumerate(model.channels)
        if (
            is_measurement(channel, data[:, i], np.rint(chances * model.rows))
            if model.rows
            else type(cells) is not Cells
            and channel.levels is None
            and len(np.unique(data[:, i])) > FEW_NUMBERS
        )
    ]
    alphabets, codes = symbolised(model.channels, data, chances, measured, bins)
    return alphabets, Rows(tuple(column[datum_of] for column in codes), joint[state, datum], samples), state
