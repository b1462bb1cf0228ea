"""What the runs of brains on a basis share: their population, their recorders and the split of their regret."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.evolving.brains import Brains
from evobrain.encounters.evolving.new_genes import NewGenes
from evobrain.encounters.evolving.pruning import Pruning
from evobrain.encounters.genetics import Genetics
from evobrain.encounters.model import Encounter
from evobrain.encounters.scoring import Scorer
from evobrain.errors import InputError
from evobrain.evolution.breeding import Evaluate
from evobrain.evolution.encodings import UsersEncoding
from evobrain.evolution.method import Method
from evobrain.evolution.population import Population
from evobrain.evolution.recorders import Recorder, Series
from evobrain.landscapes.regret_split import split_regret
from evobrain.landscapes.trajectory import Trajectory
from evobrain.landscapes.views import Landscape

TRACED_BRAINS = 48**2  # on the slice behind a path, where those are slow to score


def population_of(brains: Brains, method: Method, fitness: Evaluate, fixed: bool = False) -> Population:
    """`fixed` says that fitness is exact, and the same in every generation."""
    pruning, complexity = brains.weighing, None
    if isinstance(pruning, Pruning):
        if not fixed:
            raise InputError(
                "nsga2 keeps a front of the best brains so far, so it needs fitness that is exact and never changes"
            )

        def complexity(genomes: NDArray) -> NDArray:
            return pruning.used(brains.encoding.decode(genomes)).sum(axis=1)

    return method.population(fitness, brains.encoding, founder=brains.founder, complexity=complexity)


def recorders_of(
    brains: Brains, method: Method, population: Population, landscape: Callable[[], Landscape]
) -> list[Recorder]:
    recorders, encoding = method.watchers(population, brains.weights), brains.encoding
    if isinstance(encoding, NewGenes):
        carried = Series(
            "carried", lambda _: encoding.carried(population.genomes).sum(axis=1).mean(), "new_genes_history"
        )
        recorders.append(carried)
    if "trace" in method.options:
        recorders.append(Trajectory(population, method.last_generation, landscape))
    return recorders


def landscape_of(brains: Brains, fitness: Callable[[NDArray], NDArray]) -> Landscape:
    """Of the genomes. Where only the direction of a brain's genes matters, they are shown at length 1."""
    genetics, directions = brains.weighing, getattr(brains.encoding, "directions", None)
    if (
        not isinstance(genetics, Genetics)
        or brains.softmax
        or brains.prices
        or isinstance(brains.encoding, UsersEncoding)
    ):
        return Landscape(fitness, None, TRACED_BRAINS)
    reach = genetics if directions is None else Genetics(genetics.model, genetics.basis, directions)
    return Landscape(fitness, reach.centred, genetics.affordable(10**6))


def split_of(
    brains: Brains,
    method: Method,
    population: Population,
    world: Encounter,
    regret: float,
    scorer: Scorer | None = None,
) -> dict[str, Any]:
    """How much of a brain's regret in this world no brain of its basis could remove."""
    genetics, directions, options = brains.weighing, brains.directions, method.options
    if isinstance(genetics, Pruning):
        genetics = genetics.genetics
    assert isinstance(genetics, Genetics)
    if [channel.levels for channel in world.channels] != [channel.levels for channel in brains.home.channels]:
        raise InputError(
            "split: the senses of the last generation's world have other levels than the founders'"
        )
    if directions is not None and world is not brains.home:  # the same weights, as genes of that world
        elsewhere = Genetics(world, genetics.basis)
        directions = np.array([elsewhere.genome(weights) for weights in genetics.weights(directions)])
    if directions is not None or world is not brains.home:
        genetics = Genetics(world, genetics.basis, directions)
    scorer = scorer or Scorer(world, world.channels, genetics.basis)
    evaluations = method.settings.population * (population.generation + 1)
    return split_regret(genetics, scorer, regret, evaluations, "split" in options, method.seed)


def asked_for(options: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: options[name] for name in names if name in options}
