"""Verdicts on whether evolution has arrived: by the best brain ever seen, or by the whole population."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.evolution.history import History
from evobrain.evolution.method import Method
from evobrain.evolution.population import Population
from evobrain.evolution.recorders import Recorder, Series

GENERATION_CAP = 10_000
POPULATION, GENERATIONS = 1_000, 2_000  # where the population is judged
CONVERGED = 0.1  # the population's mean regret, as a share of what is at stake
STRONG, MOST_EFFORT = 0.1, 4  # with less advantage than this, the population and generations are multiplied
MOST_LETHAL = 0.25  # the share of a population up to which its mean leaves out lethal mutants


class Verdict(Recorder):
    regret = math.inf  # how far there is to go, for a progress bar


@dataclass
class Target:
    """What the best brain is measured against, on fitness that never changes."""

    optimum: float
    tolerance: float
    fitness: Callable[[NDArray], NDArray]  # of genomes; records are set by it
    regrets: Callable[[NDArray], NDArray]  # of genomes; these are reported
    regret_of: Callable[[NDArray], tuple[float, float]]  # one genome's, and the upper end of its interval
    exact: bool = True  # whether `fitness` is the true one, and not that on a discretisation or a sample
    doubt: float = 0.0  # how much higher than `optimum` the true one may be


class BestBrain(Verdict):
    """It has arrived once a brain's true regret is within the tolerance.

    If genomes are `costly`, selection goes by less than the brain's fitness.
    """

    def __init__(self, target: Target, population: Population, method: Method, costly: bool = False) -> None:
        self.target, self.population, self.method, self.costly = target, population, method, costly
        self.history = History(method.settings.population, keep_all_records=not target.exact)

    @property
    def regret(self) -> float:  # type: ignore[override]
        return max(self.target.optimum - self.history.best, 0.0)

    def record(self, generation: int) -> None:
        target, genomes, fitness = self.target, self.population.genomes, self.population.fitness
        if self.method.own_fitness:  # the user's fitness picks the brain, and the world only describes it
            self.history.record(genomes, target.fitness(genomes), leader=int(fitness.argmax()))
        elif (
            self.history.record(genomes, target.fitness(genomes) if self.costly else fitness)
            and self.method.stops_early
        ):
            best, allowed = self.history.records[generation], target.tolerance - target.doubt
            self.stops = bool(
                self.regret <= allowed + 4 * math.ulp(target.optimum)
                and target.regrets(best[None])[0] <= allowed
                and (target.exact or target.regret_of(best)[1] <= allowed)
            )

    def state(self) -> dict[str, NDArray]:
        return self.history.state()

    def restore(self, state: Mapping[str, NDArray]) -> None:
        self.history.restore(state)
        if not self.target.exact:  # the sample that set the old record may have been another
            self.history.best = float(self.target.fitness(state["champions"][-1:])[0])

    def findings(self) -> tuple[NDArray, dict[str, Any], list[str]]:
        """The best genome, and the variables and notes that every such result has."""
        target, method = self.target, self.method
        searched, mean, median = self.history.curves()
        genome, regrets, fitness = self._true_scores(searched)
        regrets, allowed = np.maximum(regrets, 0), target.tolerance - target.doubt
        best, reached = target.optimum - regrets, np.flatnonzero(regrets <= allowed)
        if not target.exact:
            reached = reached if target.regret_of(genome)[1] <= allowed else reached[:0]
            mean[-1], median[-1] = fitness.mean(), np.median(fitness)
        mean = mean if method.own_fitness else np.minimum(mean, best)  # a mean of equal numbers can round up
        variables = {
            **_histories(best, mean, median, regrets, fitness),
            "mean": mean[-1],
            "tolerance": target.tolerance,
            "converged": bool(len(reached)),
            "converged_at": float(reached[0]) if len(reached) else np.nan,
        }
        notes = []
        if self.stops and not self.population.generation:
            notes.append(
                "A founder was already close enough. Set generations to watch the population arrive."
            )
        if method.stops_early and not len(reached) and self.population.generation == method.last_generation:
            notes.append(f"Stopped at the cap of {method.last_generation:,} generations.")
        return genome, variables, notes

    def _true_scores(self, best: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        """The best genome, the least regret so far in each generation, and the last generation's fitness."""
        target, genomes = self.target, self.population.genomes
        records, regrets = np.array(list(self.history.records.values())), target.optimum - best
        if self.method.own_fitness:
            regrets[-1] = target.regret_of(records[-1])[0]
            return records[-1], regrets, target.optimum - target.regrets(genomes)
        if target.exact:
            regrets[best == best[-1]] = target.regrets(records[-1:])[0]  # with all its digits
            return records[-1], regrets, self.history.latest()
        candidates = np.vstack([records, genomes])
        true = target.regrets(candidates)
        regrets[:] = np.inf
        regrets[list(self.history.records)] = true[: len(records)]
        regrets[-1] = true.min()
        # The last record is tried too, since it is the brain on which a run stops.
        genome = min(candidates[true.argmin()], records[-1], key=lambda each: target.regret_of(each)[1])
        regrets, regret = np.minimum.accumulate(regrets), target.regret_of(genome)[0]
        regrets = np.where(regrets == regrets[-1], regret, np.maximum(regrets, regret))
        return genome, regrets, target.optimum - true[len(records) :]


