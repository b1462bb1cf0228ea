"""Brains that may leave basis functions out, for NSGA-II to weigh fitness against their number."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.genetics import Genetics
from evobrain.encounters.lives.habitats import Habitat
from evobrain.encounters.scoring import Scorer


class Pruning:
    """The genes of a whole brain, then a switch for each function, which is used where that is positive.

    A switch below 1 scales its function down, so that one can come into use without ruining the brain.
    """

    def __init__(self, genetics: Genetics) -> None:
        self.genetics, self.model, self.basis = genetics, genetics.model, genetics.basis
        self.genes = genetics.genes + genetics.terms.functions
        self.exact = genetics.exact
        self.sparse = genetics.sparse
        self._habitat = Habitat(self.model, self.model.channels, self.basis)

    def used(self, genes: NDArray) -> NDArray:
        return genes[:, self.genetics.genes :] > 0

    def weights(self, genes: NDArray) -> NDArray:
        own, switches = np.split(genes, [self.genetics.genes], axis=1)
        return self.genetics.weights(np.ascontiguousarray(own)) * np.clip(switches, 0, 1)[:, None]

    def fitness(self, genes: NDArray) -> NDArray:
        return self._habitat.exact(self.weights(genes))

    def centred(self, genes: NDArray) -> NDArray:
        return genes

    def front(self, genes: NDArray) -> dict[str, Any]:
        """The brains that no other beats in both true fitness and the number of functions."""
        scorer = Scorer(self.model, self.model.channels, self.basis)
        weights = self.weights(genes)
        counts = self.used(genes).sum(axis=1)
        fitness = self.fitness(genes)
        fittest = np.array(
            [np.where(counts == count, fitness, -np.inf).argmax() for count in np.unique(counts)]
        )
        regrets = np.array([scorer.regret(weights[brain]).value for brain in fittest])
        kept = regrets < np.minimum.accumulate(np.r_[np.inf, regrets[:-1]])
        return {
            "front_functions": ("front", counts[fittest[kept]]),
            "front_fitness": ("front", scorer.solution.optimum - regrets[kept]),
            "front_weights": (("front", "action", "function"), weights[fittest[kept]]),
        }
