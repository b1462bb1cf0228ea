"""Breeding: how the next genomes follow from these. The default is a genetic algorithm on whole arrays."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from evobrain.evolution.deap_adapters import Operator, replace_operators
from evobrain.evolution.encodings import Encoding
from evobrain.evolution.operators import default_toolbox, fittest
from evobrain.evolution.settings import Settings

Evaluate = Callable[[NDArray, int, int], NDArray]  # (genomes, generation, random stream) -> fitness

STREAMS = 5  # of random numbers in each generation
FOUND, EVALUATE, SELECT, MATE, MUTATE = range(STREAMS)


class Breeding:
    def breed(self, genomes: NDArray, fitness: NDArray, generation: int, stream: int) -> NDArray:
        """The genomes of `generation`, whose streams begin at `stream`."""
        raise NotImplementedError

    def state(self) -> dict[str, NDArray]:
        return {}

    def restore(self, state: Mapping[str, NDArray]) -> None:
        pass


class GeneticAlgorithm(Breeding):
    """Keep the elite, then select, mate and mutate. The `own` operators replace the defaults."""

    def __init__(self, settings: Settings, own: Mapping[str, Operator], encoding: Encoding) -> None:
        self.toolbox, self.elite, self.encoding = default_toolbox(settings), settings.elite, encoding
        replace_operators(self.toolbox, own, settings.crossover)
        self._spare = np.empty((settings.population, encoding.length), np.float32)

    def breed(self, genomes: NDArray, fitness: NDArray, generation: int, stream: int) -> NDArray:
        toolbox, successors, self._spare = self.toolbox, self._spare, genomes
        if self.elite == 1:  # the default needs no sort
            successors[0] = genomes[fitness.argmax()]
        elif self.elite:
            successors[: self.elite] = genomes[fittest(fitness, self.elite)]
        children = successors[self.elite :]
        parents = toolbox.select(genomes, fitness, len(children), stream + SELECT)
        toolbox.mate(genomes, parents, children, stream + MATE)
        toolbox.mutate(children, stream + MUTATE)
        self.encoding.mutate(children, stream + MUTATE)
        return successors
