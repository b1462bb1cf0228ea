"""DEAP's own algorithms as ways of breeding. Each is called for one generation at a time."""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from deap import algorithms, base, tools
from numpy.typing import NDArray

from evobrain.errors import InputError
from evobrain.evolution.breeding import MUTATE, SELECT, Breeding, Evaluate
from evobrain.evolution.deap_adapters import Operator, require_usable, takes_arrays
from evobrain.evolution.encodings import Encoding
from evobrain.evolution.guards import Selection, Variation
from evobrain.evolution.individuals import Individual, finite, individuals_of
from evobrain.evolution.operators import default_toolbox
from evobrain.evolution.settings import Settings
from evobrain.foundations.randomness import seeded_globals


class TwoObjectives(base.Fitness):
    weights = (1.0, -1.0)  # more fitness, and fewer functions


class DeapAlgorithm(Breeding):
    """NSGA-II is eaMuPlusLambda with selNSGA2, on fitness and `complexity`."""

    def __init__(
        self,
        settings: Settings,
        own: Mapping[str, Operator],
        encoding: Encoding,
        evaluate: Evaluate,
        complexity: Callable[[NDArray], NDArray] | None,
    ) -> None:
        self.settings = settings
        self.encoding = encoding
        self.evaluate = evaluate
        self.complexity = complexity
        if settings.algorithm == "nsga2" and complexity is None:
            raise InputError(
                "nsga2 weighs fitness against the basis functions used, so it needs an encounter and a basis"
            )
        if settings.algorithm == "nsga2" and "select" in own:
            raise InputError("toolbox: the nsga2 algorithm is its own selection; leave select out")
        for name, operator in own.items():
            if takes_arrays(operator):
                raise InputError(
                    f"{name}: DEAP's algorithms take operators on individuals, not on whole populations"
                )
            if (
                name != "select" or settings.algorithm == "eaSimple"
            ):  # the others select among more than they keep
                require_usable(name, operator)
        rate = min(0.5, 2 / encoding.length) if settings.mutation_rate is None else settings.mutation_rate
        size = math.sqrt(math.prod(settings.mutation_sizes))
        stock: dict[str, Operator] = {
            "select": _stock_selection(settings),
            "mate": partial(tools.cxUniform, indpb=0.5),
            "mutate": partial(tools.mutGaussian, mu=0, sigma=size, indpb=rate),
            **own,
        }
        self.toolbox = base.Toolbox()
        self.toolbox.register("select", Selection(stock["select"]))
        self.toolbox.register("mate", Variation("mate", stock["mate"]))
        self.toolbox.register("mutate", Variation("mutate", stock["mutate"]))
        self.toolbox.evaluate = None  # `map` evaluates a whole brood in one call

    def breed(self, genomes: NDArray, fitness: NDArray, generation: int, stream: int) -> NDArray:
        settings, parents = self.settings, individuals_of(genomes)
        for parent, values in zip(parents, self._objectives(genomes, fitness), strict=True):
            parent.fitness = TwoObjectives(values) if self.complexity else type(parent.fitness)(values)
        self.toolbox.map = partial(self._evaluate_brood, list(parents), generation, stream + SELECT)
        with seeded_globals(stream + MUTATE):
            if settings.algorithm == "eaSimple":
                algorithms.eaSimple(parents, self.toolbox, settings.crossover, 1.0, 1, verbose=False)
            else:  # each child comes from a crossover or from a mutation
                step = getattr(algorithms, settings.algorithm, algorithms.eaMuPlusLambda)
                chance = settings.crossover / 2
                step(
                    parents,
                    self.toolbox,
                    len(parents),
                    settings.offspring,
                    chance,
                    1 - chance,
                    1,
                    verbose=False,
                )
        successors = finite("toolbox", parents, genomes.shape, np.float32)
        self.encoding.mutate(successors, stream + MUTATE)
        return successors

    def _evaluate_brood(
        self, parents: list[Individual], generation: int, stream: int, _: Any, brood: Sequence[Individual]
    ) -> list[tuple[float, ...]]:
        """Parents are evaluated again beside their brood, since luck, rivals or the world may have changed."""
        if not brood:
            return []
        genomes = finite(
            "toolbox", [*parents, *brood], (len(parents) + len(brood), len(parents[0])), np.float32
        )
        objectives = self._objectives(genomes, self.evaluate(genomes, generation, stream))
        for parent, values in zip(parents, objectives, strict=False):
            parent.fitness.values = values
        return objectives[len(parents) :]

    def _objectives(self, genomes: NDArray, fitness: NDArray) -> list[tuple[float, ...]]:
        columns = [fitness, self.complexity(genomes)] if self.complexity else [fitness]
        return list(map(tuple, np.transpose(columns).tolist()))


def _stock_selection(settings: Settings) -> Operator:
    if settings.algorithm == "nsga2":
        return partial(tools.selNSGA2, nd="log")
    if settings.selection == "tournament":
        return partial(tools.selTournament, tournsize=int(settings.tournament_size))
    # DEAP has no truncation that repeats parents, and its roulette takes quadratic time and no baseline.
    select = default_toolbox(settings).select

    def on_individuals(individuals: Sequence[Individual], count: int) -> list[Individual]:
        fitness = np.array([individual.fitness.values[0] for individual in individuals])
        return [individuals[i] for i in select(None, fitness, count, random.getrandbits(60))]

    return on_individuals
