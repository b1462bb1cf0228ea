"""Recorders: what is kept of each generation. A recorder's state is a dict of arrays, for checkpoints."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evobrain.errors import InputError
from evobrain.evolution.individuals import individuals_of
from evobrain.evolution.population import Population


class Recorder:
    stops = False  # whether it asks the run to stop

    def record(self, generation: int) -> None:
        raise NotImplementedError

    def state(self) -> dict[str, NDArray]:
        return {}

    def restore(self, state: Mapping[str, NDArray]) -> None:
        pass

    def variables(self) -> dict[str, Any]:
        """What it adds to the result."""
        return {}


class Series(Recorder):
    """One measurement of each generation. If it has a `variable`, the result holds it under that name."""

    def __init__(self, name: str, measure: Callable[[int], ArrayLike], variable: str = "") -> None:
        self.name, self.measure, self.variable = name, measure, variable
        self.rows: list[Any] = []

    @property
    def values(self) -> NDArray:
        return np.array(self.rows)

    def record(self, generation: int) -> None:
        self.rows.append(self.measure(generation))

    def state(self) -> dict[str, NDArray]:
        return {self.name: self.values}

    def restore(self, state: Mapping[str, NDArray]) -> None:
        self.rows = list(state[self.name])

    def variables(self) -> dict[str, Any]:
        return {self.variable: ("generation", self.values)} if self.variable else {}


class Average(Recorder):
    """The mean of a measurement, from generation `since` on."""

    def __init__(self, name: str, measure: Callable[[int], NDArray], since: int) -> None:
        self.name, self.measure, self.since = name, measure, since
        self.total: Any = 0.0

    def mean(self, last: int) -> NDArray:
        """A run that was stopped before `since` has only its last generation to go by."""
        return self.total / (last + 1 - self.since) if last >= self.since else self.measure(last)

    def record(self, generation: int) -> None:
        if generation >= self.since:
            self.total += self.measure(generation)

    def state(self) -> dict[str, NDArray]:
        return {self.name: np.array(self.total)}

    def restore(self, state: Mapping[str, NDArray]) -> None:
        self.total = state[self.name] + 0.0


class Statistics(Series):
    """DEAP's Statistics or MultiStatistics, compiled on individuals that hold a genome and its fitness."""

    def __init__(self, stats: Any, population: Population) -> None:
        if not hasattr(stats, "compile"):
            raise InputError("stats: expected DEAP's Statistics or MultiStatistics")
        super().__init__("statistics", self._compile)
        self.stats, self.population = stats, population
        self.sizes: dict[str, int] = {}

    def _compile(self, generation: int) -> NDArray:
        compiled = dict(
            _flattened(self.stats.compile(individuals_of(self.population.genomes, self.population.fitness)))
        )
        sizes = {name: len(values) for name, values in compiled.items()}
        if self.sizes and sizes != self.sizes:
            raise InputError("stats: expected the same number of values in every generation")
        self.sizes = sizes
        return np.concatenate([[], *compiled.values()])

    def variables(self) -> dict[str, Any]:
        self._compile(self.population.generation)  # a resumed run may not have met the names yet
        blocks = np.split(self.values, np.cumsum(list(self.sizes.values()), dtype=int), axis=1)
        return {
            name: ("generation", block[:, 0].copy())
            if size == 1
            else (("generation", f"{name}_entry"), block.copy())
            for (name, size), block in zip(self.sizes.items(), blocks, strict=False)
        }


def _flattened(record: Mapping[str, Any], prefix: str = "stats") -> Iterator[tuple[str, NDArray]]:
    for name, value in record.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}_{name}")
        elif np.asarray(value).dtype.kind in "biuf":
            yield f"{prefix}_{name}", np.ravel(value).astype(float)
        else:
            raise InputError(f"stats: expected numbers from {name}, got {value!r:.60}")


class HallOfFame(Recorder):
    def __init__(self, hall: Any, population: Population) -> None:
        if not hasattr(hall, "maxsize"):
            raise InputError("halloffame: expected DEAP's HallOfFame")
        self.hall, self.population = hall, population

    def record(self, generation: int) -> None:
        self.hall.update(individuals_of(self.population.genomes, self.population.fitness))

    def state(self) -> dict[str, NDArray]:
        return {
            "hall": np.array(list(self.hall)),
            "hall_fitness": np.array([one.fitness.values[0] for one in self.hall]),
        }

    def restore(self, state: Mapping[str, NDArray]) -> None:
        if "hall" not in state:
            raise InputError("halloffame: the checkpoint is of a run that kept none")
        self.hall.clear()
        for individual in reversed(
            individuals_of(state["hall"], state["hall_fitness"])
        ):  # ties keep their order
            self.hall.insert(individual)


class Callback(Recorder):
    def __init__(
        self, function: Callable[..., Any], population: Population, weights: Callable[[NDArray], NDArray]
    ) -> None:
        self.function, self.population, self.weights = function, population, weights

    def record(self, generation: int) -> None:
        answer = self.function(
            generation, self.weights(self.population.genomes.copy()), self.population.fitness.copy()
        )
        self.stops = isinstance(answer, bool | np.bool_) and bool(answer)
