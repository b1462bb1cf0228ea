"""Brains over features of their history: their evolution, and their landscape."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain.evolution.history import History
from evobrain.evolution.settings import LEAPS
from evobrain.files.models import ModelLike, load_lifetime
from evobrain.landscapes.verdicts import SINGLE, TRAPPED, UNKNOWN
from evobrain.lifetimes import summits, taxonomy
from evobrain.lifetimes.arena import arena_for
from evobrain.lifetimes.model import Lifetime
from evobrain.lifetimes.optimum import optimum, span
from evobrain.studies import datasets, lifetimes
from evobrain.studies.runs import Run

GENERATION_CAP = 500
CONVERGED = 1e-3  # of optimum - blind


class Lifelong(Run):
    """Evolution on each brain's exact value over a whole life, judged against the optimal informed agent."""

    def __init__(
        self,
        model: Lifetime,
        basis: Any,
        *,
        horizon: int | None = None,
        discount: float | None = None,
        sees_reward: bool | None = None,
        **options: Any,
    ) -> None:
        terms = lifetimes.given(horizon=horizon, discount=discount, sees_reward=sees_reward)
        self.model = lifetimes.on_terms(model, **terms)
        self.arena = arena = arena_for(self.model, basis)
        super().__init__(
            arena.genes, {"mutation_size": LEAPS} if arena.is_table else {}, GENERATION_CAP, **options
        )
        self.best, self.blind = optimum(self.model), arena.blind()
        rounding = max(2 * self.best.precision, 1e-11 * np.abs(arena.moves[3]).max() * span(self.model))
        self.tolerance = max(CONVERGED * (self.best.lower - self.blind), rounding)
        self.history = History(self.settings.population, keep_all_champions=False)
        self.request = datasets.request("evolve", model, **self.details(basis=arena.basis, **terms))

    def fitness(self, genomes: NDArray, generation: int, stream: int) -> NDArray:
        return self.arena.fitness(genomes)

    def observe(self, generation: int, genomes: NDArray, fitness: NDArray) -> bool:
        # Selection may go by anything, but not the report.
        self.history.record(
            genomes, self.arena.fitness(genomes) if "evaluate" in self.own_operators else fitness
        )
        self.regret = max(self.best.lower - self.history.best, 0.0)
        return self.generations is None and self.best.upper - self.history.best <= self.tolerance

    def memory(self) -> dict[str, NDArray]:
        return self.history.memory()

    def recall(self, memory: Mapping[str, NDArray]) -> None:
        self.history.recall(memory)
        self.regret = max(self.best.lower - self.history.best, 0.0)

    def report(self) -> xr.Dataset:
        arena, (best, mean, median) = self.arena, self.history.curves()
        champion = list(self.history.champions.values())[-1]
        # A brain's value is itself a lower bound, and only the upper one can show convergence.
        highest, reached = (
            max(self.best.lower, best[-1]),
            np.flatnonzero(self.best.upper - best <= self.tolerance),
        )
        axes: dict[str, Any] = {"generation": np.arange(len(best)), "function": arena.functions}
        shape = {"action": len(self.model.actions)} if arena.labels else {}
        shape["function"] = len(arena.functions)
        variables = {
            **lifetimes.yardsticks(self.model, self.best),
            "optimum": highest,
            "upper_bound": max(self.best.upper, highest),
            "blind": self.blind,
            "gap": max(highest - self.blind, 0.0),
            "best": best[-1],
            "mean": min(mean[-1], best[-1]),
            "regret": highest - best[-1],
            "tolerance": self.tolerance,
            "converged": bool(len(reached)),
            "converged_at": float(reached[0]) if len(reached) else np.nan,
            **self.counts(),
            "best_history": ("generation", best),
            "mean_history": ("generation", np.minimum(mean, best)),
            "median_history": ("generation", median),
            "regret_history": ("generation", highest - best),
            "weights": (tuple(shape), champion.astype(float).reshape(*shape.values())),
            "population": (
                ("individual", *shape),
                self.loop.genomes.astype(float).reshape(-1, *shape.values()),
            ),
            "fitness": ("individual", self.history.latest()),
        }
        if arena.labels:
            variables["choice"], axes["memory"] = ("memory", arena.choices(champion)), arena.labels
        else:
            variables |= self._exploration(champion)
        notes = lifetimes.bound_notes(self.best)
        if self.generations is None and not len(reached):
            notes.append(
                f"Stopped at the cap of {GENERATION_CAP:,} generations. The optimal agent may use more of its history, or of the time left, than this basis holds."
            )
        run = lifetimes.result("lifelong", self.model, self.request, variables, notes, **axes)
        return run.assign_attrs(basis=arena.basis)

    def _exploration(self, genome: NDArray) -> dict[str, float]:
        """For a bandit: the value of going by the mean alone, and how often this brain goes against it."""
        means = self.arena.moves[3]
        worse = (means < means.max(axis=1, keepdims=True) - 1e-12).astype(float)
        return {
            "greedy": self.arena.greedy(),
            "exploratory_pulls": self.arena.fitness(genome[None], worse)[0],
        }


def lifetime_landscape(
    model: ModelLike,
    basis: Any = None,
    *,
    horizon: int | None = None,
    discount: float | None = None,
    sees_reward: bool | None = None,
) -> xr.Dataset:
    """The value of every table brain in an environment, and the peaks among them."""
    model = load_lifetime(model)
    terms = lifetimes.given(horizon=horizon, discount=discount, sees_reward=sees_reward)
    lived = lifetimes.on_terms(model, **terms)
    arena = arena_for(lived, "memoryless" if basis is None else basis)
    (choices, values, peaks), best = summits.survey(arena), optimum(lived)
    lesser = values[peaks[0]] - values[peaks[-1]] > 10 * summits.LEVEL * np.abs(values).max()
    # Separate peaks of equal height are no trap, but no single peak either.
    verdict = SINGLE if len(peaks) == 1 else TRAPPED if lesser else UNKNOWN
    variables = {
        **lifetimes.yardsticks(lived, best),
        "verdict": np.array(verdict, object),
        "complete": True,
        "basis_optimum": values[peaks[0]],
        "single_peak": taxonomy.single_peak(lived) and not arena.basis.startswith("history"),
        "peaks": ("peak", values[peaks]),
        "peak_choice": (("peak", "memory"), choices[peaks]),
        "policy_value": ("policy", values),
        "changes": ("policy", (choices != choices[peaks[0]]).sum(axis=1)),
        "peak_policy": ("peak", peaks),
    }
    asked = datasets.request("landscape", model, settings={"basis": arena.basis, **terms})
    found = lifetimes.result(
        "summits", lived, asked, variables, lifetimes.bound_notes(best), memory=arena.labels
    )
    return found.assign_attrs(basis=arena.basis)
