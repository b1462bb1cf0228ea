"""A toolbox for users' own DEAP scripts, such as those built on `deap.algorithms.eaSimple`."""

import random
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from deap import base, tools

from evobrain.evolution.guards import Selection, Variation
from evobrain.evolution.individuals import Individual, finite


@dataclass(frozen=True)
class Evaluation:
    """DEAP's `evaluate`, apart from its toolbox, so that it pickles for a pool of processes."""

    genetics: Any  # has `genes`, and `fitness(genomes)`

    def __call__(self, individual: Sequence[float]) -> tuple[float]:
        return self.of_all([individual])[0]

    def of_all(self, individuals: Sequence[Sequence[float]]) -> list[tuple[float]]:
        genomes = finite("individuals", individuals, (len(individuals), self.genetics.genes))
        return [(value,) for value in self.genetics.fitness(genomes).tolist()]


class ScriptToolbox(base.Toolbox):
    """A complete Toolbox whose `map` evaluates a generation in one call. Any entry can be replaced."""

    def __init__(self, genetics: Any) -> None:
        super().__init__()
        self.genes = genetics.genes
        self.register("individual", _founder, self.genes)
        self.register("population", tools.initRepeat, list, self.individual)
        self.register("evaluate", Evaluation(genetics))
        self.register("map", _batching_map)
        self.register("select", tools.selTournament, tournsize=3)
        self.register("mate", tools.cxUniform, indpb=0.5)
        self.register("mutate", tools.mutGaussian, mu=0, sigma=1, indpb=min(0.5, 2 / self.genes))

    def register(self, alias: str, function: Callable[..., Any], *arguments: Any, **options: Any) -> None:
        if alias == "select":
            super().register(alias, Selection(partial(function, *arguments, **options)))
        elif alias in ("mate", "mutate"):
            super().register(alias, Variation(alias, partial(function, *arguments, **options)))
        else:
            super().register(alias, function, *arguments, **options)


def stock_toolbox(selection: str, mutation_rate: float, mates: bool = True) -> base.Toolbox:
    """Only operators that DEAP ships. `selection` names one."""
    toolbox = base.Toolbox()
    toolbox.register(
        "select", getattr(tools, selection), **({"tournsize": 3} if selection == "selTournament" else {})
    )
    if mates:
        toolbox.register("mate", tools.cxUniform, indpb=0.5)
    toolbox.register("mutate", tools.mutGaussian, mu=0, sigma=2, indpb=mutation_rate)
    return toolbox


def _founder(genes: int) -> Individual:
    return Individual(random.gauss(0, 1) for _ in range(genes))


def _batching_map(function: Callable[..., Any], *iterables: Iterable[Any]) -> list[Any]:
    while isinstance(function, partial) and not (function.args or function.keywords):
        function = function.func
    if not isinstance(function, Evaluation):
        return list(map(function, *iterables))
    individuals = list(iterables[0])
    return function.of_all(individuals) if individuals else []
