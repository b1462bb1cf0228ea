"""The grid of a sweep, and each run's seed."""

import hashlib
import json
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from numbers import Real
from typing import Any

import numpy as np

from evobrain import limits
from evobrain.errors import InputError, listing, located, require_names, require_whole

Value = bool | int | float | str
Place = tuple[int, ...]  # along each varied name, then the replicate


@dataclass(frozen=True)
class Grid:
    axes: dict[str, list[Value]]
    replicates: int
    seed: int
    objects: dict[str, dict[str, Any]] = field(default_factory=dict)  # where an axis only names its values

    @classmethod
    def checked(cls, vary: Mapping[str, Iterable[Any]], replicates: int, seed: int) -> "Grid":
        if not isinstance(vary, Mapping):
            raise InputError("vary: expected a mapping from names to lists of values")
        require_whole("replicates", replicates, 1, limits.SWEEP_RUNS)
        axes = {}
        objects: dict[str, dict[str, Any]] = {}
        for name, values in vary.items():
            with located(f"vary {name}"):
                values = _named(values)
                axes[name] = _axis(values)
                objects |= {name: dict(values)} if isinstance(values, Mapping) else {}
        grid = cls(axes, int(replicates), seed, objects)
        limits.require_within("runs in a sweep", math.prod(grid.shape), limits.SWEEP_RUNS)
        return grid

    @property
    def shape(self) -> tuple[int, ...]:
        return (*map(len, self.axes.values()), self.replicates)

    def places(self) -> Iterator[Place]:
        return product(*map(range, self.shape))

    def point(self, place: Place) -> dict[str, Value]:
        return {name: values[i] for (name, values), i in zip(self.axes.items(), place, strict=False)}

    def values_at(self, place: Place) -> dict[str, Any]:
        return {
            name: self.objects[name][str(value)] if name in self.objects else value
            for name, value in self.point(place).items()
        }

    def seed_at(self, place: Place) -> int:
        """From the root seed, the run's values and its replicate, and so not from the rest of the grid."""
        values = {
            name: value if isinstance(value, str) else float(value) + 0.0
            for name, value in self.point(place).items()
        }
        identity = json.dumps([self.seed, values, place[-1]], sort_keys=True)
        # 48 bits survive JSON readers and spreadsheets, which hold numbers as floats.
        return int.from_bytes(hashlib.sha256(identity.encode()).digest()[:6])


def _named(given: Any) -> Any:
    """Functions go by their own names. Any other object needs one from the user."""
    if isinstance(given, Mapping):
        require_names("values", given)
    elif isinstance(given, list | tuple) and any(map(callable, given)):
        names = [getattr(value, "__name__", value) for value in given]
        return dict(zip(_axis(names), given, strict=True))
    return given


def _axis(given: Any) -> list[Value]:
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise InputError(f"expected a list of values, got {given!r}")
    values = [value.item() if isinstance(value, np.generic) else value for value in given]
    numbers = all(isinstance(value, Real) and math.isfinite(value) for value in values)
    if not values or not (numbers or all(isinstance(value, str) for value in values)):
        raise InputError(
            f"expected finite numbers or else names, or {{name: value}} for anything else, got: {listing(values)}"
        )
    if len(set(values)) < len(values):
        raise InputError(f"expected each value once, got: {listing(values)}")
    return values
