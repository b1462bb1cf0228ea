"""Encounters as a world for a population: lives that are sampled, scheduled, shared or lived by chance."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.evolving.brains import Brains
from evobrain.encounters.evolving.regrets import constrained_baselines, optima_in, stake
from evobrain.encounters.evolving.schedules import WORLDS_KEPT, Schedule
from evobrain.encounters.lives.growth import Hedge, best_hedge, geometric_mean, growth_of
from evobrain.encounters.lives.offspring import lowest_life
from evobrain.encounters.model import Encounter
from evobrain.errors import InputError
from evobrain.evolution.genotypes import Latest, distinct
from evobrain.evolution.operators import at_least
from evobrain.foundations.probability import sampled_means


class Lives:
    """Each brain meets states of its own. `floor` is the payoff that leaves no offspring."""

    def __init__(self, schedule: Schedule, brains: Brains, options: Mapping[str, Any]) -> None:
        self.schedule, self.brains, self.encounters = schedule, brains, options.get("encounters", 0)
        self.floor = self._floor(options)
        self.optima = lru_cache(WORLDS_KEPT)(self._optima)
        self.conduct = Latest(self._conduct)

    def fitness(self, genomes: NDArray, generation: int, stream: int) -> NDArray:
        """What selection goes by, luck included."""
        brains, world = self.brains, self.schedule.world_at(generation)
        if brains.softmax:
            earned = self._earned_by_chance(
                world, self.conduct(genomes, generation), np.random.default_rng(stream)
            )
        elif self.encounters:
            earned = brains.each(
                genomes,
                lambda body, weights: brains.habitat(world, body).lived(weights, self.encounters, stream),
            )
        else:
            earned = brains.each(genomes, lambda body, weights: brains.habitat(world, body).exact(weights))
        return at_least(
            self.floor,
            brains.encoding.after_costs(genomes, brains.after_prices(genomes, earned)),
        )

    def exact(self, genomes: NDArray, generation: int) -> NDArray:
        brains, world = self.brains, self.schedule.world_at(generation)
        if brains.softmax:
            return self.value(world, self.payoffs(genomes, generation))
        kinds, kind = distinct(genomes, 0.02 * brains.habitat(world, brains.bodies[-1]).terms.values.size)
        if world is brains.home:  # where genes need not be turned into weights
            return brains.fitness(kinds)[kind]
        return brains.each(
            kinds, lambda body, weights: brains.habitat(world, body).exact(weights) - body.price
        )[kind]

    def payoffs(self, genomes: NDArray, generation: int) -> NDArray:
        """(individuals, states): the expected payoff, net of prices."""
        gross = np.einsum(
            "bsa,sa->bs", self.conduct(genomes, generation), self.schedule.world_at(generation).payoff
        )
        return gross - self.brains.paid(genomes)[:, None] if self.brains.prices else gross

    def value(self, world: Encounter, payoffs: NDArray) -> NDArray:
        """Fitness, from the expected payoff in each state."""
        return (payoffs * world.prior).sum(axis=-1)

    def at_stake(self, world: Encounter) -> float:
        return stake(self._solution(world), max(self.optima(world)))

    def baselines(self, world: Encounter) -> tuple[dict[str, Any], list[str]]:
        """For softmax brains."""
        solution, optimum = world.solution, max(self.optima(world))
        if self.brains.constrained:
            return constrained_baselines(optimum, solution), []
        optimal = np.eye(len(world.actions))[solution.choice]
        return {
            "optimum": optimum,
            "gap": solution.gap,
            "optimal_strategy": (("datum", "action"), optimal),
        }, []

    def _floor(self, options: Mapping[str, Any]) -> float:
        lowest = (
            lowest_life(world.prior, world.outcomes, self.encounters) for world in self.schedule.worlds()
        )
        return min(lowest) - self.brains.highest_cost

    def _solution(self, world: Encounter) -> Any:
        """Softmax brains are scored on the world's cells, even where those are a sample."""
        return world.solution if self.brains.softmax else world.reference[1]

    def _optima(self, world: Encounter) -> list[float]:
        sensed = (self.brains.sensed(world, body) for body in self.brains.bodies)
        shifts = (self._solution(own).optimum - own.reference[1].optimum for own in sensed)
        return [optimum + shift for optimum, shift in zip(optima_in(world, self.brains), shifts, strict=True)]

    def _states(self, world: Encounter, rng: np.random.Generator) -> NDArray:
        """The chance of each state in this generation."""
        return world.prior

    def _conduct(self, genomes: NDArray, generation: int) -> NDArray:
        world = self.schedule.world_at(generation)
        kinds, kind = distinct(genomes, 10 * world.solution.G.size)
        return self.brains.conduct(world, kinds)[kind]

    def _earned_by_chance(self, world: Encounter, conduct: NDArray, rng: np.random.Generator) -> NDArray:
        chances = self._states(world, rng)[:, None] * conduct
        if not self.encounters:
            return np.einsum("bsa,sa->b", chances, world.payoff)
        return sampled_means(
            chances[..., None] * world.outcomes.chances, world.outcomes.values, self.encounters, rng
        )


