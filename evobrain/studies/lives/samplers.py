"""Evolution in a world that a Python function draws, whose optimum is therefore unknown."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain.encounters.bases.beliefs import Posterior
from evobrain.encounters.bases.fitting import fit_basis
from evobrain.encounters.bases.lookups import Lookup
from evobrain.encounters.bases.structures import Structure
from evobrain.encounters.brain_files import brain_text
from evobrain.encounters.brains import Brain
from evobrain.encounters.genetics import Genetics
from evobrain.encounters.lives.offspring import lowest_life
from evobrain.encounters.lives.samplers import BATCH, Draw, Sampler
from evobrain.encounters.lotteries import Lotteries
from evobrain.encounters.stakes import viable_actions
from evobrain.errors import InputError
from evobrain.evolution.deap_adapters import signature
from evobrain.evolution.operators import at_least
from evobrain.results import datasets
from evobrain.studies.lives.populations import PopulationRun, checked_encounters, distinct, share

SCORING_BATCHES = 16
NEED_AN_OPTIMUM = (
    "regret",
    "mean_regret",
    "tolerance",
    "converged",
    "converged_at",
    "regret_history",
    "optimum_history",
)


class SamplerRun(PopulationRun):
    """Histories come from one fixed batch of encounters, and the final figures from a larger, separate sample."""

    def __init__(self, function: Draw, basis: Any, *, encounters: int | None = None, **options: Any) -> None:
        if encounters is None:
            raise InputError("encounters: a world given as a sampler needs the number in each life")
        self.encounters = checked_encounters(encounters) or 0
        self.sampler = Sampler.of(function, np.random.default_rng(0))
        data, values = self.sampler.draw(np.random.default_rng(0), BATCH)
        self.outline = outline = self.sampler.outline(signature(function), data)
        self.basis = fit_basis(outline, "linear" if basis is None else basis)
        if any(isinstance(part, Lookup | Posterior | Structure) for part in self.basis.parts):
            raise InputError(
                "basis: a sampler lists no data or states; use a formula such as linear, or a function"
            )
        self.genetics = Genetics(outline, self.basis)
        self._guide = self.basis.terms(data).totaller(values / BATCH)

        values = np.vstack([values for _, values in self._scoring_sample()])
        self.blind, self.ceiling = float(values.mean(axis=0).max()), float(values.max(axis=1).mean())
        even = np.full(len(values), 1 / len(values))
        viable = values[:, viable_actions(even, values[..., None], values[..., None])]
        self.floor = lowest_life(even, Lotteries.certain(viable.min(axis=1, keepdims=True)), self.encounters)
        self.clipped = 0
        advantage = share(self.ceiling - self.blind, self.ceiling - self.floor)
        super().__init__(self.genetics, self.floor, advantage, **options)
        details = self.details(basis=self.basis.spec, encounters=self.encounters)
        self.request = datasets.request("evolve", outline, **details)

    def fitness(self, genomes: NDArray, generation: int, stream: int) -> NDArray:
        weights = self.genetics.weights(genomes)
        earned = self.sampler.lived(self.basis, weights, self.encounters, np.random.default_rng(stream))
        if (
            self.settings.baseline is None
            or "baseline" in self.settings.unused
            or self.settings.baseline > self.floor
        ):
            return earned
        self.clipped += int((earned < self.settings.baseline - 1e-9 * (self.ceiling - self.floor)).sum())
        return at_least(self.settings.baseline, earned)

    def judge(self, genomes: NDArray, generation: int) -> tuple[NDArray, float]:
        kinds, kind = distinct(genomes)
        return self._guide(self.genetics.weights(kinds))[kind], self.ceiling

    def memory(self) -> dict[str, NDArray]:
        return super().memory() | {"clipped": np.array(self.clipped)}

    def recall(self, memory: Mapping[str, NDArray]) -> None:
        super().recall(memory)
        self.clipped = int(memory["clipped"])

    def report(self) -> xr.Dataset:
        kinds, kind = distinct(self.loop.genomes)
        weights = self.genetics.weights(kinds)
        batches = np.array(
            [
                self.basis.terms(data).totaller(values / BATCH)(weights)
                for data, values in self._scoring_sample()
            ]
        )[:, kind]
        fitness = batches.mean(axis=0)
        figures = self.figures(fitness, 0.0)
        variables = {
            **{name: value for name, value in figures.items() if name not in NEED_AN_OPTIMUM},
            "best_error": batches[:, fitness.argmax()].std(ddof=1) / np.sqrt(SCORING_BATCHES),
            "mean_error": batches.mean(axis=1).std(ddof=1) / np.sqrt(SCORING_BATCHES),
            "blind": self.blind,
            "perfect_information": self.ceiling,
            "encounters": self.encounters,
            "weights": (("action", "function"), weights[kind[fitness.argmax()]]),
            "population": (("individual", "action", "function"), weights[kind]),
        }
        notes = [
            f"A sampler's optimum is unknown. Values are means over {SCORING_BATCHES * BATCH:,} encounters that played no part in selection.",
            *self.selection_notes("a life's mean payoff"),
        ]
        if self.clipped:
            notes.append(
                f"{self.clipped:,} lives fell below the baseline and counted as no worse than it, which forgives disasters. Set a lower one."
            )
        coordinates = {
            "generation": np.arange(self.loop.generation + 1),
            "action": self.sampler.actions,
            "function": self.basis.labels(),
        }
        attributes = datasets.attributes(self.outline, self.request, notes)
        attributes |= {
            "basis": self.basis.name,
            "brain": brain_text(Brain(self.sampler.channels, self.basis, weights[0]), with_weights=False),
        }
        return datasets.dataset(variables, coordinates, attributes)

    def _scoring_sample(self) -> Any:
        return (self.sampler.draw(np.random.default_rng(1 + i), BATCH) for i in range(SCORING_BATCHES))
