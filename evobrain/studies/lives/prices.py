"""Senses that cost something in each encounter, with a gene for whether to have each."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.bases.fitting import fit_basis
from evobrain.encounters.brains import Brain
from evobrain.encounters.genetics import Genetics
from evobrain.encounters.lives.habitats import Habitat
from evobrain.encounters.lives.knockouts import knocked_out, sense_named
from evobrain.encounters.model import Encounter
from evobrain.encounters.scoring import Regret, Scorer, optimum_error
from evobrain.errors import InputError, listing, require_between
from evobrain.results import datasets
from evobrain.studies.lives.designs import DesignRun


class PriceRun(DesignRun):
    """Brains weigh the posterior given the senses that they have, so one set of weights suits any senses.

    A body is a set of priced senses, numbered by its bits.
    """

    def __init__(self, model: Encounter, basis: Any, *, prices: Mapping[str, float], **options: Any) -> None:
        if basis is not None and not (isinstance(basis, str) and basis.strip().lower() == "posterior"):
            raise InputError("basis: brains with priced senses use the posterior basis; leave it out")
        if not isinstance(prices, Mapping) or not prices:
            raise InputError("prices: expected {sense: its cost in each encounter}")
        limits.require_within("priced senses", len(prices), limits.PRICED_SENSES)
        for name, price in prices.items():
            require_between(f"prices.{name}", price, 0, limits.MAGNITUDE)
        self.prices = {sense_named(model, name): float(price) for name, price in prices.items()}
        if len(self.prices) < len(prices):
            raise InputError(f"prices: a sense is given twice among {listing(prices)}")

        self.bits = 1 << np.arange(len(prices))
        self.has = (np.arange(2 ** len(prices))[:, None] & self.bits) > 0  # (bodies, priced senses)
        self.costs = (self.has * list(self.prices.values())).sum(axis=1)
        worlds = [knocked_out(model, np.array(list(self.prices))[~has].tolist()) for has in self.has]
        self.scorers = [Scorer(world, world.channels, fit_basis(world, "posterior")) for world in worlds]
        self.habitats = [Habitat(scorer.world, scorer.channels, scorer.basis) for scorer in self.scorers]
        self.genetics = Genetics(model, self.scorers[-1].basis)
        self.optima = np.array([habitat.optimum for habitat in self.habitats]) - self.costs
        super().__init__(
            model, float(self.optima.max()), self.genetics.genes + len(prices), {}, False, **options
        )
        self.request = datasets.request("evolve", model, **self.details(prices=self.prices))

    def searched(self, genomes: NDArray) -> NDArray:
        return self._net(genomes, lambda body, weights: self.habitats[body].exact(weights))

    def regrets(self, genomes: NDArray) -> NDArray:
        return self.optimum - self._net(
            genomes, lambda body, weights: self.habitats[body].optimum - self.scorers[body].regrets(weights)
        )

    def regret_of(self, genome: NDArray) -> Regret:
        (body,), (weights,) = self._decoded(genome[None])
        own, best = self.scorers[body].regret(weights), self.optima.argmax()
        doubts = [optimum_error(self.scorers[each].world) for each in (body, best) if body != best]
        return Regret(self.optimum - self.optima[body] + own.value, math.hypot(own.error, *doubts))

    def brain(self, genome: NDArray) -> Brain:
        (body,), (weights,) = self._decoded(genome[None])
        return Brain(tuple(self.scorers[body].channels), self.scorers[body].basis, weights)

    def findings(self, champion: NDArray) -> tuple[dict[str, Any], list[str]]:
        names = [channel.name for channel in self.model.channels]

        def by_sense(values: Any, unpriced: Any) -> tuple[str, NDArray]:
            priced = dict(zip(self.prices, values, strict=True))
            return "sense", np.array([priced.get(name, unpriced) for name in names])

        kept, optimal = self.has[self._decoded(champion[None])[0][0]], self.has[self.optima.argmax()]
        variables = {
            "price": by_sense(self.prices.values(), 0.0),
            "kept": by_sense(kept, True),
            "optimal_kept": by_sense(optimal, True),
            "kept_share": by_sense(self.has[self._decoded(self.loop.genomes)[0]].mean(axis=0), 1.0),
        }
        priced = np.array(list(self.prices))
        return variables, [
            f"Values are net of prices. Of the priced senses, the best brain keeps: {listing(priced[kept])}. The optimum keeps: {listing(priced[optimal])}."
        ]

    def _decoded(self, genomes: NDArray) -> tuple[NDArray, NDArray]:
        genes, switches = np.split(genomes, [self.genetics.genes], axis=1)
        return (switches > 0) @ self.bits, self.genetics.weights(np.ascontiguousarray(genes))

    def _net(self, genomes: NDArray, gross: Any) -> NDArray:
        bodies, weights = self._decoded(genomes)
        net = np.empty(len(genomes))
        for body in np.unique(bodies):
            net[bodies == body] = gross(body, weights[bodies == body]) - self.costs[body]
        return net
