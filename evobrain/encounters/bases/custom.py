"""A basis given as a Python function of the sense data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.terms import Terms
from evobrain.errors import InputError
from evobrain.foundations.channels import Channel, decode

BasisFunction = Callable[[dict[str, NDArray]], Any]


@dataclass(frozen=True, eq=False)
class Custom:
    """`function` maps {sense: readings} to an array (data, functions) or to {name: values}."""

    channels: tuple[Channel, ...]
    names: tuple[str, ...]
    function: BasisFunction | None  # files hold no code, so a loaded basis lacks it
    name = "function"

    @classmethod
    def fit(cls, function: BasisFunction, channels: tuple[Channel, ...], data: NDArray) -> "Custom":
        return cls(channels, _call(function, channels, data)[0], function)

    def terms(self, data: NDArray) -> Terms:
        if self.function is None:
            raise InputError(
                "this brain's basis is a Python function, which is not saved; pass it again as basis="
            )
        names, matrix = _call(self.function, self.channels, data)
        if names != self.names:
            raise InputError(f"basis: expected the functions {self.names}, got {names}")
        return Terms.dense(matrix)

    def labels(self) -> list[str]:
        return list(self.names)


def basis_matrix(given: Any, data: int) -> NDArray:
    try:
        matrix = np.array(given, float)
    except (TypeError, ValueError):
        raise InputError(
            f"basis: expected a name, a function or an array of shape ({data}, functions)"
        ) from None
    if matrix.ndim != 2 or len(matrix) != data or not matrix.shape[1]:
        raise InputError(f"basis: expected shape ({data}, functions), got {matrix.shape}")
    if not np.isfinite(matrix).all():
        raise InputError("basis: expected finite numbers, got NaN or infinity")
    return matrix


def _call(
    function: BasisFunction, channels: tuple[Channel, ...], data: NDArray
) -> tuple[tuple[str, ...], NDArray]:
    made = function(decode(channels, data))
    if isinstance(made, Mapping):
        columns = [np.full(len(data), column) if np.ndim(column) == 0 else column for column in made.values()]
        return tuple(map(str, made)), basis_matrix(np.transpose(columns), len(data))
    matrix = basis_matrix(made, len(data))
    return tuple(map(str, range(matrix.shape[1]))), matrix
