"""Evolution on fitness that never changes, judged by the best brain ever seen."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.scoring import Regret
from evobrain.evolution.history import History
from evobrain.studies.runs import Run


class ChampionRun(Run):
    """Unless given its generations, it stops once a brain's true regret is within the tolerance."""

    optimum: float
    tolerance: float
    doubt = 0.0  # how much higher than `optimum` the true one may be
    generation_cap = 10_000

    def __init__(self, genes: int, defaults: Mapping[str, Any], exact: bool, /, **options: Any) -> None:
        """`exact` says that `searched` is the true fitness, and no stand-in for it."""
        super().__init__(genes, defaults, self.generation_cap, **options)
        self.exact, self.history = exact, History(self.settings.population, keep_all_champions=not exact)
        self.selects_otherwise = False

    @abstractmethod
    def searched(self, genomes: NDArray) -> NDArray:
        """The fitness by which records are set."""

    def regrets(self, genomes: NDArray) -> NDArray:
        """What is reported."""
        return self.optimum - self.searched(genomes)

    def regret_of(self, genome: NDArray) -> Regret:
        """That of the one brain whose figure is reported."""
        return Regret(float(self.regrets(genome[None])[0]))

    def fitness(self, genomes: NDArray, generation: int, stream: int) -> NDArray:
        return self.searched(genomes)

    def observe(self, generation: int, genomes: NDArray, fitness: NDArray) -> bool:
        if self.own_fitness:  # the user's fitness picks the brain, and the world only describes it
            self.history.record(genomes, self.searched(genomes), leader=int(fitness.argmax()))
            self.regret = max(self.optimum - self.history.best, 0.0)
            return False
        if not self.history.record(genomes, self.searched(genomes) if self.selects_otherwise else fitness):
            return False
        self.regret, allowed = max(self.optimum - self.history.best, 0.0), self.tolerance - self.doubt
        if self.generations is not None or self.optimum - self.history.best > allowed + 4 * math.ulp(
            self.optimum
        ):
            return False
        champion = self.history.champions[generation]
        if self.regrets(champion[None])[0] > allowed:
            return False
        return self.exact or self.regret_of(champion).interval[1] <= allowed

    def memory(self) -> dict[str, NDArray]:
        return self.history.memory()

    def recall(self, memory: Mapping[str, NDArray]) -> None:
        self.history.recall(memory)
        if not self.exact:  # the sample that set the old record may have been another
            self.history.best = float(self.searched(memory["champions"][-1:])[0])
        self.regret = max(self.optimum - self.history.best, 0.0)

    def verdict(self) -> tuple[NDArray, dict[str, Any], list[str]]:
        """The best genome, and the variables and notes that every such result has."""
        searched, mean, median = self.history.curves()
        champion, regrets, fitness = self._true_scores(searched)
        regrets = np.maximum(regrets, 0)
        best, reached = self.optimum - regrets, np.flatnonzero(regrets <= self.tolerance - self.doubt)
        if not self.exact and self.regret_of(champion).interval[1] > self.tolerance - self.doubt:
            reached = reached[:0]
        if not self.exact:
            mean[-1], median[-1] = fitness.mean(), np.median(fitness)
        mean = mean if self.own_fitness else np.minimum(mean, best)  # a mean of equal numbers can round up
        variables = {
            "best": best[-1],
            "mean": mean[-1],
            "regret": regrets[-1],
            "tolerance": self.tolerance,
            "converged": bool(len(reached)),
            "converged_at": float(reached[0]) if len(reached) else np.nan,
            **self.counts(),
            "best_history": ("generation", best),
            "mean_history": ("generation", mean),
            "median_history": ("generation", median),
            "regret_history": ("generation", regrets),
            "fitness": ("individual", fitness),
        }
        notes = []
        if self.generations is None and not self.loop.generation:
            notes.append(
                "A founder was already close enough. Set generations to watch the population arrive."
            )
        if self.generations is None and not len(reached) and not self.own_fitness:
            notes.append(f"Stopped at the cap of {self.generation_cap:,} generations.")
        return champion, variables, notes

    def _true_scores(self, best: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        """The best genome, the best regret so far in each generation, and the last generation's fitness."""
        champions = np.array(list(self.history.champions.values()))
        if self.own_fitness:
            regrets = self.optimum - best
            regrets[-1] = self.regret_of(champions[-1]).value
            return champions[-1], regrets, self.optimum - self.regrets(self.loop.genomes)
        if self.exact:
            regrets = self.optimum - best
            regrets[best == best[-1]] = self.regrets(champions[-1:])[0]  # with all its digits
            return champions[-1], regrets, self.history.latest()
        candidates = np.vstack([champions, self.loop.genomes])
        true = self.regrets(candidates)
        regrets = np.full(len(best), np.inf)
        regrets[list(self.history.champions)] = true[: len(champions)]
        regrets[-1] = true.min()
        # The last record is tried too, since it is the brain on which a run stops.
        finalists = candidates[true.argmin()], champions[-1]
        champion = min(finalists, key=lambda genome: self.regret_of(genome).interval[1])
        regrets, regret = np.minimum.accumulate(regrets), self.regret_of(champion).value
        regrets = np.where(regrets == regrets[-1], regret, np.maximum(regrets, regret))
        return champion, regrets, self.optimum - true[len(champions) :]
