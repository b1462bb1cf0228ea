"""Environments as a world for a population: exact or sampled lives, in a world that may follow a schedule."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any

from numpy.typing import NDArray

from evobrain.encounters.evolving.schedules import WORLDS_KEPT, Schedule
from evobrain.errors import InputError
from evobrain.evolution.encodings import encoding_for
from evobrain.evolution.genotypes import distinct
from evobrain.evolution.operators import at_least
from evobrain.sequential import policies, results
from evobrain.sequential.arena import arena_for
from evobrain.sequential.brains import founding_genes
from evobrain.sequential.mdp import reward_scale
from evobrain.sequential.model import Environment, Lifetime
from evobrain.sequential.optimum import optimum, span

TERMS = ("horizon", "discount", "sees_reward")
CONVERGED = 1e-3  # of optimum - blind


class Era:
    """One environment, with the situations that brains of a basis meet in it and the most that can be earned."""

    def __init__(self, model: Lifetime, options: Mapping[str, Any]) -> None:
        self.model = results.on_terms(model, **{name: options.get(name) for name in TERMS})
        self.arena = arena_for(self.model, options.get("basis"))
        self.best, self.blind, cycles = optimum(self.model), self.arena.blind(), span(self.model)
        rewards = (
            self.model.usual_rewards if isinstance(self.model, Environment) else self.arena.moves.rewards
        )
        self.worst = rewards.min() * cycles
        self.rounding = 1e-15 * abs(self.best.lower) * min(cycles, 1e4)
        rounding = max(2 * self.best.precision, 1e-11 * reward_scale(rewards) * cycles, self.rounding)
        self.tolerance = max(CONVERGED * (self.best.lower - self.blind), rounding)


class Episodes:
    """`floor` is the return that leaves no offspring, where luck or change calls for proportional selection."""

    def __init__(self, schedule: Schedule, options: Mapping[str, Any]) -> None:
        self.schedule, self.softmax, self.count = schedule, "stochastic" in options, options.get("encounters")
        self._era = lru_cache(WORLDS_KEPT)(partial(Era, options=options))
        self.home = home = self.era(0)
        if any(self._era(world).arena.functions != home.arena.functions for world in schedule.worlds()):
            raise InputError(
                "schedule: it changes what a brain can remember, so the same weights would not fit every generation"
            )
        self.floor = (
            min(self._era(world).worst for world in schedule.worlds())
            if self.count or schedule.steps
            else None
        )
        self.founder, self.settings = None, {"basis": home.arena.basis, **schedule.settings}
        if "founders" in options:
            self.founder, self.settings["founders"] = founding_genes(
                options["founders"], home.model, home.arena, self.softmax
            )
        self.encoding = encoding_for(options, home.arena.genes, self.founder)
        self.sparse = home.arena.is_table and "subspace" not in options

    def era(self, generation: int) -> Era:
        return self._era(self.schedule.world_at(generation))

    def exact(self, genomes: NDArray, generation: int = 0) -> NDArray:
        arena, genes = self.era(generation).arena, self.encoding.decode(genomes)
        if self.softmax:
            return policies.values(arena, policies.chances(arena, genes, softmax=True))
        return arena.fitness(genes)

    def judge(self, genomes: NDArray, generation: int) -> tuple[NDArray, float]:
        kinds, kind = distinct(genomes)
        return self.exact(kinds, generation)[kind], self.era(generation).best.lower

    def fitness(self, genomes: NDArray, generation: int, stream: int) -> NDArray:
        if self.count:
            arena = self.era(generation).arena
            chances = policies.chances(arena, self.encoding.decode(genomes), self.softmax)
            earned = policies.lived(arena, chances, self.count, stream)
        else:
            earned = self.exact(genomes, generation)
        earned = self.encoding.after_costs(genomes, earned)
        return earned if self.floor is None else at_least(self.floor, earned)
