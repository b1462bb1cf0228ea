"""The same brain on another scale: evolution works on standardised senses, and users read their own units."""

import math
from collections import defaultdict
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.bases.fitting import Basis, Part
from evobrain.encounters.bases.formulas import Formula
from evobrain.encounters.bases.structures import Structure


def formula_in(part: Part) -> Formula | None:
    """The formula that gives a part its first functions, if those hold powers of a numeric sense."""
    formula = part.formula if isinstance(part, Structure) else part
    return formula if isinstance(formula, Formula) and formula.degree else None


def standardised(part: Part) -> Part:
    return _rescaled(part, origin=None, unit=None, zero_if_missing=False)


def in_plain_units(basis: Basis) -> Basis:
    """The basis with every number unshifted and unscaled, so that its labels name the senses alone."""
    return replace(basis, parts=tuple(_rescaled(part, origin=0.0, unit=1.0) for part in basis.parts))


def _rescaled(part: Part, **scale: Any) -> Part:
    if (formula := formula_in(part)) is None:
        return part
    formula = replace(formula, gauges=tuple(replace(gauge, **scale) for gauge in formula.gauges))
    return replace(part, formula=formula) if isinstance(part, Structure) else formula


class Rescaling:
    """From weights on one part to weights on another that differs only in the scales of its senses.

    Each old number is a x + b + c (missing) in the new one, x. That is substituted for one sense at a time.
    """

    def __init__(self, source: Part, target: Part) -> None:
        # (from, to, multiplier). A step whose `to` is None scales in place.
        self._steps: list[tuple[NDArray, NDArray | None, float]] = []
        old, new = formula_in(source), formula_in(target)
        if old is None or new is None:
            return
        places = {factors: place for place, factors in enumerate(old.factors())}
        holding = defaultdict(list)
        for factors in places:
            for factor in set(factors):
                holding[factor, factors.count(factor)].append(factors)

        def step(functions: list, number: tuple[int, int], instead: list, multiplier: float) -> None:
            lowered = (sorted([*(f for f in factors if f != number), *instead]) for factors in functions)
            ends = [places[factors] for factors in functions], [places[tuple(factors)] for factors in lowered]
            self._steps.append((np.array(ends[0], int), np.array(ends[1], int), multiplier))

        for channel, (then, now) in enumerate(zip(old.gauges, new.gauges, strict=True)):
            if then.channel.levels is not None:
                continue
            number, (origin, unit) = (channel, len(then.marked)), then.scale
            a, b = now.scale[1] / unit, (now.scale[0] - origin) / unit
            for power in range(1, old.degree + 1):  # rising, so that no weight is expanded twice
                if not (functions := holding[number, power]):
                    continue
                for lower in range(power):
                    step(
                        functions,
                        number,
                        [number] * lower,
                        math.comb(power, lower) * a**lower * b ** (power - lower),
                    )
                if then.zero_if_missing or now.zero_if_missing:
                    step(functions, number, [(channel, 0)], (then.if_missing - now.if_missing) / unit)
                self._steps.append((self._steps[-1][0], None, a**power))

    def __call__(self, weights: NDArray) -> NDArray:
        """Along the last axis."""
        if self._steps:
            weights = weights.astype(float)
        for source, target, multiplier in self._steps:
            if target is None:
                weights[..., source] *= multiplier
            else:
                weights[..., target] += multiplier * weights[..., source]
        return weights
