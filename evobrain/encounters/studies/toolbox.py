"""evobrain's fitness for a user's own DEAP script."""

from collections.abc import Sequence
from typing import Any

from evobrain.encounters.bases.fitting import fit_basis
from evobrain.encounters.brains import Brain
from evobrain.encounters.genetics import Genetics
from evobrain.encounters.reading import load_encounter
from evobrain.evolution.individuals import finite
from evobrain.evolution.scripts import ScriptToolbox
from evobrain.files.models import ModelLike


def toolbox(model: ModelLike, basis: Any = None) -> ScriptToolbox:
    """A DEAP Toolbox with individual, population, evaluate, a batching map, select, mate and mutate.

    Its `genes` is the length of an individual, and `brain(individual)` gives a Brain to score or save.
    """
    model = load_encounter(model)
    genetics = Genetics(model, fit_basis(model, basis))

    made = ScriptToolbox(genetics)
    made.register("brain", _brain, genetics)
    return made


def _brain(genetics: Genetics, individual: Sequence[float]) -> Brain:
    genome = finite("individual", individual, (genetics.genes,))
    return Brain(genetics.model.channels, genetics.basis, genetics.weights(genome[None])[0])
