"""Individuals that every stock DEAP operator handles correctly."""

from collections.abc import Iterable
from copy import deepcopy
from typing import Any

import numpy as np
from deap import base
from numpy.typing import NDArray

from evobrain.errors import InputError


class Fitness(base.Fitness):
    weights = (1.0,)


class Individual(list[float]):
    """A list, since slices of an array are views, which break crossovers and halls of fame.

    A plain class, since `deap.creator` would write it into a module that users share.
    """

    def __init__(self, genes: Iterable[float] = ()) -> None:
        super().__init__(genes)
        self.fitness = Fitness()

    def __deepcopy__(self, memo: dict[int, Any]) -> "Individual":
        clone = Individual(self)  # floats need no copying, and copying them one by one is slow
        clone.__dict__.update(deepcopy(self.__dict__, memo))
        return clone


def individuals_of(genomes: NDArray, fitness: NDArray | None = None) -> list[Individual]:
    individuals = list(map(Individual, genomes.tolist()))
    for individual, value in zip(individuals, [] if fitness is None else fitness.tolist(), strict=False):
        individual.fitness.values = (value,)
    return individuals


def finite(what: str, values: Any, shape: tuple[int, ...], dtype: type = np.float64) -> NDArray:
    """What a user's code returned, as an array. A NaN would displace the best individual."""
    try:
        with np.errstate(over="ignore"):
            array: NDArray = np.array(values, dtype, order="C")
    except (TypeError, ValueError):
        raise InputError(f"{what}: expected numbers of shape {shape}") from None
    if array.shape != shape:
        raise InputError(f"{what}: expected shape {shape}, got {array.shape}")
    if not np.isfinite(array).all():
        raise InputError(f"{what}: expected finite numbers, got NaN or infinity")
    return array
