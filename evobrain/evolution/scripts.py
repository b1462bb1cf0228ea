"""A toolbox for users' own DEAP scripts, such as those built on `deap.algorithms.eaSimple`."""

import random
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from deap import base, tools
from numpy.typing import NDArray

from evobrain.evolution.individuals import Individual, finite, select_safely


class ScriptToolbox(base.Toolbox):
    """A complete Toolbox whose `map` evaluates a generation in one call. Any entry can be replaced."""

    def __init__(self, fitness: Callable[[NDArray], NDArray], genes: int) -> None:
        super().__init__()
        self._fitness, self.genes = fitness, genes
        self.register("individual", self._founder)
        self.register("population", tools.initRepeat, list, self.individual)
        self.register("evaluate", self._evaluate)
        self.register("map", self._map)
        self.register("select", tools.selTournament, tournsize=3)
        self.register("mate", tools.cxUniform, indpb=0.5)
        self.register("mutate", tools.mutGaussian, mu=0, sigma=1, indpb=min(0.5, 2 / genes))

    def register(self, alias: str, function: Callable[..., Any], *arguments: Any, **options: Any) -> None:
        if alias == "select":
            super().register(alias, _select, function, arguments, **options)
        elif alias == "mate":
            super().register(alias, _mate, function, arguments, **options)
        else:
            super().register(alias, function, *arguments, **options)

    def _founder(self) -> Individual:
        return Individual(random.gauss(0, 1) for _ in range(self.genes))

    def _evaluate(self, individual: Sequence[float]) -> tuple[float]:
        return self._map(self._evaluate, [individual])[0]

    def _map(self, function: Callable[..., Any], *iterables: Iterable[Any]) -> list[Any]:
        if getattr(function, "func", function) != self._evaluate:
            return list(map(function, *iterables))
        individuals = list(iterables[0])
        if not individuals:
            return []
        genomes = finite("individuals", individuals, (len(individuals), self.genes))
        return [(value,) for value in self._fitness(genomes).tolist()]


def _select(
    select: Callable[..., Any], bound: tuple[Any, ...], individuals: Sequence[Any], k: int, **options: Any
) -> list[Any]:
    places = select_safely(
        lambda candidates, count: select(*bound, candidates, count, **options), individuals, k
    )
    return [individuals[place] for place in places]


def _mate(
    mate: Callable[..., Any], bound: tuple[Any, ...], first: Any, second: Any, **options: Any
) -> tuple[Any, Any]:
    """Cross copies, so that slice crossovers are right for a user's array individuals too."""
    copies = [Individual(parent) for parent in (first, second)]
    for copy, parent in zip(copies, (first, second), strict=True):
        vars(copy).update(getattr(parent, "__dict__", {}))
    first[:], second[:] = mate(*bound, *copies, **options)
    return first, second
