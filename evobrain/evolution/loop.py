"""The one generation loop, and the genetic algorithm's way of breeding."""

from collections.abc import Callable, Iterator
from itertools import count

import numpy as np
from deap import base
from numpy.typing import NDArray

from evobrain import limits
from evobrain.errors import InputError
from evobrain.evolution import kernels
from evobrain.evolution.cma import CovarianceAdaptation
from evobrain.evolution.operators import default_toolbox, fittest
from evobrain.evolution.settings import Settings
from evobrain.evolution.stock import own_entries, replace_operators
from evobrain.randomness import first_stream

Breed = Callable[[NDArray, NDArray, int], NDArray]

STREAMS_A_GENERATION = 4  # select, mate, mutate, evaluate


def generations(
    evaluate: Callable[[NDArray], NDArray],
    genes: int,
    settings: Settings,
    seed: int,
    own: base.Toolbox | None = None,
) -> Iterator[tuple[NDArray, NDArray]]:
    """Yield (genomes, fitness) for the founders and for every generation after, without end.

    Everyone is evaluated in every generation. The genomes' memory is reused, so copy what you keep.
    Entries of the user's `own` toolbox replace the defaults.
    """
    limits.require_within(
        "population x weights",
        settings.population * genes,
        limits.ARRAY_ENTRIES,
        "use a smaller population or basis",
    )
    stream = first_stream(seed)
    toolbox = default_toolbox(settings, evaluate)
    if own is not None:
        replace_operators(
            toolbox, own, settings.crossover, count(stream + STREAMS_A_GENERATION, STREAMS_A_GENERATION)
        )
        if settings.algorithm == "cma" and list(own_entries(own)) != ["evaluate"]:
            raise InputError("toolbox: the cma algorithm has no select, mate or mutate to replace")

    genomes = np.zeros((settings.population, genes), np.float32)
    kernels.mutate_all(0, len(genomes), genomes, stream, 1.0, 1.0)
    breed = (
        CovarianceAdaptation(genes, len(genomes))
        if settings.algorithm == "cma"
        else _genetic(toolbox, settings.elite, genomes)
    )
    for streams in count(stream + 1, STREAMS_A_GENERATION):
        fitness = toolbox.evaluate(genomes)
        yield genomes, fitness
        genomes = breed(genomes, fitness, streams)


def _genetic(toolbox: base.Toolbox, elite: int, founders: NDArray) -> Breed:
    spare = np.empty_like(founders)

    def breed(genomes: NDArray, fitness: NDArray, stream: int) -> NDArray:
        nonlocal spare
        successors, spare = spare, genomes
        if elite == 1:  # the default needs no sort
            successors[0] = genomes[fitness.argmax()]
        elif elite:
            successors[:elite] = genomes[fittest(fitness, elite)]
        children = successors[elite:]
        parents = toolbox.select(genomes, fitness, len(children), stream)
        toolbox.mate(genomes, parents, children, stream + 1)
        toolbox.mutate(children, stream + 2)
        return successors

    return breed
