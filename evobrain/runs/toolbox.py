"""evobrain's fitness for a user's own DEAP script."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.bases.fitting import fit_basis
from evobrain.encounters.brains import Brain
from evobrain.encounters.evolving.founders import founding_genes
from evobrain.encounters.genetics import Genetics
from evobrain.encounters.reading import load_encounter
from evobrain.errors import InputError
from evobrain.evolution.individuals import Individual, finite
from evobrain.evolution.scripts import ScriptToolbox
from evobrain.files.models import ModelLike, load
from evobrain.games.genotypes import Genotypes
from evobrain.games.model import Contest


def toolbox(model: ModelLike, basis: Any = None) -> ScriptToolbox:
    """A complete DEAP Toolbox for your own script.

    Parameters
    ----------
    model : model, path or catalogue name
        An encounter or a contest. In a contest, `map(evaluate, individuals)` plays them against one
        another, and `clone` forgets fitness, so that DEAP's algorithms evaluate every generation whole.
    basis : optional
        As for `evolve`.

    Returns
    -------
    deap.base.Toolbox
        With individual, population, evaluate, a batching map, select, mate and mutate. `genes` is an
        individual's length. `brain(individual)` and `weights(individual)` say what it encodes, and
        `encode(weights)` is the individual that has those weights, or a brain's. In a contest,
        `strategy(individuals)` is the share of them that takes each action on each datum.

    Examples
    --------
    >>> box = eb.toolbox("berries", "constant")
    >>> box.weights(box.encode([[1.0], [0.0]])).round(6).tolist()
    [[1.0], [0.0]]
    """
    model = load(model)
    world = model.world if isinstance(model, Contest) else load_encounter(model)
    genetics = Genetics(world, fit_basis(world, basis))
    if isinstance(model, Contest):
        made = ScriptToolbox(field := Field(model, genetics))
        made.register("clone", Individual)
        made.register("strategy", field.strategy)
    else:
        made = ScriptToolbox(genetics)
    made.register("weights", _weights, genetics)
    made.register("brain", _brain, genetics)
    made.register("encode", _encode, genetics)
    return made


@dataclass(frozen=True)
class Field:
    """Individuals that play a contest against one another."""

    contest: Contest
    genetics: Genetics

    @property
    def genes(self) -> int:
        return self.genetics.genes

    def fitness(self, genomes: NDArray) -> NDArray:
        if len(genomes) < 2:
            raise InputError(
                "evaluate: in a contest fitness depends on the population, so use this toolbox's map on all of it"
            )
        genotypes = self._genotypes(genomes)
        return genotypes.expected(self.contest, self.contest.payoff_against(genotypes.strategy))

    def strategy(self, individuals: Sequence[Sequence[float]]) -> NDArray:
        return self._genotypes(finite("individuals", individuals, (len(individuals), self.genes))).strategy

    def _genotypes(self, genomes: NDArray) -> Genotypes:
        return Genotypes.of(self.genetics.terms.at(self.contest.occurring), self.genetics.by_action(genomes))


def _weights(genetics: Genetics, individual: Sequence[float]) -> NDArray:
    return np.array(genetics.weights(finite("individual", individual, (genetics.genes,))[None])[0], float)


def _brain(genetics: Genetics, individual: Sequence[float]) -> Brain:
    return Brain(genetics.model.channels, genetics.basis, _weights(genetics, individual))


def _encode(genetics: Genetics, weights: Any) -> Individual:
    return Individual(founding_genes(weights, genetics, "encode")[0].tolist())
