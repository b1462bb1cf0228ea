"""A population of genomes, and the breeding that replaces it in each generation."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.errors import InputError
from evobrain.evolution import kernels
from evobrain.evolution.algorithms import DeapAlgorithm
from evobrain.evolution.breeding import EVALUATE, FOUND, STREAMS, Breeding, Evaluate, GeneticAlgorithm
from evobrain.evolution.cma import CovarianceAdaptation
from evobrain.evolution.deap_adapters import Toolbox, own_entries, own_evaluation
from evobrain.evolution.encodings import Encoding
from evobrain.evolution.settings import Settings
from evobrain.foundations.randomness import first_stream


class Population:
    """Founders have standard normal genes, unless all are copies of a `founder` (a brain's genes).

    `complexity` is a second objective, to minimise, for NSGA-II. The memory behind `genomes` is reused,
    so copy what you keep.
    """

    fitness: NDArray

    def __init__(
        self,
        evaluate: Evaluate,
        encoding: Encoding,
        settings: Settings,
        seed: int,
        toolbox: Toolbox | None = None,
        founder: NDArray | None = None,
        complexity: Callable[[NDArray], NDArray] | None = None,
    ) -> None:
        advice, own = "use a smaller population or basis", own_entries(toolbox)
        limits.require_within(
            "population x weights", settings.population * encoding.length, limits.ARRAY_ENTRIES, advice
        )
        self._evaluate = own_evaluation(toolbox) if own.pop("evaluate", None) else evaluate
        self.breeding: Breeding
        if settings.algorithm == "ga":
            self.breeding = GeneticAlgorithm(settings, own, encoding)
        elif settings.algorithm != "cma":
            self.breeding = DeapAlgorithm(settings, own, encoding, self._evaluate, complexity)
        elif own:
            raise InputError("toolbox: the cma algorithm has no select, mate or mutate to replace")
        elif founder is not None:
            raise InputError(
                "founders need the ga algorithm or one of DEAP's: cma draws every generation afresh"
            )
        else:
            self.breeding = CovarianceAdaptation(encoding.length, settings.population)

        self.generation, self._first_stream = 0, first_stream(seed)
        self.genomes = np.zeros((settings.population, encoding.length), np.float32)
        kernels.mutate_all(0, len(self.genomes), self.genomes, self._first_stream + FOUND, 1.0, 1.0)
        if founder is not None:
            self.genomes[:] = encoding.encode(founder)
        encoding.prepare(self.genomes)

    def evaluate(self) -> None:
        stream = self._first_stream + STREAMS * self.generation + EVALUATE
        self.fitness = self._evaluate(self.genomes, self.generation, stream)

    def breed(self) -> None:
        self.generation += 1
        stream = self._first_stream + STREAMS * self.generation
        self.genomes = self.breeding.breed(self.genomes, self.fitness, self.generation, stream)

    def state(self) -> dict[str, NDArray]:
        """All that a checkpoint needs. Random numbers follow from the seed and the generation."""
        return {"generation": np.array(self.generation), "genomes": self.genomes, **self.breeding.state()}

    def restore(self, state: Mapping[str, NDArray]) -> None:
        self.generation, self.genomes[:] = int(state["generation"]), state["genomes"]
        self.breeding.restore(state)