def population_defaults(
    floor: float,
    at_stake: float,
    optimum: float,
    genes: int,
    sizes: tuple[float, float],
    mutations: tuple[float, float] = (0.002, 0.2),
) -> tuple[dict[str, Any], int]:
    """The settings and generations that suit a population whose offspring are its payoffs above `floor`.

    Weak selection needs more brains to outweigh drift, and more time. Each harmful mutation is paid for
    with a lost lineage, so the `mutations` in a child must be rarer than the advantage at stake.
    """
    advantage = at_stake / (optimum - floor) if optimum > floor else 0.0
    effort = int(np.clip(round(STRONG / max(advantage, 1e-9)), 1, MOST_EFFORT))
    return {
        "population": POPULATION * effort,
        "selection": "proportional",
        "baseline": floor,
        "elite": 0,
        "mutation_size": sizes,
        "mutation_rate": float(np.clip(advantage / 3, *mutations)) / genes,
    }, GENERATIONS * effort


def living(fitness: NDArray, floor: float) -> NDArray | slice:
    """All but lethal mutants, if those are few. One with a huge penalty would otherwise be the whole mean."""
    lethal = fitness < floor - 1e-9 * abs(floor)
    return ~lethal if 0 < lethal.mean() < MOST_LETHAL else slice(None)


class WholePopulation(Series, Verdict):
    """Where luck or change makes the best brain no measure, the population's mean is judged.

    `judge` gives each brain's exact fitness and the optimum, in a generation. `pooled` gives the fitness of
    some of the brains taken together, where that is not their mean.
    """

    def __init__(
        self,
        judge: Callable[[int], tuple[NDArray, float]],
        floor: float,
        method: Method,
        pooled: Callable[[NDArray | slice], float] | None = None,
    ) -> None:
        super().__init__("curves", lambda generation: self._summary(*judge(generation)))
        self.floor, self.settings, self.pooled = floor, method.settings, pooled

    @property
    def regret(self) -> float:  # type: ignore[override]
        return self.rows[-1][3] - self.rows[-1][1]

    def findings(
        self, fitness: NDArray, at_stake: float, since: int = -1, margin: float = 0.0
    ) -> dict[str, Any]:
        """The histories and the verdict, given the last generation's true fitness.

        The population is judged by its average from generation `since`, which may be wrong by `margin`.
        """
        best, mean, median, optimum = np.array(
            [*self.rows[:-1], self._summary(fitness, self.rows[-1][3])]
        ).T.copy()
        regrets, mean_regrets = np.maximum(optimum - best, 0), np.maximum(optimum - mean, 0)
        allowed = CONVERGED * at_stake + 4 * np.spacing(abs(optimum[-1]))
        converged = bool(mean_regrets[since:].mean() + margin <= allowed)
        behind, alive = np.flatnonzero(mean_regrets[:since] > allowed), living(fitness, self.floor)
        return {
            **_histories(best, mean, median, regrets, fitness),
            "mean": mean[since:].mean(),
            "mean_regret": mean_regrets[since:].mean(),
            **({} if isinstance(alive, slice) else {"lethal": 1 - alive.mean()}),
            "tolerance": CONVERGED * at_stake,
            "converged": converged,
            "converged_at": float(behind.max(initial=-1) + 1) if converged else np.nan,
            **(
                {} if "baseline" in self.settings.unused else {"baseline": float(self.settings.baseline or 0)}
            ),
            "optimum_history": ("generation", optimum),
        }

    def notes(self, payoff: str) -> list[str]:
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

    def _summary(self, fitness: NDArray, optimum: float) -> tuple[float, ...]:
        ordered, size, alive = np.sort(fitness), len(fitness), living(fitness, self.floor)
        # A mean of equal numbers can round up.
        mean = self.pooled(alive) if self.pooled else min(fitness[alive].mean(), ordered[-1])
        return ordered[-1], mean, (ordered[size // 2] + ordered[(size - 1) // 2]) / 2, optimum


def _histories(
    best: NDArray, mean: NDArray, median: NDArray, regrets: NDArray, fitness: NDArray
) -> dict[str, Any]:
    return {
        "best": best[-1],
        "regret": regrets[-1],
        "best_history": ("generation", best),
        "mean_history": ("generation", mean),
        "median_history": ("generation", median),
        "regret_history": ("generation", regrets),
        "fitness": ("individual", fitness),
    }