class SharedLives(Lives):
    """One state is drawn for each generation. Fitness is the baseline plus the geometric mean of offspring."""

    def value(self, world: Encounter, payoffs: NDArray) -> NDArray:
        return self.floor + geometric_mean(world.prior, np.maximum(payoffs - self.floor, 0))

    def at_stake(self, world: Encounter) -> float:
        optimum = max(self.optima(world))
        losses = optimum - self.value(world, world.payoff.T)
        return min(losses[losses > 1e-9 * (optimum - self.floor)], default=0.0)

    def baselines(self, world: Encounter) -> tuple[dict[str, Any], list[str]]:
        optimum = max(self.optima(world))
        blind = self.value(world, world.payoff.T).max()
        hedge = self._hedge(world, 0.0)
        requirement = float(
            self.value(world, growth_of(world.solution.choice, world.cells.likelihood, world.payoff))
        )
        notes = [
            f"A whole generation shares one state, so values are geometric means and the optimum is that of long-run growth. The requirement equation's policy earns {requirement:.6g}."
        ]
        if hedge.shortfall > 1e-6:
            notes.append(f"The true optimum may be higher by up to {100 * hedge.shortfall:.2g}%.")
        if "percepts" in self.brains.settings:
            notes.append("That optimum has the whole sense, so these percepts may be too few to reach it.")
        return {
            "optimum": optimum,
            "blind": blind,
            "gap": optimum - blind,
            "perfect_information": self.value(world, world.payoff.max(axis=1)),
            "requirement": requirement,
            **({} if self.brains.prices else {"optimal_strategy": (("datum", "action"), hedge.strategy)}),
        }, notes

    def _floor(self, options: Mapping[str, Any]) -> float:
        floor = options.get("baseline", 0.0)
        for world in self.schedule.worlds():
            outcomes = world.outcomes
            if (
                worst := outcomes.values[(outcomes.chances > 0) & (world.prior > 0)[:, None, None]].min()
            ) < floor:
                raise InputError(
                    f"shared states: offspring are the payoff minus the baseline, but {worst:g} is below {floor:g}. Set baseline to the payoff that leaves no offspring; the best hedge depends on it"
                )
            if worst - self.brains.highest_cost < floor:
                raise InputError(
                    f"shared states: after its costs a brain may earn {worst - self.brains.highest_cost:g}, which is below the baseline, {floor:g}; set a lower baseline"
                )
            for state in np.flatnonzero(
                (world.prior > 0) & (world.payoff.max(axis=1) <= floor + sum(self.brains.prices.values()))
            ):
                raise InputError(
                    f"shared states: no action leaves offspring in the state {world.states[state]!r}, so every lineage dies out"
                )
        return floor

    def _hedge(self, world: Encounter, price: float) -> Hedge:
        return best_hedge(
            world.prior, world.cells.likelihood, np.maximum(world.payoff - price - self.floor, 0)
        )

    def _optima(self, world: Encounter) -> list[float]:
        return [
            max(
                self.floor + self._hedge(self.brains.sensed(world, body), body.price).growth,
                self.value(world, world.payoff.T - body.price).max(),
            )
            for body in self.brains.bodies
        ]

    def _states(self, world: Encounter, rng: np.random.Generator) -> NDArray:
        return rng.multinomial(1, world.prior)
