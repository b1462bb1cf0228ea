"""The true regrets of evolving brains in one world, against the best that such brains can do there."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.evolving.brains import Brains
from evobrain.encounters.model import Encounter
from evobrain.encounters.optimum import Solution
from evobrain.encounters.scoring import Regret, Scorer, optimum_error


def optima_in(world: Encounter, brains: Brains) -> list[float]:
    """The most that each body can earn, net of its price."""
    sensed = [(brains.sensed(world, body), body) for body in brains.bodies]
    return [
        own.reference[1].optimum - body.least_regret(own, own.solution.loss) - body.price
        for own, body in sensed
    ]


def stake(solution: Solution, optimum: float | None = None) -> float:
    """optimum - blind or, where senses are worth nothing, the cost of the next best single action."""
    if optimum is not None and solution.tolerance < optimum - solution.blind and optimum < solution.optimum:
        return optimum - solution.blind
    if solution.senses_matter:
        return solution.gap
    regrets = solution.loss.sum(axis=0)
    return float(min(regrets[regrets > 2 * solution.gap], default=0.0))


def constrained_baselines(optimum: float, solution: Solution) -> dict[str, Any]:
    return {
        "optimum": optimum,
        "gap": max(optimum - solution.blind, 0.0),
        "unconstrained_optimum": solution.optimum,
    }


class Regrets:
    def __init__(self, brains: Brains, world: Encounter) -> None:
        self.brains, self.world, self.optima = brains, world, optima_in(world, brains)
        self.optimum, self.solution = max(self.optima), world.reference[1]
        self.tolerance = self.solution.tolerance + 16 * math.ulp(self.optimum) * brains.constrained
        self.scorers = {
            body: Scorer(brains.sensed(world, body), body.home.channels, body.basis) for body in brains.bodies
        }
        # What separates the optimum from a body's own, which is exactly 0 for plain brains
        self._beyond = {
            body: self.optimum - (scorer.solution.optimum - body.price)
            for body, scorer in self.scorers.items()
        }

    def of_all(self, genomes: NDArray) -> NDArray:
        return self.brains.each(
            genomes, lambda body, weights: self._beyond[body] + self.scorers[body].regrets(weights)
        )

    def of(self, genome: NDArray) -> Regret:
        """With the care that a reported figure needs."""
        (_, body, genes) = next(self.brains.groups(genome[None]))
        best = self.brains.bodies[int(np.argmax(self.optima))]
        own = self.scorers[body].regret(body.weighing.weights(genes)[0])
        doubts = [optimum_error(self.scorers[each].world) for each in (body, best) if body is not best]
        return Regret(max(self._beyond[body] + own.value, 0.0), math.hypot(own.error, *doubts))

    def mean_error(self, genomes: NDArray, shares: NDArray) -> float:
        """The standard error of the mean regret, in a population with those shares of the genomes."""
        groups = self.brains.groups(genomes)
        return sum(
            self.scorers[body].mean_error(body.weighing.weights(genes), shares[rows])
            for rows, body, genes in groups
        )

    def choice(self, genome: NDArray) -> NDArray:
        """The action on each of the world's cells."""
        _, body, genes = next(self.brains.groups(genome[None]))
        scorer = Scorer(self.world, body.home.channels, body.basis) if body.lost else self.scorers[body]
        return scorer.choice(body.weighing.weights(genes)[0])

    def baselines(self) -> dict[str, Any]:
        """Those that differ from the world's own."""
        return constrained_baselines(self.optimum, self.solution) if self.brains.constrained else {}
