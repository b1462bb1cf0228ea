"""Evolution on exact, fixed fitness, judged by the best brain."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain.encounters.bases.fitting import fit_basis
from evobrain.encounters.brains import Brain
from evobrain.encounters.genetics import Genetics
from evobrain.encounters.model import Encounter
from evobrain.encounters.scoring import Scorer
from evobrain.errors import InputError
from evobrain.evolution.history import History
from evobrain.evolution.settings import LEAPS
from evobrain.landscapes.breakout import Breakout
from evobrain.machine import serial_blas
from evobrain.randomness import resolve_seed
from evobrain.studies import datasets
from evobrain.studies.confinement import Confinement
from evobrain.studies.runs import Run
from evobrain.studies.score import holdout_figures, regret_figures
from evobrain.studies.splitting import split_note, split_regret
from evobrain.studies.trails import Trail

GENERATION_CAP = 10_000


class Climb(Run):
    def __init__(
        self,
        model: Encounter,
        basis: Any,
        *,
        founders: Any = None,
        subspace: int | None = None,
        new_genes: Any = None,
        gene_rate: float | None = None,
        gene_cost: float | None = None,
        split: bool = False,
        trace: bool = False,
        seed: int | None = None,
        **options: Any,
    ) -> None:
        seed, whole = resolve_seed(seed), Genetics(model, fit_basis(model, basis))
        with serial_blas():
            confinement = Confinement(whole, seed, founders, subspace, new_genes, gene_rate, gene_cost)
        self.model, self.genetics, self.basis = model, confinement.genetics, confinement.genetics.basis
        self.breakout = self.genetics if isinstance(self.genetics, Breakout) else None
        self.scorer = Scorer(model, model.channels, self.basis)
        defaults = {"mutation_size": LEAPS} if self.genetics.sparse else {}
        super().__init__(self.genetics.genes, defaults, GENERATION_CAP, seed=seed, **options)
        confinement.prepare(self.loop, self.settings.algorithm, bool(self.own_operators))
        self.history = History(self.settings.population, keep_all_champions=not self.genetics.exact)
        self.trail = Trail(self.genetics, trace, self.last_generation) if trace or self.breakout else None
        self.split, switches = split, {"split": split, "trace": trace}
        for name in (name for name, value in switches.items() if value not in (None, False, True)):
            raise InputError(f"{name}: expected True or False, got {switches[name]!r}")
        asked = confinement.settings | {name: True for name, value in switches.items() if value}
        self.request = datasets.request("evolve", model, **self.details(**asked))

    def fitness(self, genomes: NDArray, generation: int, stream: int) -> NDArray:
        if self.breakout and self.breakout.cost:
            return self.breakout.fitness(genomes) - self.breakout.cost * self.breakout.carried(genomes).sum(
                axis=1
            )
        return self.genetics.fitness(genomes)

    def observe(self, generation: int, genomes: NDArray, fitness: NDArray) -> bool:
        # Selection may go by anything, but not the report.
        if "evaluate" in self.own_operators or (self.breakout and self.breakout.cost):
            fitness = self.genetics.fitness(genomes)
        if self.trail:
            self.trail.record(genomes)
        if not self.history.record(genomes, fitness):
            return False
        optimum, tolerance = self.scorer.solution.optimum, self.scorer.solution.tolerance
        self.regret = optimum - self.history.best
        if self.generations is not None or self.regret > tolerance + 4 * math.ulp(optimum):
            return False
        return bool(self._regrets(self.history.champions[generation][None])[0] <= tolerance)

    def memory(self) -> dict[str, NDArray]:
        return self.history.memory() | (self.trail.memory() if self.trail else {})

    def recall(self, memory: Mapping[str, NDArray]) -> None:
        self.history.recall(memory)
        if self.trail:
            self.trail.recall(memory)
        self.regret = self.scorer.solution.optimum - self.history.best

    def report(self) -> xr.Dataset:
        optimum, genomes = self.scorer.solution.optimum, self.loop.genomes
        searched, mean, median = self.history.curves()
        champion, regrets, fitness = self._true_scores(searched)
        best = optimum - regrets
        mean[-1], median[-1] = fitness.mean(), np.median(fitness)
        brain = Brain(self.model.channels, self.basis, self.genetics.weights(champion[None])[0])
        founder = self.genetics.weights(self.history.champions[0][None])[0]
        verdict = regret_figures(self.scorer, brain, float(regrets[-1]))
        reached = np.flatnonzero(regrets <= verdict["tolerance"])
        mean = np.minimum(mean, best)  # a mean of equal numbers can round up
        evaluations = self.settings.population * len(best)
        split = split_regret(
            self.genetics, self.scorer, verdict["regret"], evaluations, self.split, self.seed
        )
        variables = {
            "best": best[-1],
            "mean": mean[-1],
            **verdict,
            **split,
            "converged_at": float(reached[0]) if len(reached) else np.nan,
            **self.counts(),
            **holdout_figures(self.model, brain, "holdout_best"),
            "best_history": ("generation", best),
            "mean_history": ("generation", mean),
            "median_history": ("generation", median),
            "regret_history": ("generation", regrets),
            "choice": ("datum", self.scorer.choice(brain.weights)),
            "founder_choice": ("datum", self.scorer.choice(founder)),
            "population": (("individual", "action", "function"), self.genetics.weights(genomes)),
            "fitness": ("individual", fitness),
            **(self.trail.variables(genomes) if self.trail else {}),
        }
        notes = []
        if self.generations is None and not self.loop.generation:
            notes.append(
                "A founder was already close enough. Set generations to watch the population arrive."
            )
        if self.generations is None and not verdict["converged"]:
            notes.append(f"Stopped at the cap of {GENERATION_CAP:,} generations.")
        if not verdict["converged"] and split["basis_regret"] != 0:
            notes.append(split_note(split, confined=not (self.genetics.whole or self.breakout)))
        return datasets.result(
            self.model, brain, self.request, variables, notes, generation=np.arange(len(best))
        )

    def _true_scores(self, best: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        """The best genome, the best regret so far in each generation, and the last generation's fitness."""
        optimum, champions = self.scorer.solution.optimum, np.array(list(self.history.champions.values()))
        if self.genetics.exact:
            regrets = optimum - best
            regrets[best == best[-1]] = self._regrets(champions[-1:])[0]  # with all its digits
            return champions[-1], regrets, self.history.latest()
        candidates = np.vstack([champions, self.loop.genomes])
        true = self._regrets(candidates)
        regrets = np.full(len(best), np.inf)
        regrets[list(self.history.champions)] = true[: len(champions)]
        regrets[-1] = true.min()
        return candidates[true.argmin()], np.minimum.accumulate(regrets), optimum - true[len(champions) :]

    def _regrets(self, genomes: NDArray) -> NDArray:
        return self.scorer.regrets(self.genetics.weights(genomes))
