"""deap.cma as a second way to breed the next generation."""

from collections.abc import Mapping

import numpy as np
from deap import cma
from numpy.typing import NDArray

from evobrain import limits
from evobrain.evolution.breeding import MUTATE, Breeding
from evobrain.foundations.randomness import seeded_globals

LEARNED = ("centroid", "sigma", "pc", "ps", "C", "B", "diagD", "BD", "update_count")


class _Sample(np.ndarray):
    fitness: float


class CovarianceAdaptation(Breeding):
    """CMA-ES from the founders' distribution, begun afresh when it stalls or degenerates.

    Fitness ignores the scale of the weights and is flat almost everywhere, so left alone the
    strategy's step size drifts until it overflows.
    """

    best: float
    stalled: int  # generations since `best` rose

    def __init__(self, genes: int, population: int) -> None:
        limits.require_within(
            "weights for the cma algorithm",
            genes,
            limits.CMA_WEIGHTS,
            "use a smaller basis or the ga algorithm",
        )
        self.genes, self.population = genes, population
        self._begin()

    def breed(self, genomes: NDArray, fitness: NDArray, generation: int, stream: int) -> NDArray:
        samples = list(genomes.astype(float).view(_Sample))
        for sample, value in zip(samples, fitness.tolist(), strict=True):
            sample.fitness = value
        with np.errstate(all="ignore"):
            self.strategy.update(samples)
        self.stalled = 0 if fitness.max() > self.best else self.stalled + 1
        self.best = max(self.best, fitness.max())
        if self.stalled > 100 + self.genes or not self._healthy():
            self._begin()
        with seeded_globals(stream + MUTATE):
            return np.array(self.strategy.generate(np.asarray), np.float32, order="C")

    def state(self) -> dict[str, NDArray]:
        learned = {name: np.asarray(getattr(self.strategy, name)) for name in LEARNED}
        return learned | {"best": np.array(self.best), "stalled": np.array(self.stalled)}

    def restore(self, state: Mapping[str, NDArray]) -> None:
        for name in LEARNED:
            like = getattr(self.strategy, name)
            # Memory layout steers the order of BLAS's sums, so each matrix gets back its own.
            setattr(
                self.strategy,
                name,
                np.array(state[name], order="F" if np.isfortran(like) else "C")
                if np.ndim(like)
                else state[name].item(),
            )
        self.best, self.stalled = float(state["best"]), int(state["stalled"])

    def _begin(self) -> None:
        self.strategy = cma.Strategy(np.zeros(self.genes), sigma=1.0, lambda_=self.population)
        self.best, self.stalled = -np.inf, 0

    def _healthy(self) -> bool:
        """Whether every axis of the search is finite, and wide enough to show in float32."""
        steps = self.strategy.sigma * self.strategy.diagD
        reach = max(np.abs(self.strategy.centroid).max(), steps.max())
        return bool(1e-12 < reach < 1e12 and np.all(steps > 1e-6 * reach))
