"""The default toolbox, whose entries work on the whole population as one array.

    select(genomes, fitness, count, stream) -> indices of parents
    mate(genomes, parents, children, stream)     fills `children`
    mutate(genomes, stream)                      in place

`stream` is an integer that fixes the operator's random numbers.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from deap import base
from numpy.typing import NDArray

from evobrain.errors import InputError
from evobrain.evolution import kernels
from evobrain.evolution.settings import Settings
from evobrain.foundations.compilation import in_parallel


def default_toolbox(settings: Settings) -> base.Toolbox:
    selections: dict[str, Callable[..., NDArray]] = {
        "tournament": partial(tournament, int(settings.tournament_size)),
        "truncation": partial(truncation, settings.truncation),
        "proportional": partial(proportional, settings.baseline),
    }
    toolbox = base.Toolbox()
    toolbox.register("select", selections[settings.selection])
    toolbox.register("mate", uniform_crossover, float(settings.crossover))
    toolbox.register("mutate", gaussian_mutation, *settings.mutation_sizes, settings.mutation_rate)
    return toolbox


def tournament(size: int, genomes: NDArray, fitness: NDArray, count: int, stream: int) -> NDArray:
    return kernels.tournament(fitness, count, stream, size)


def truncation(share: float, genomes: NDArray, fitness: NDArray, count: int, stream: int) -> NDArray:
    """Parents drawn evenly from the fittest share, with ties at the cut broken at random."""
    rng = np.random.default_rng(stream)
    shuffled = rng.permutation(len(fitness))
    breeders = shuffled[fittest(fitness[shuffled], max(1, round(share * len(fitness))))]
    return breeders[rng.integers(len(breeders), size=count)]


def proportional(
    baseline: float | None, genomes: NDArray, fitness: NDArray, count: int, stream: int
) -> NDArray:
    """Expected offspring in proportion to fitness above the baseline, by default the generation's lowest."""
    surplus = fitness - (fitness.min() if baseline is None else baseline)
    if surplus.min() < 0:
        raise InputError(
            f"baseline: expected it below every fitness, but {baseline:g} is above {fitness.min():g}"
        )
    return kernels.roulette(surplus if surplus.any() else surplus + 1, count, stream)


def at_least(baseline: float, earned: NDArray) -> NDArray:
    """A life below the baseline leaves no offspring, unless all do: then those that lose least breed."""
    return np.maximum(earned, baseline) if earned.max() > baseline else baseline + (earned - earned.min())


def fittest(fitness: NDArray, count: int) -> NDArray:
    return np.argsort(-fitness, kind="stable")[:count]


def uniform_crossover(
    chance: float, genomes: NDArray, parents: NDArray, children: NDArray, stream: int
) -> None:
    if not chance:
        genomes.take(parents, axis=0, out=children, mode="clip")  # the default mode copies twice
        return
    in_parallel(
        kernels.cross, len(children), 0.15 * children.size, genomes, parents, children, stream, chance
    )


def gaussian_mutation(
    smallest: float, largest: float, rate: float | None, genomes: NDArray, stream: int
) -> None:
    if rate is None:
        kernels.mutate_varied(genomes, stream, smallest, largest)
    elif rate == 1:
        in_parallel(kernels.mutate_all, len(genomes), 0.4 * genomes.size, genomes, stream, smallest, largest)
    elif rate:
        nanoseconds = 15 * (len(genomes) + rate * genomes.size)
        in_parallel(kernels.mutate_some, len(genomes), nanoseconds, genomes, stream, smallest, largest, rate)
