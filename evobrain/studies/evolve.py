"""Evolve a population of brains, and measure how close it came to the optimum."""

import math
from collections.abc import Callable
from dataclasses import asdict, fields
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.bases.fitting import fit_basis
from evobrain.encounters.bases.lookups import Lookup
from evobrain.encounters.brains import Brain
from evobrain.encounters.cells import Cells
from evobrain.encounters.genetics import Genetics
from evobrain.encounters.scoring import Scorer
from evobrain.errors import require_whole, unknown
from evobrain.evolution.history import History
from evobrain.evolution.loop import generations as loop
from evobrain.evolution.settings import Settings
from evobrain.evolution.stock import Toolbox, own_entries
from evobrain.files.models import ModelLike, load
from evobrain.machine import serial_blas
from evobrain.randomness import resolve_seed
from evobrain.studies import datasets
from evobrain.studies.score import holdout_figures, regret_figures

GENERATION_CAP = 10_000

Progress = Callable[[int, float], None]


def evolve(
    model: ModelLike,
    basis: Any = None,
    *,
    generations: int | None = None,
    seed: int | None = None,
    toolbox: Toolbox | None = None,
    progress: Progress | None = None,
    **settings: Any,
) -> xr.Dataset:
    """Evolve brains in a world, and report the best one's exact regret.

    basis        a name, an array (data, functions), a function of the sense data, or {action: any of those}
    generations  exactly this many; by default, until the best brain converges or 10,000 have passed
    seed         drawn and reported if omitted
    toolbox      a DEAP Toolbox whose select, mate, mutate or evaluate replace the defaults
    progress     called with (generation, best regret so far) in each generation
    settings     population, algorithm, selection, tournament_size, truncation, elite, crossover,
                 mutation_size, mutation_rate
    """
    return Evolution(model, basis, generations, seed, toolbox, settings).run(progress)


class Evolution:
    """A run that is checked and ready, so that its `request` can be known before the work is done."""

    def __init__(
        self,
        model: ModelLike,
        basis: Any,
        generations: int | None,
        seed: int | None,
        toolbox: Toolbox | None,
        settings: dict[str, Any],
    ) -> None:
        known = [field.name for field in fields(Settings)]
        for name in settings.keys() - known:
            raise unknown("setting", name, known)
        if generations is not None:
            require_whole("generations", generations, 0, limits.GENERATIONS)
        self.model, self.settings, self.seed, self.toolbox = (
            load(model),
            Settings(**settings),
            resolve_seed(seed),
            toolbox,
        )
        self.stops_early, self.last_generation = (
            generations is None,
            GENERATION_CAP if generations is None else generations,
        )
        self.basis = fit_basis(self.model, basis)
        self.genetics, self.scorer = (
            Genetics(self.model, self.basis),
            Scorer(self.model, self.model.channels, self.basis),
        )
        self.settings = self.settings.suited_to(self.genetics.sparse)
        # On intervals and samples the search sees a stand-in, unless the brain can tell no finer data apart.
        self.search_is_exact = type(self.model.cells) is Cells or all(
            isinstance(part, Lookup) for part in self.basis.parts
        )
        used = {
            name: value for name, value in asdict(self.settings).items() if name not in self.settings.unused
        }
        operators = {name: _signature(operator) for name, operator in own_entries(toolbox).items()}
        used |= {"basis": self.basis.name, "generations": generations, "operators": operators}
        self.request = datasets.request("evolve", self.model, settings=used, seed=self.seed)

    def run(self, progress: Progress | None = None) -> xr.Dataset:
        with serial_blas():
            return self._report(*self._search(progress))

    def _search(self, progress: Progress | None) -> tuple[History, NDArray, NDArray]:
        optimum, tolerance = self.scorer.solution.optimum, self.scorer.solution.tolerance
        nearly = optimum - tolerance - 4 * math.ulp(optimum) if self.stops_early else math.inf
        history = History(self.settings.population, keep_all_champions=not self.search_is_exact)
        own_fitness = "evaluate" in own_entries(self.toolbox)
        run = loop(self.genetics.fitness, self.genetics.genes, self.settings, self.seed, self.toolbox)
        for generation, (genomes, fitness) in enumerate(run):
            if own_fitness:  # selection may go by anything, but what is reported is the world's fitness
                fitness = self.genetics.fitness(genomes)
            improved = history.record(genomes, fitness)
            if progress:
                progress(generation, optimum - history.best)
            if generation == self.last_generation:
                break
            if (
                improved
                and history.best >= nearly
                and self._regrets(history.champions[generation][None])[0] <= tolerance
            ):
                break
        return history, genomes, fitness

    def _regrets(self, genomes: NDArray) -> NDArray:
        return self.scorer.regrets(self.genetics.weights(genomes))

    def _report(self, history: History, genomes: NDArray, fitness: NDArray) -> xr.Dataset:
        model, optimum = self.model, self.scorer.solution.optimum
        best, mean, median = history.curves()
        champions, regrets = np.array(list(history.champions.values())), optimum - best
        if self.search_is_exact:
            genome, regret = champions[-1], self._regrets(champions[-1:])[0]
            regrets[best == best[-1]] = regret
        else:
            candidates = np.vstack([champions, genomes])
            true = self._regrets(candidates)
            genome, regret, fitness = candidates[true.argmin()], true.min(), optimum - true[len(champions) :]
            regrets = np.full(len(best), np.inf)
            regrets[list(history.champions)] = true[: len(champions)]
            regrets[-1] = regret
            regrets = np.minimum.accumulate(regrets)
            mean[-1], median[-1] = fitness.mean(), np.median(fitness)
        best = optimum - regrets
        mean = (
            np.minimum(mean, best) if self.search_is_exact else mean
        )  # a mean of equal numbers can round up

        brain = Brain(model.channels, self.basis, self.genetics.weights(genome[None])[0])
        verdict = regret_figures(self.scorer, brain, float(regret))
        reached = np.flatnonzero(regrets <= verdict["tolerance"])
        variables = {
            "best": best[-1],
            "mean": min(mean[-1], best[-1]),
            **verdict,
            "converged_at": float(reached[0]) if len(reached) else np.nan,
            "generations": len(best) - 1,
            "seed": self.seed if self.seed < 2**63 else str(self.seed),
            **holdout_figures(model, brain, "holdout_best"),
            "best_history": ("generation", best),
            "mean_history": ("generation", mean),
            "median_history": ("generation", median),
            "regret_history": ("generation", regrets),
            "choice": ("datum", self.scorer.choice(brain.weights)),
            "founder_choice": ("datum", self.scorer.choice(self.genetics.weights(champions[:1])[0])),
            "population": (("individual", "action", "function"), self.genetics.weights(genomes)),
            "fitness": ("individual", fitness),
        }
        capped = self.stops_early and not verdict["converged"]
        notes = [
            f"Stopped at the cap of {GENERATION_CAP:,} generations. Either evolution needs longer or the basis cannot express the optimum; the posterior basis always can."
        ] * capped
        return datasets.result(model, brain, self.request, variables, notes, generation=np.arange(len(best)))


def _signature(operator: Any) -> str:
    if not isinstance(operator, partial):
        return getattr(operator, "__qualname__", type(operator).__name__)
    shown = [
        *map(_shown, operator.args),
        *(f"{name}={_shown(value)}" for name, value in operator.keywords.items()),
    ]
    return f"{_signature(operator.func)}({', '.join(shown)})"


def _shown(value: Any) -> str:
    return _signature(value) if callable(value) else repr(value)
