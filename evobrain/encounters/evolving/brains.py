"""The brains that genomes build, as the options describe them. Any world can ask what they do.

A genome is decoded into genes. Those choose a body, which is a set of senses, and that body's weighing
turns them into weights on a basis.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.bases.fitting import Basis, fit_basis
from evobrain.encounters.brains import Brain
from evobrain.encounters.evolving.founders import founding_genes
from evobrain.encounters.evolving.new_genes import GENE_RATE, NewGenes
from evobrain.encounters.evolving.percepts import MUTATION_SIZES, Perception
from evobrain.encounters.evolving.pruning import Pruning
from evobrain.encounters.evolving.schedules import WORLDS_KEPT
from evobrain.encounters.genetics import Genetics
from evobrain.encounters.lives.habitats import Habitat
from evobrain.encounters.lives.knockouts import knocked_out, sense_named
from evobrain.encounters.model import Encounter
from evobrain.errors import InputError, listing, located, require_between
from evobrain.evolution.encodings import Encoding, Subspace, encoding_for
from evobrain.evolution.settings import mutation_sizes

Weighing = Genetics | Perception | Pruning


@dataclass(frozen=True, eq=False)
class Body:
    home: Encounter  # the founders' world, with only this body's senses
    basis: Basis
    weighing: Weighing
    genes: slice
    lost: tuple[str, ...] = ()
    price: float = 0.0

    def least_regret(self, world: Encounter, loss: NDArray) -> float:
        """Of the best brain with this body, against the best that has its senses in full."""
        return (
            self.weighing.in_world(world).least_regret(loss) if isinstance(self.weighing, Perception) else 0.0
        )


class Brains:
    """`settings` are the options that ask for these brains again."""

    def __init__(self, home: Encounter, options: Mapping[str, Any]) -> None:
        self.home, self.softmax = home, bool(options.keys() & {"stochastic", "shared"})
        self.prices = _prices(home, options["prices"]) if "prices" in options else {}
        self.settings: dict[str, Any] = {"prices": self.prices} if self.prices else {}
        self.weighing: Weighing = self._weighing(options)
        self.bodies = self._bodies()
        genes = max(body.genes.stop for body in self.bodies) + len(self.prices)
        self.founder = self._founder(options["founders"], genes) if "founders" in options else None
        self.encoding: Encoding = encoding_for(options, genes, self.founder, self.centred)
        self.sparse = self.weighing.sparse and not self.prices and "subspace" not in options
        if "new_genes" in options:
            self._allow_new_genes(options)
        self.sensed = lru_cache(WORLDS_KEPT * len(self.bodies))(
            lambda world, body: knocked_out(world, body.lost)
        )
        self.habitat = lru_cache(WORLDS_KEPT * len(self.bodies))(
            lambda world, body: Habitat(
                self.sensed(world, body), body.home.channels, body.basis, self.softmax
            )
        )

    @property
    def basis(self) -> Basis:
        return self.bodies[-1].basis

    @property
    def constrained(self) -> bool:
        """Whether prices or percepts make the best of these brains something else than the world's optimum."""
        return bool(self.prices) or isinstance(self.weighing, Perception)

    @property
    def mutation_sizes(self) -> tuple[float, float]:
        """The default, where fitness is exact and selection goes by rank."""
        return MUTATION_SIZES if isinstance(self.weighing, Perception) else mutation_sizes(self.sparse)

    def centred(self, genes: NDArray) -> NDArray:
        return genes if self.prices else self.weighing.centred(genes)

    def body_numbers(self, genes: NDArray) -> NDArray:
        """The last genes are a switch for each priced sense, and a body is numbered by those bits."""
        return (genes[:, genes.shape[1] - len(self.prices) :] > 0) @ (1 << np.arange(len(self.prices)))

    def groups(self, genomes: NDArray) -> Iterator[tuple[NDArray | slice, Body, NDArray]]:
        """The individuals that have each body, with the genes of their weighing."""
        genes = self.encoding.decode(genomes)
        if not self.prices:
            yield slice(None), self.bodies[0], genes
            return
        numbers = self.body_numbers(genes)
        for number in np.flatnonzero(np.bincount(numbers)):
            rows, body = numbers == number, self.bodies[number]
            yield rows, body, np.ascontiguousarray(genes[rows, body.genes])

    def each(self, genomes: NDArray, measure: Callable[[Body, NDArray], NDArray]) -> NDArray:
        """`measure`, from a body and weights (brains, actions, functions), for every individual."""
        return self._gathered(genomes, lambda body, genes: measure(body, body.weighing.weights(genes)))

    def fitness(self, genomes: NDArray) -> NDArray:
        """Exact on the cells of the founders' world, and net of prices."""
        if not self.prices:
            return self.weighing.fitness(self.encoding.decode(genomes))

        def net(body: Body, genes: NDArray) -> NDArray:
            if isinstance(self.weighing, Perception):
                return body.weighing.fitness(genes) - body.price
            return self.habitat(self.home, body).exact(body.weighing.weights(genes)) - body.price

        return self._gathered(genomes, net)

    def paid(self, genomes: NDArray) -> NDArray:
        """The prices of each individual's senses."""
        return self._gathered(genomes, lambda body, genes: np.full(len(genes), body.price))

    def after_prices(self, genomes: NDArray, earned: NDArray) -> NDArray:
        return earned - self.paid(genomes) if self.prices else earned

    @property
    def highest_cost(self) -> float:
        genes = (
            self.encoding.price * len(self.encoding.functions) if isinstance(self.encoding, NewGenes) else 0.0
        )
        return sum(self.prices.values()) + genes

    def conduct(self, world: Encounter, genomes: NDArray) -> NDArray:
        """P(action | state), as (individuals, states, actions)."""
        return self.each(genomes, lambda body, weights: self.habitat(world, body).conduct(weights))

    def strategy(self, world: Encounter, genomes: NDArray, shares: NDArray) -> NDArray:
        """P(action | datum) on the world's cells, in a population with those shares of the genomes."""
        strategy = np.zeros(world.solution.G.shape)
        for rows, body, genes in self.groups(genomes):
            habitat = (
                Habitat(world, body.home.channels, body.basis, self.softmax)
                if body.lost
                else self.habitat(world, body)
            )
            strategy += habitat.strategy(body.weighing.weights(genes), shares[rows])
        return strategy

    def weights(self, genomes: NDArray) -> NDArray:
        """(individuals, actions, functions). Bodies with percepts have no functions in common, and give their genes."""
        if self.prices and isinstance(self.weighing, Perception):
            return self.encoding.decode(genomes)
        return self.each(genomes, lambda _, weights: weights)

    def brain(self, genome: NDArray) -> Brain:
        _, body, genes = next(self.groups(genome[None]))
        return Brain(body.home.channels, body.basis, body.weighing.weights(genes)[0], self.softmax)

    def _gathered(self, genomes: NDArray, measure: Callable[[Body, NDArray], NDArray]) -> NDArray:
        parts = [(rows, measure(body, genes)) for rows, body, genes in self.groups(genomes)]
        if len(parts) == 1:
            return parts[0][1]
        gathered = np.empty((len(genomes), *parts[0][1].shape[1:]))
        for rows, part in parts:
            gathered[rows] = part
        return gathered

    def _weighing(self, options: Mapping[str, Any]) -> Weighing:
        home, basis = self.home, options.get("basis")
        if "percepts" in options:
            percepts, ordered = int(options["percepts"]), "ordered" in options
            boundaries = int(options.get("boundaries", percepts - 1 if ordered else 4 * percepts))
            self.settings |= {
                "percepts": percepts,
                **({"ordered": True} if ordered else {"boundaries": boundaries}),
            }
            self.settings |= {name: options[name] for name in options.keys() & {"perceived"}}
            return Perception(
                home, _perceived(home, options.get("perceived")), percepts, boundaries, ordered, self.softmax
            )
        if (
            self.prices
            and basis is not None
            and not (isinstance(basis, str) and basis.strip().lower() == "posterior")
        ):
            raise InputError("basis: brains with priced senses use the posterior basis; leave it out")
        genetics = Genetics(home, fit_basis(home, "posterior" if self.prices else basis))
        self.settings |= {} if self.prices else {"basis": genetics.basis.spec}
        return Pruning(genetics) if options.get("algorithm") == "nsga2" and not self.prices else genetics

    def _bodies(self) -> list[Body]:
        """Weights on the posterior suit any senses, so bodies share them. With percepts, each has its own genes."""
        bodies, start = [], 0
        for number in range(2 ** len(self.prices)):
            lost = tuple(name for bit, name in enumerate(self.prices) if not number >> bit & 1)
            home, weighing = knocked_out(self.home, lost), self.weighing
            if own := isinstance(weighing, Perception):
                weighing = (
                    Genetics(home, fit_basis(home, "table"))
                    if weighing.sense in lost
                    else weighing.in_world(home)
                )
            basis = fit_basis(home, "posterior") if lost and not own else weighing.basis
            price = sum(price for name, price in self.prices.items() if name not in lost)
            bodies.append(Body(home, basis, weighing, slice(start, start + weighing.genes), lost, price))
            start += weighing.genes * own
        return bodies

    def _founder(self, founders: Any, genes: int) -> NDArray:
        """It has every sense and function. A softmax brain keeps its scale, which sets its chances."""
        genetics = self.weighing.genetics if isinstance(self.weighing, Pruning) else self.weighing
        assert isinstance(genetics, Genetics)
        given, self.settings["founders"] = founding_genes(founders, genetics)
        founder = genetics.centred(given[None])[0] if self.softmax else genetics.founder(given)
        return np.concatenate([founder, np.ones(genes - len(founder), founder.dtype)])

    def _allow_new_genes(self, options: Mapping[str, Any]) -> None:
        if options.get("algorithm", "ga") != "ga":
            raise InputError(
                "new_genes need the ga algorithm: an absent gene is NaN, which the others do not expect"
            )
        assert isinstance(self.weighing, Genetics)
        rate, cost = options.get("gene_rate", GENE_RATE), options.get("gene_cost", 0.0)
        with located("new_genes"):
            larger = Genetics(self.home, fit_basis(self.home, options["new_genes"]))
            self.encoding = NewGenes(self.weighing, self.encoding, larger, rate, cost)
        self.weighing, self.bodies = larger, [Body(self.home, larger.basis, larger, slice(0, larger.genes))]
        self.settings |= {"new_genes": larger.basis.spec, "gene_rate": rate, "gene_cost": cost}

    @property
    def directions(self) -> NDArray | None:
        """Those to which the genes are confined for good, if they are."""
        confined = type(self.encoding) is Subspace and isinstance(self.weighing, Genetics)
        return self.encoding.directions if confined else None  # type: ignore[attr-defined]


def _prices(model: Encounter, given: Any) -> dict[str, float]:
    if not isinstance(given, Mapping) or not given:
        raise InputError("prices: expected {sense: its cost in each encounter}")
    limits.require_within("priced senses", len(given), limits.PRICED_SENSES)
    for name, price in given.items():
        require_between(f"prices.{name}", price, 0, limits.MAGNITUDE)
    prices = {sense_named(model, name): float(price) for name, price in given.items()}
    if len(prices) < len(given):
        raise InputError(f"prices: a sense is given twice among {listing(given)}")
    return prices


def _perceived(model: Encounter, given: str | None) -> str:
    numeric = [channel.name for channel in model.channels if channel.levels is None]
    chosen = numeric if given is None else [sense_named(model, given)]
    if len(chosen) > 1:
        raise InputError(
            f"perceived: missing; expected the sense that the percepts divide: {listing(numeric)}"
        )
    if not chosen or chosen[0] not in numeric:
        raise InputError(
            f"percepts divide one sense, which is numeric; the numeric senses here are: {listing(numeric)}"
        )
    return chosen[0]
