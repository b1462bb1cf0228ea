"""A brain that founds a population."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.bases.units import in_plain_units
from evobrain.encounters.genetics import Genetics
from evobrain.encounters.studies.named_brains import named
from evobrain.errors import InputError


def founding_genes(founders: Any, genetics: Genetics, option: str = "founders") -> tuple[NDArray, Any]:
    """The genes, and a record from which to make them again."""
    model, basis = genetics.model, genetics.basis
    given = named(option, founders, model, basis)
    brain = given.brain
    if (brain.actions, in_plain_units(brain.basis).labels()) != (
        basis.actions,
        in_plain_units(basis).labels(),
    ):
        raise InputError(
            f"{option}: expected a brain with this run's actions and its basis, {basis.name}, got one with {brain.basis.name}"
        )
    if not basis.shared and brain.weights[genetics.foreign].any():
        raise InputError(f"{option}: expected each action to have weights on its own functions only")
    genes = genetics.genome(brain.weights, brain.basis)
    here = genetics.terms.scores(genetics.by_action(genes[None])[0])
    allowed = 1e-6 * np.abs(given.scores).max(axis=1, keepdims=True) + 1e-9 * np.abs(genes).max()
    if (np.abs(here - given.scores) > allowed).any():
        raise InputError(
            f"{option}: this brain's basis was fitted to another world, so its weights would mean something else here"
        )
    return genes, brain.weights.tolist() if brain.functions == basis.labels() else given.record
