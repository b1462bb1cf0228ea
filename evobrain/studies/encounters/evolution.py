"""Evolution in an encounter, on exact fitness."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain.encounters.bases.fitting import fit_basis
from evobrain.encounters.brains import Brain
from evobrain.encounters.genetics import Genetics
from evobrain.encounters.model import Encounter
from evobrain.encounters.results import encounter_result
from evobrain.encounters.scoring import Regret, Scorer
from evobrain.encounters.studies.score import holdout_figures, regret_figures
from evobrain.errors import require_switch
from evobrain.evolution.settings import mutation_sizes
from evobrain.foundations.compilation import serial_blas
from evobrain.foundations.randomness import resolve_seed
from evobrain.landscapes.breakout import Breakout
from evobrain.landscapes.regret_split import split_note, split_regret
from evobrain.results import datasets
from evobrain.studies.champions import ChampionRun
from evobrain.studies.encounters.confinement import Confinement
from evobrain.studies.encounters.trails import Trail


class EncounterRun(ChampionRun):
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
        defaults = {"mutation_size": mutation_sizes(self.genetics.sparse)}
        self.optimum, self.tolerance = self.scorer.solution.optimum, self.scorer.solution.tolerance
        super().__init__(self.genetics.genes, defaults, self.genetics.exact, seed=seed, **options)
        self.selects_otherwise |= bool(self.breakout and self.breakout.cost)
        confinement.prepare(self.loop, self.settings.algorithm, bool(self.own_operators))
        self.trail = Trail(self.genetics, trace, self.last_generation) if trace or self.breakout else None
        self.split, switches = split, {"split": split, "trace": trace}
        for name, value in switches.items():
            require_switch(name, value)
        asked = confinement.settings | {name: True for name, value in switches.items() if value}
        self.request = datasets.request("evolve", model, **self.details(**asked))

    def searched(self, genomes: NDArray) -> NDArray:
        return self.genetics.fitness(genomes)

    def regrets(self, genomes: NDArray) -> NDArray:
        return self.scorer.regrets(self.genetics.weights(genomes))

    def regret_of(self, genome: NDArray) -> Regret:
        return self.scorer.regret(self.genetics.weights(genome[None])[0])

    def fitness(self, genomes: NDArray, generation: int, stream: int) -> NDArray:
        if self.breakout and self.breakout.cost:
            return self.searched(genomes) - self.breakout.cost * self.breakout.carried(genomes).sum(axis=1)
        return self.genetics.fitness(genomes)

    def observe(self, generation: int, genomes: NDArray, fitness: NDArray) -> bool:
        if self.trail:
            self.trail.record(genomes)
        return super().observe(generation, genomes, fitness)

    def memory(self) -> dict[str, NDArray]:
        return super().memory() | (self.trail.memory() if self.trail else {})

    def recall(self, memory: Mapping[str, NDArray]) -> None:
        super().recall(memory)
        if self.trail:
            self.trail.recall(memory)

    def report(self) -> xr.Dataset:
        (champion, variables, notes), genomes = self.verdict(), self.loop.genomes
        brain = Brain(self.model.channels, self.basis, self.genetics.weights(champion[None])[0])
        founder = self.genetics.weights(self.history.champions[0][None])[0]
        regret, generations = float(variables["regret"]), np.arange(self.loop.generation + 1)
        evaluations = self.settings.population * len(generations)
        split = split_regret(self.genetics, self.scorer, regret, evaluations, self.split, self.seed)
        variables |= {
            **regret_figures(self.scorer, Regret(regret, self.regret_of(champion).error)),
            **split,
            **holdout_figures(self.model, brain, "holdout_best"),
            "choice": ("datum", self.scorer.choice(brain.weights)),
            "founder_choice": ("datum", self.scorer.choice(founder)),
            "population": (("individual", "action", "function"), self.genetics.weights(genomes)),
            **(self.trail.variables(genomes) if self.trail else {}),
        }
        if not variables["converged"] and not self.own_fitness and split["basis_regret"] != 0:
            notes.append(split_note(split, confined=not (self.genetics.whole or self.breakout)))
        return encounter_result(self.model, brain, self.request, variables, notes, generation=generations)
