"""The one generation loop."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.errors import InputError
from evobrain.evolution import kernels
from evobrain.evolution.cma import CovarianceAdaptation
from evobrain.evolution.deap_adapters import Toolbox, own_entries, replace_operators
from evobrain.evolution.operators import default_toolbox, fittest
from evobrain.evolution.settings import Settings
from evobrain.foundations.randomness import first_stream

Evaluate = Callable[[NDArray, int, int], NDArray]  # (genomes, generation, random stream) -> fitness

FOUND, EVALUATE, SELECT, MATE, MUTATE = STREAMS = range(5)  # each generation has one of each


class Loop:
    """A population, evaluated afresh in every generation. Entries of the `own` toolbox replace the defaults.

    The memory behind `genomes` is reused, so copy what you keep.
    """

    fitness: NDArray

    def __init__(
        self, evaluate: Evaluate, genes: int, settings: Settings, seed: int, own: Toolbox | None = None
    ) -> None:
        advice = "use a smaller population or basis"
        limits.require_within(
            "population x weights", settings.population * genes, limits.ARRAY_ENTRIES, advice
        )
        self.toolbox = default_toolbox(settings, evaluate)
        if own is not None:
            replace_operators(self.toolbox, own, settings.crossover)
        self._cma = CovarianceAdaptation(genes, settings.population) if settings.algorithm == "cma" else None
        if self._cma and own_entries(own).keys() - {"evaluate"}:
            raise InputError("toolbox: the cma algorithm has no select, mate or mutate to replace")

        self.generation, self._elite, self._stream = 0, settings.elite, first_stream(seed)
        self.genomes = np.zeros((settings.population, genes), np.float32)
        self._spare = np.empty_like(self.genomes)
        kernels.mutate_all(0, len(self.genomes), self.genomes, self._stream + FOUND, 1.0, 1.0)

    def begin(self) -> None:
        """Evaluate the founders: standard normal genes, unless the caller has changed them."""
        self.fitness = self.toolbox.evaluate(self.genomes, 0, self._stream + EVALUATE)

    def state(self) -> dict[str, NDArray]:
        """All that a checkpoint needs. Random numbers follow from the seed and the generation."""
        state = {"generation": np.array(self.generation), "genomes": self.genomes}
        return state | (self._cma.state() if self._cma else {})

    def restore(self, state: Mapping[str, NDArray]) -> None:
        self.generation, self.genomes[:] = int(state["generation"]), state["genomes"]
        stream = self._stream + len(STREAMS) * self.generation + EVALUATE
        self.fitness = self.toolbox.evaluate(self.genomes, self.generation, stream)
        if self._cma:
            self._cma.restore(state)

    def advance(self) -> None:
        self.generation += 1
        toolbox, genomes, fitness = self.toolbox, self.genomes, self.fitness
        stream, successors = self._stream + len(STREAMS) * self.generation, self._spare
        if self._cma:
            successors[:] = self._cma.breed(genomes, fitness, stream + MUTATE)
        else:
            if self._elite == 1:  # the default needs no sort
                successors[0] = genomes[fitness.argmax()]
            elif self._elite:
                successors[: self._elite] = genomes[fittest(fitness, self._elite)]
            children = successors[self._elite :]
            parents = toolbox.select(genomes, fitness, len(children), stream + SELECT)
            toolbox.mate(genomes, parents, children, stream + MATE)
            toolbox.mutate(children, stream + MUTATE)
        self.genomes, self._spare = successors, genomes
        self.fitness = toolbox.evaluate(successors, self.generation, stream + EVALUATE)
