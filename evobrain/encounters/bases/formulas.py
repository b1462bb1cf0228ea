"""Bases that are formulas in each sense's reading: linear, pairs, polynomial, fourier and radial."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations, combinations_with_replacement, groupby

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.terms import Terms
from evobrain.foundations.channels import Channel, number_text

FARTHEST = 1e12  # spreads from the centre; readings are clipped here so that powers stay finite
MOST_CANCELLED = 6  # digits that the powers of a sense far from zero may lose
MOST_DECADES = 60  # between 1 and the size of a sense's highest power


@dataclass(frozen=True, eq=False)
class Gauge:
    """How a basis reads one channel: the levels that get an indicator, and the scale of its numbers.

    The function of a number is (reading - origin) / unit. Where those are None it is standardised.
    """

    channel: Channel
    marked: NDArray  # sorted; NaN stands for a missing reading
    centre: float = 0.0
    spread: float = 1.0
    low: float = 0.0
    high: float = 1.0
    origin: float | None = None
    unit: float | None = None
    zero_if_missing: bool = False  # otherwise a missing reading counts as the centre

    @classmethod
    def fit(cls, channel: Channel, readings: NDArray, weights: NDArray) -> "Gauge":
        missing = np.isnan(readings)
        if channel.levels is not None or missing.all():
            return cls(channel, np.unique(readings))
        # Quantiles, since a sense need not have a mean.
        shares = [1e-4, 0.1587, 0.4999, 0.8413, 1 - 1e-4]
        found = np.quantile(readings[~missing], shares, weights=weights[~missing], method="inverted_cdf")
        low, below, centre, above, high = found.tolist()
        if low == high:
            low, high = float(np.nanmin(readings)), float(np.nanmax(readings))
        spread = (above - below) / 2 or (high - low) / 2 or 1.0
        return cls(channel, readings[missing][:1], centre, spread, low, max(high, low + spread))

    def indicators(self, readings: NDArray) -> Terms:
        place = np.minimum(np.searchsorted(self.marked, readings), len(self.marked) - 1)
        found = self.marked[place]
        return Terms.indicators(
            np.where((found == readings) | (np.isnan(found) & np.isnan(readings)), place, -1),
            len(self.marked),
        )

    def in_own_units(self, degree: int, zero_if_missing: bool) -> "Gauge":
        """The reading itself, or a round shift or multiple of it where powers up to `degree` would lose digits."""
        decade = math.floor(math.log10(self.spread))
        cancels = degree * math.log10(1 + abs(self.centre) / self.spread) > MOST_CANCELLED
        return replace(
            self,
            origin=round(self.centre, -decade) if cancels else 0.0,
            unit=float(f"1e{decade}") if degree * abs(decade) > MOST_DECADES else 1.0,
            zero_if_missing=zero_if_missing and len(self.marked) > 0,
        )

    @property
    def scale(self) -> tuple[float, float]:
        return (
            (self.centre, self.spread)
            if self.origin is None or self.unit is None
            else (self.origin, self.unit)
        )

    @property
    def if_missing(self) -> float:
        """The reading that a missing one counts as."""
        return self.scale[0] if self.zero_if_missing else self.centre

    @property
    def label(self) -> str:
        (origin, unit), text = self.scale, self.channel.name
        if origin:
            text = f"({text} {'-' if origin > 0 else '+'} {number_text(abs(origin))})"
        return text if unit == 1 else f"({text} / {number_text(unit)})"

    def number(self, readings: NDArray) -> NDArray:
        (origin, unit), reach = self.scale, FARTHEST * self.spread
        known = np.where(np.isnan(readings), self.if_missing, readings)
        return (np.clip(known, self.centre - reach, self.centre + reach) - origin) / unit

    def along_range(self, readings: NDArray) -> NDArray:
        return np.clip((readings[:, None] - self.low) / (self.high - self.low), 0, 1)


@dataclass(frozen=True, eq=False)
class Formula:
    """A constant, an indicator for each level, and the form's functions of the numeric senses."""

    form: str
    order: int
    gauges: tuple[Gauge, ...]

    @property
    def name(self) -> str:
        return f"{self.form}:{self.order}" if self.order else self.form

    @property
    def degree(self) -> int:
        """The most numeric readings that one function multiplies together."""
        degrees = {"linear": 1, "pairs": 2, "polynomial": self.order}
        return degrees.get(self.form, 0) if self._numeric else 0

    def in_own_units(self) -> "Formula":
        # A polynomial has no product of a number and an indicator, which moving a missing reading would need.
        gauges = (gauge.in_own_units(self.degree, self.form != "polynomial") for gauge in self.gauges)
        return replace(self, gauges=tuple(gauges)) if self.degree else self

    def factors(self) -> list[tuple[tuple[int, int], ...]]:
        """What each function of a linear, pairs or polynomial basis multiplies, as (channel, its function)."""
        senses = [[(i, j) for j in range(len(self._labels_of(gauge)))] for i, gauge in enumerate(self.gauges)]
        numbers = [
            own[-1] for own, gauge in zip(senses, self.gauges, strict=True) if gauge.channel.levels is None
        ]
        pairs = combinations(senses, 2) if self.form == "pairs" else ()
        return [
            (),
            *((factor,) for sense in senses for factor in sense),
            *((a, b) for first, second in pairs for a in first for b in second),
            *(tuple(numbers[i] for i in monomial) for monomial in self._monomials()),
        ]

    def edges(self, channel: int) -> NDArray:
        """Enough readings of a numeric channel to follow every wave or bump."""
        if self.form not in ("fourier", "radial"):
            return np.zeros(0)
        return np.linspace(self.gauges[channel].low, self.gauges[channel].high, 8 * self.order + 1)

    def terms(self, data: NDArray) -> Terms:
        columns = list(zip(self.gauges, data.T, strict=False))
        senses = [Terms.joined(parts) for gauge, x in columns if (parts := self._terms_of(gauge, x))]
        parts = [Terms.dense(np.ones((len(data), 1))), *senses]
        if self.form == "pairs":
            parts += [first.times(second) for first, second in combinations(senses, 2)]
        numbers = [
            gauge.number(x)
            for gauge, x in columns
            if self.form == "polynomial" and gauge.channel.levels is None
        ]
        for factors in self._monomials():
            parts.append(Terms.dense(np.prod([numbers[i] for i in factors], axis=0)[:, None]))
        return Terms.joined(parts)

    def labels(self) -> list[str]:
        senses = [self._labels_of(gauge) for gauge in self.gauges]
        names = ["1", *(label for sense in senses for label in sense)]
        if self.form == "pairs":
            names += [
                f"{a} * {b}" for first, second in combinations(senses, 2) for a in first for b in second
            ]
        for factors in self._monomials():
            powers = [(self._numeric[i].label, len(list(run))) for i, run in groupby(factors)]
            names.append(" * ".join(name if power == 1 else f"{name}^{power}" for name, power in powers))
        return names

    def size(self) -> tuple[int, int]:
        """The number of functions, and of terms at a datum, found without making any."""
        numeric = len(self._numeric)
        per_sense = {"fourier": 2 * self.order, "radial": self.order}.get(self.form, 1)
        higher = math.comb(numeric + self.order, self.order) - 1 - numeric if self.form == "polynomial" else 0

        def count(indicators: Sequence[int]) -> int:
            each = [
                n + per_sense * (g.channel.levels is None)
                for n, g in zip(indicators, self.gauges, strict=True)
            ]
            pairs = (sum(each) ** 2 - sum(n * n for n in each)) // 2 if self.form == "pairs" else 0
            return 1 + sum(each) + pairs + higher

        marked = [len(gauge.marked) for gauge in self.gauges]
        return count(marked), count([min(n, 1) for n in marked])

    @property
    def _numeric(self) -> list[Gauge]:
        return [gauge for gauge in self.gauges if gauge.channel.levels is None]

    def _monomials(self) -> list[tuple[int, ...]]:
        degrees = range(2, self.order + 1) if self.form == "polynomial" else ()
        return [
            m for degree in degrees for m in combinations_with_replacement(range(len(self._numeric)), degree)
        ]

    def _terms_of(self, gauge: Gauge, readings: NDArray) -> list[Terms]:
        parts = [gauge.indicators(readings)] if len(gauge.marked) else []
        if gauge.channel.levels is not None:
            return parts
        if self.form == "fourier":  # half a period spans the range, so that its two ends may differ
            angles = np.pi * gauge.along_range(readings) * np.arange(1, self.order + 1)
            values = np.hstack([np.cos(angles), np.sin(angles)])
        elif self.form == "radial":
            values = np.exp(
                -0.5 * (self.order * gauge.along_range(readings) - np.arange(0.5, self.order)) ** 2
            )
        else:
            values = gauge.number(readings)[:, None]
        return [*parts, Terms.dense(np.nan_to_num(values))]

    def _labels_of(self, gauge: Gauge) -> list[str]:
        name = gauge.channel.name
        names = [f"{name}={level}" for level in gauge.channel.labels(gauge.marked)]
        if gauge.channel.levels is not None:
            return names
        kinds = {"fourier": ["cos", "sin"], "radial": ["bump"]}.get(self.form)
        return names + (
            [f"{kind}{k + 1}({name})" for kind in kinds for k in range(self.order)]
            if kinds
            else [gauge.label]
        )
