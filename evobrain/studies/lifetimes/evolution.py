"""Evolution of brains over features of their history."""

from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain.evolution.settings import mutation_sizes
from evobrain.results import datasets
from evobrain.sequential import results
from evobrain.sequential.arena import arena_for
from evobrain.sequential.mdp import reward_scale
from evobrain.sequential.model import Environment, Lifetime
from evobrain.sequential.optimum import optimum, span
from evobrain.studies.champions import ChampionRun

CONVERGED = 1e-3  # of optimum - blind


class LifetimeRun(ChampionRun):
    """Evolution on each brain's exact value over a whole life, judged against the optimal informed agent."""

    generation_cap = 500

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
        terms = results.given(horizon=horizon, discount=discount, sees_reward=sees_reward)
        self.model = results.on_terms(model, **terms)
        self.arena = arena = arena_for(self.model, basis)
        super().__init__(arena.genes, {"mutation_size": mutation_sizes(arena.is_table)}, True, **options)
        self.best, self.blind = optimum(self.model), arena.blind()
        rewards = self.model.usual_rewards if isinstance(self.model, Environment) else arena.moves[3]
        self.rounding = 1e-15 * abs(self.best.lower) * min(span(self.model), 1e4)
        rounding = max(
            2 * self.best.precision, 1e-11 * reward_scale(rewards) * span(self.model), self.rounding
        )
        self.tolerance = max(CONVERGED * (self.best.lower - self.blind), rounding)
        self.optimum, self.doubt = self.best.lower, self.best.upper - self.best.lower
        self.request = datasets.request("evolve", model, **self.details(basis=arena.basis, **terms))

    def searched(self, genomes: NDArray) -> NDArray:
        return self.arena.fitness(genomes)

    def report(self) -> xr.Dataset:
        # A brain's value is itself a lower bound, and only the upper one can show convergence.
        beyond_rounding = self.best.lower - self.history.best > self.rounding
        self.optimum = self.best.lower if beyond_rounding else self.history.best
        self.doubt = max(self.best.upper - max(self.optimum, self.best.lower), 0.0)
        arena, (champion, figures, notes) = self.arena, self.verdict()
        axes: dict[str, Any] = {
            "generation": np.arange(self.loop.generation + 1),
            "function": arena.functions,
        }
        shape = {"action": len(self.model.actions)} if arena.labels else {}
        shape["function"] = len(arena.functions)
        variables = {
            **results.baselines(self.model, self.best),
            "optimum": self.optimum,
            "upper_bound": self.optimum + self.doubt,
            "blind": self.blind,
            "gap": max(self.optimum - self.blind, 0.0),
            **figures,
            "weights": (tuple(shape), champion.astype(float).reshape(*shape.values())),
            "population": (
                ("individual", *shape),
                self.loop.genomes.astype(float).reshape(-1, *shape.values()),
            ),
        }
        if arena.labels:
            variables["choice"], axes["memory"] = ("memory", arena.choices(champion)), arena.labels
        else:
            variables |= self._exploration(champion)
        if self.generations is None and not figures["converged"]:
            notes.append(
                "The optimal agent may use more of its history, or of the time left, than this basis holds."
            )
        notes += results.bound_notes(self.best)
        run = results.result(self.model, self.request, variables, notes, **axes)
        return run.assign_attrs(basis=arena.basis)

    def _exploration(self, genome: NDArray) -> dict[str, float]:
        """For a bandit: the value of going by the mean alone, and how often this brain goes against it."""
        means = self.arena.moves[3]
        worse = (means < means.max(axis=1, keepdims=True) - 1e-12).astype(float)
        return {
            "greedy": self.arena.greedy(),
            "exploratory_pulls": self.arena.fitness(genome[None], worse)[0],
        }
