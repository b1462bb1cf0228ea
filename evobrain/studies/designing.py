"""Evolution of the senses themselves, on exact fitness: which to pay for, and where percepts part."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain.encounters.brains import Brain
from evobrain.encounters.model import Encounter
from evobrain.encounters.scoring import Scorer
from evobrain.evolution.history import History
from evobrain.studies import datasets
from evobrain.studies.runs import Run
from evobrain.studies.score import holdout_figures

GENERATION_CAP = 10_000


class Designing(Run):
    """`optimum` is the best that such a design allows, which may be less than the world's."""

    def __init__(
        self, model: Encounter, optimum: float, genes: int, defaults: Mapping[str, Any], **options: Any
    ) -> None:
        self.model, self.optimum = model, optimum
        self.tolerance = model.reference[1].tolerance + 16 * float(np.spacing(abs(optimum)))
        super().__init__(genes, defaults, GENERATION_CAP, **options)
        self.history = History(self.settings.population, keep_all_champions=True)

    @abstractmethod
    def true_fitness(self, genomes: NDArray) -> NDArray:
        """What is reported, where `fitness` goes by a stand-in."""

    @abstractmethod
    def brain(self, genome: NDArray) -> Brain: ...

    @abstractmethod
    def findings(self, champion: NDArray) -> tuple[dict[str, Any], list[str]]:
        """The variables and notes of this kind of design."""

    def observe(self, generation: int, genomes: NDArray, fitness: NDArray) -> bool:
        if "evaluate" in self.own_operators:  # selection may go by anything, but not the report
            fitness = self.fitness(genomes, generation, 0)
        record = self.history.record(genomes, fitness)
        self.regret = self.optimum - self.history.best
        if not record or self.generations is not None:
            return False
        return bool(
            self.optimum - self.true_fitness(self.history.champions[generation][None])[0] <= self.tolerance
        )

    def memory(self) -> dict[str, NDArray]:
        return self.history.memory()

    def recall(self, memory: Mapping[str, NDArray]) -> None:
        self.history.recall(memory)
        self.regret = self.optimum - self.history.best

    def report(self) -> xr.Dataset:
        champions, (_, mean, median) = self.history.champions, self.history.curves()
        candidates = np.vstack([*champions.values(), self.loop.genomes])
        true = self.true_fitness(candidates)
        best, fitness = np.full(len(mean), -np.inf), true[len(champions) :]
        best[list(champions)] = true[: len(champions)]
        best[-1], mean[-1], median[-1] = true.max(), fitness.mean(), np.median(fitness)
        best = np.maximum.accumulate(best)
        regrets, mean = np.maximum(self.optimum - best, 0), np.minimum(mean, best)
        reached = np.flatnonzero(regrets <= self.tolerance)
        champion, solution = candidates[true.argmax()], self.model.reference[1]
        brain, (findings, notes) = self.brain(champion), self.findings(champion)
        variables = {
            "optimum": self.optimum,
            "gap": max(self.optimum - solution.blind, 0.0),
            "unconstrained_optimum": solution.optimum,
            "best": best[-1],
            "mean": mean[-1],
            "regret": regrets[-1],
            "tolerance": self.tolerance,
            "converged": bool(len(reached)),
            "converged_at": float(reached[0]) if len(reached) else np.nan,
            **self.counts(),
            **holdout_figures(self.model, brain, "holdout_best"),
            **findings,
            "best_history": ("generation", best),
            "mean_history": ("generation", mean),
            "median_history": ("generation", median),
            "regret_history": ("generation", regrets),
            "choice": ("datum", self._choice(brain)),
            "founder_choice": ("datum", self._choice(self.brain(champions[0]))),
            "fitness": ("individual", fitness),
        }
        if self.generations is None and not self.loop.generation:
            notes.append(
                "A founder was already close enough. Set generations to watch the population arrive."
            )
        return datasets.result(
            self.model, brain, self.request, variables, notes, generation=np.arange(len(best))
        )

    def _choice(self, brain: Brain) -> NDArray:
        return Scorer(self.model, brain.channels, brain.basis).choice(brain.weights)
