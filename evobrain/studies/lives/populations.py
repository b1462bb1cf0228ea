"""What evolution shares wherever luck or change makes the population, and no champion, the measure."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.genetics import Genetics
from evobrain.encounters.optimum import Solution
from evobrain.encounters.sampling import STUDENT
from evobrain.errors import require_whole
from evobrain.studies.runs import Run

POPULATION, GENERATIONS = 1_000, 2_000
CONVERGED = 0.1  # the population's mean regret, as a share of what is at stake
STRONG, MOST_EFFORT = 0.1, 4  # with less advantage than this, both of those are multiplied
MOST_LETHAL = 0.25  # the share of a population up to which its mean leaves them out
NANOSECONDS_TO_SORT = 150  # for each genome


def stake(solution: Solution) -> float:
    """optimum - blind or, where senses are worth nothing, the cost of the next best single action."""
    if solution.senses_matter:
        return solution.gap
    regrets = solution.loss.sum(axis=0)
    return float(min(regrets[regrets > 2 * solution.gap], default=0.0))


def share(part: float, whole: float) -> float:
    return part / whole if whole > 0 else 0.0


def distinct(genomes: NDArray, nanoseconds: float = np.inf) -> tuple[NDArray, NDArray]:
    """The different genomes, and which of them each individual has. Rare mutation leaves many copies.

    They are not sought if scoring one takes so few nanoseconds that it would not pay.
    """
    if nanoseconds < NANOSECONDS_TO_SORT:
        return genomes, np.arange(len(genomes))
    rows = np.ascontiguousarray(genomes).view(f"V{genomes[0].nbytes}")[:, 0]
    _, first, kind = np.unique(rows, return_index=True, return_inverse=True)
    return genomes[first], kind


def checked_encounters(encounters: int | None) -> int | None:
    if encounters is None:
        return None
    require_whole("encounters", encounters, 1, limits.ENCOUNTERS)
    return int(encounters)


class PopulationRun(Run):
    """Selection goes by `fitness`, which may hold luck. Every figure reported comes from `judge`."""

    steps, leaps = (0.02, 1.0), (0.5, 10.0)  # mutation sizes, as in evolution.settings
    mutations = 0.002, 0.2  # the fewest and most in a child, on average

    def __init__(self, genetics: Genetics, floor: float, advantage: float, /, **options: Any) -> None:
        """What is at stake is worth the share `advantage` of an optimal brain's offspring above the floor.

        Weak selection needs more brains to outweigh drift, and more time. Each harmful mutation is paid
        for with a lost lineage, so they must be rarer than the advantage.
        """
        self.floor = floor
        effort = int(np.clip(round(STRONG / max(advantage, 1e-9)), 1, MOST_EFFORT))
        defaults = {
            "population": POPULATION * effort,
            "selection": "proportional",
            "baseline": floor,
            "elite": 0,
            "mutation_size": self.leaps if genetics.sparse else self.steps,
            "mutation_rate": float(np.clip(advantage / 3, *self.mutations)) / genetics.genes,
        }
        super().__init__(genetics.genes, defaults, GENERATIONS * effort, **options)
        self._curves: list[tuple[float, ...]] = []

    @abstractmethod
    def judge(self, genomes: NDArray, generation: int) -> tuple[NDArray, float]:
        """Each brain's exact fitness, and the optimum."""

    def pooled(self, genomes: NDArray, exact: NDArray) -> float:
        """The fitness of the population as a whole."""
        return min(exact[self.living(exact)].mean(), exact.max())  # a mean of equal numbers can round up

    def living(self, exact: NDArray) -> NDArray | slice:
        """All but lethal mutants, if those are few. One with a huge penalty would otherwise be the whole mean."""
        lethal = exact < self.floor - 1e-9 * abs(self.floor)
        return ~lethal if 0 < lethal.mean() < MOST_LETHAL else slice(None)

    def observe(self, generation: int, genomes: NDArray, fitness: NDArray) -> bool:
        exact, optimum = self.judge(genomes, generation)
        self._curves.append((*self._summary(genomes, exact), optimum))
        self.regret = optimum - self._curves[-1][1]
        return False

    def memory(self) -> dict[str, NDArray]:
        return {"curves": np.array(self._curves)}

    def recall(self, memory: Mapping[str, NDArray]) -> None:
        self._curves = list(map(tuple, memory["curves"].tolist()))
        self.regret = self._curves[-1][3] - self._curves[-1][1]

    def figures(
        self, fitness: NDArray, at_stake: float, since: int = -1, error: float = 0.0
    ) -> dict[str, Any]:
        """The histories and the verdict, given the last generation's true fitness.

        The population is judged by its average from generation `since`, by default the last.
        In a sampled world that average has a standard `error`.
        """
        best, mean, median, optimum = np.array(self._curves).T.copy()
        best[-1], mean[-1], median[-1] = self._summary(self.loop.genomes, fitness)
        regrets, mean_regrets = np.maximum(optimum - best, 0), np.maximum(optimum - mean, 0)
        tolerance = CONVERGED * at_stake
        allowed = tolerance + 4 * np.spacing(abs(optimum[-1]))
        converged = bool(mean_regrets[since:].mean() + STUDENT * error <= allowed)
        behind = np.flatnonzero(mean_regrets[:since] > allowed)
        return {
            "best": best[-1],
            "mean": mean[since:].mean(),
            "regret": regrets[-1],
            "mean_regret": mean_regrets[since:].mean(),
            **({"mean_regret_error": error} if error else {}),
            **({} if isinstance(alive := self.living(fitness), slice) else {"lethal": 1 - alive.mean()}),
            "tolerance": tolerance,
            "converged": converged,
            "converged_at": float(behind.max(initial=-1) + 1) if converged else np.nan,
            **(
                {} if "baseline" in self.settings.unused else {"baseline": float(self.settings.baseline or 0)}
            ),
            **self.counts(),
            "best_history": ("generation", best),
            "mean_history": ("generation", mean),
            "median_history": ("generation", median),
            "regret_history": ("generation", regrets),
            "optimum_history": ("generation", optimum),
            "fitness": ("individual", fitness),
        }

    def selection_notes(self, payoff: str) -> list[str]:
        """The map from payoff to offspring, or a warning that there is none."""
        settings = self.settings
        if "select" in settings.replaced:
            return []
        if settings.by_rank:
            method = (
                "The cma algorithm"
                if settings.algorithm == "cma"
                else f"{settings.selection.capitalize()} selection"
            )
            return [
                f"{method} goes by rank. Under luck or change that does not maximise expected value, and can give the wrong biology."
            ]
        notes = [
            f"Expected offspring are in proportion to {payoff} minus the baseline, {settings.baseline:.6g}."
        ]
        if settings.elite:
            notes.append("The elite are picked by what they earned in one generation, so luck is rewarded.")
        return notes

    def _summary(self, genomes: NDArray, exact: NDArray) -> tuple[float, float, float]:
        ordered, size = np.sort(exact), len(exact)
        median = (ordered[size // 2] + ordered[(size - 1) // 2]) / 2
        return float(ordered[-1]), float(self.pooled(genomes, exact)), float(median)
