"""The options of `evolve` that set where a population starts and where it may go."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.bases.fitting import fit_basis
from evobrain.encounters.bases.units import in_plain_units
from evobrain.encounters.genetics import Genetics
from evobrain.encounters.studies.named_brains import named
from evobrain.errors import InputError, located, require_between, require_whole
from evobrain.evolution.loop import Loop
from evobrain.landscapes.breakout import Breakout, Subspace

GENE_RATE = 0.001


class Confinement:
    """`genetics` is what evolves, and `settings` the keywords that ask for it again."""

    def __init__(
        self,
        whole: Genetics,
        seed: int,
        founders: Any,
        subspace: int | None,
        new_genes: Any,
        gene_rate: float | None,
        gene_cost: float | None,
    ) -> None:
        self.genetics, self.founder = whole, None
        self.settings: dict[str, Any] = {"basis": whole.basis.spec}
        if founders is not None:
            genome, self.settings["founders"] = _founding_genome(founders, whole)
            self.founder = whole.founder(genome)
        if subspace is not None:
            require_whole("subspace", subspace, 1, whole.genes)
            self.genetics = Subspace.at_random(whole, subspace, self.founder, seed)
            self.settings["subspace"] = subspace
            if self.founder is not None:
                self.founder = np.eye(1, subspace)[0] * np.sqrt(subspace) * self.founder.any()
        if new_genes is None:
            if gene_rate is not None or gene_cost is not None:
                raise InputError("gene_rate and gene_cost have no effect without new_genes; leave them out")
            return
        rate, cost = GENE_RATE if gene_rate is None else gene_rate, 0.0 if gene_cost is None else gene_cost
        require_between("gene_rate", rate, 0, 1)
        require_between("gene_cost", cost, 0, limits.MAGNITUDE)
        with located("new_genes"):
            larger = Genetics(whole.model, fit_basis(whole.model, new_genes))
            self.genetics = Breakout(self.genetics, larger, rate, cost)
        self.settings |= {"new_genes": larger.basis.spec, "gene_rate": rate, "gene_cost": cost}

    def prepare(self, loop: Loop, algorithm: str, own_operators: bool) -> None:
        """Place the founders, and let mutation bring new genes."""
        genetics = self.genetics
        if algorithm == "cma" and (self.founder is not None or isinstance(genetics, Breakout)):
            raise InputError("founders and new_genes need the ga algorithm")
        if self.founder is not None:
            loop.genomes[:, : len(self.founder)] = self.founder
        if not isinstance(genetics, Breakout):
            return
        if own_operators:
            raise InputError("new_genes cannot be combined with a toolbox")
        loop.genomes[:, genetics.first.genes :] = np.nan
        mutate_weights = loop.toolbox.mutate

        def mutate(genomes: NDArray, stream: int) -> None:
            mutate_weights(genomes, stream)
            genetics.turn_over(genomes, stream)

        loop.toolbox.register("mutate", mutate)


def _founding_genome(founders: Any, genetics: Genetics) -> tuple[NDArray, Any]:
    """The genome, and a record from which to make it again."""
    model, basis = genetics.model, genetics.basis
    given = named("founders", founders, model, basis)
    brain = given.brain
    if (brain.actions, in_plain_units(brain.basis).labels()) != (
        basis.actions,
        in_plain_units(basis).labels(),
    ):
        raise InputError(
            f"founders: expected a brain with this run's actions and its basis, {basis.name}, got one with {brain.basis.name}"
        )
    if not basis.shared and brain.weights[genetics.foreign].any():
        raise InputError("founders: expected each action to have weights on its own functions only")
    genome = genetics.genome(brain.weights, brain.basis)
    here = genetics.terms.scores(genetics.by_action(genome[None])[0])
    if (
        np.abs(here - given.scores)
        > 1e-6 * np.abs(given.scores).max(axis=1, keepdims=True) + 1e-9 * np.abs(genome).max()
    ).any():
        raise InputError(
            "founders: this brain's basis was fitted to another world, so its weights would mean something else here"
        )
    return genome, brain.weights.tolist() if brain.functions == basis.labels() else given.record
