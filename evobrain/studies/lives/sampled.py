"""Evolution in lives of so many encounters, or in a world that follows a schedule, or both."""

from functools import lru_cache
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain.encounters.bases.fitting import fit_basis
from evobrain.encounters.brain_files import brain_text
from evobrain.encounters.brains import Brain
from evobrain.encounters.evolving.schedules import Schedule
from evobrain.encounters.genetics import Genetics
from evobrain.encounters.lives.habitats import Habitat
from evobrain.encounters.lives.offspring import lowest_life
from evobrain.encounters.model import Encounter
from evobrain.encounters.results import encounter_result
from evobrain.encounters.scoring import Scorer
from evobrain.encounters.studies.score import holdout_figures, regret_figures
from evobrain.evolution.operators import at_least
from evobrain.results import datasets
from evobrain.studies.lives.populations import (
    GENERATIONS,
    PopulationRun,
    checked_encounters,
    distinct,
    share,
    stake,
)

WORLDS_KEPT = 16  # so that a schedule that cycles builds each once


class SampledRun(PopulationRun):
    """The basis is fitted to the founders' world. The report is of the last generation's."""

    def __init__(
        self,
        model: Encounter,
        basis: Any,
        *,
        encounters: int | None = None,
        schedule: Any = None,
        generations: int | None = None,
        **options: Any,
    ) -> None:
        self.encounters = checked_encounters(encounters)
        self.schedule = Schedule.of(model, {} if schedule is None else schedule, generations, GENERATIONS)
        self.home = self.schedule.world(self.schedule.at(0))
        self.basis = fit_basis(self.home, basis)
        self.genetics = Genetics(self.home, self.basis)
        self._habitat = lru_cache(WORLDS_KEPT)(self._make_habitat)

        worlds = map(self.schedule.world, dict.fromkeys(self.schedule.eras))
        self.floor = min(lowest_life(world.prior, world.outcomes, self.encounters) for world in worlds)
        solution = self.home.reference[1]
        advantage = share(stake(solution), solution.optimum - self.floor)
        generations = self.schedule.generations if self.schedule.steps else generations
        super().__init__(self.genetics, self.floor, advantage, generations=generations, **options)
        asked = {"encounters": self.encounters, "schedule": self.schedule.steps}
        asked = {name: value for name, value in asked.items() if value}
        self.request = datasets.request("evolve", model, **self.details(basis=self.basis.spec, **asked))

    def fitness(self, genomes: NDArray, generation: int, stream: int) -> NDArray:
        habitat, weights = self._habitat(self.schedule.at(generation)), self.genetics.weights(genomes)
        earned = (
            habitat.lived(weights, self.encounters, stream) if self.encounters else habitat.exact(weights)
        )
        return at_least(self.floor, earned)

    def judge(self, genomes: NDArray, generation: int) -> tuple[NDArray, float]:
        habitat = self._habitat(self.schedule.at(generation))
        kinds, kind = distinct(genomes, 0.02 * habitat.terms.values.size)
        at_home = habitat.world is self.home  # where genes need not be turned into weights
        exact = self.genetics.fitness(kinds) if at_home else habitat.exact(self.genetics.weights(kinds))
        return exact[kind], habitat.optimum

    def report(self) -> xr.Dataset:
        world = self._habitat(self.schedule.at(self.loop.generation)).world
        scorer = Scorer(world, self.home.channels, self.basis)
        genomes, kind = distinct(self.loop.genomes)
        weights = self.genetics.weights(genomes)
        regrets = scorer.regrets(weights)
        brain = Brain(self.home.channels, self.basis, weights[regrets.argmin()])
        error = scorer.mean_error(weights, np.bincount(kind) / len(kind))
        regret = scorer.regret(brain.weights)
        figures = self.figures(scorer.solution.optimum - regrets[kind], stake(scorer.solution), error=error)
        figures |= {"regret": regret.value, "best": scorer.solution.optimum - regret.value}
        figures["regret_history"][1][-1], figures["best_history"][1][-1] = figures["regret"], figures["best"]
        variables = {
            **regret_figures(scorer, regret),
            **figures,
            **({"encounters": self.encounters} if self.encounters else {}),
            **holdout_figures(world, brain, "holdout_best"),
            "choice": ("datum", scorer.choice(brain.weights)),
            "strategy": (("datum", "action"), self._strategy(scorer, weights, np.bincount(kind))),
            "population": (("individual", "action", "function"), weights[kind]),
        }
        notes = self._notes(world, scorer.share(brain.unseen), figures)
        generations = np.arange(self.loop.generation + 1)
        if not self.schedule.steps:
            return encounter_result(world, brain, self.request, variables, notes, generation=generations)

        # The brain's functions are those of the founders' world, whose data may be others.
        values = np.array([self.schedule.at(generation) for generation in generations.tolist()])
        variables |= {
            "schedule": (("generation", "parameter"), values),
            "weights": (("action", "function"), brain.weights),
        }
        labels = {"parameter": list(self.schedule.steps), "function": brain.functions}
        run = encounter_result(world, None, self.request, variables, notes, generation=generations, **labels)
        return run.assign_attrs(basis=self.basis.name, brain=brain_text(brain, with_weights=False))

    def _make_habitat(self, values: tuple[float, ...]) -> Habitat:
        world = self.home if values == self.schedule.at(0) else self.schedule.world(values)
        return Habitat(world, self.home.channels, self.basis)

    def _strategy(self, scorer: Scorer, weights: NDArray, copies: NDArray) -> NDArray:
        """The share of the population that takes each action on each datum."""
        terms = self._habitat(self.schedule.at(self.loop.generation)).terms
        taking, data = np.zeros(scorer.world.solution.G.shape), np.arange(len(terms.values))
        for brain, count in zip(weights, copies, strict=True):
            taking[data, terms.choices(brain[None])] += count
        return taking / copies.sum()

    def _notes(self, world: Encounter, unseen: float, figures: dict[str, Any]) -> list[str]:
        notes = self.selection_notes("a life's mean payoff" if self.encounters else "exact fitness")
        if self.schedule.steps:
            notes.append(
                "The values are those of the last generation's world; optimum_history follows the schedule."
            )
        if unseen:
            notes.append(
                f"In {100 * unseen:.3g}% of the last generation's encounters the brains meet sense data that the founders' world lacked, and have no weights for them."
            )
        if "baseline" in figures and not figures["converged"]:
            solution = world.reference[1]
            advantage = share(stake(solution), solution.optimum - figures["baseline"])
            notes.append(
                f"All that is at stake is worth {100 * advantage:.2g}% of an optimal brain's offspring. Weak selection needs a larger population, more generations or longer lives."
            )
        return notes
