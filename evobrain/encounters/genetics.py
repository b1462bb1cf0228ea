"""A world and a basis as evolution sees them: flat genomes in, fitness out."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.bases.conditioning import condition
from evobrain.encounters.bases.fitting import Basis, typicality
from evobrain.encounters.bases.lookups import Lookup
from evobrain.encounters.bases.units import Rescaling, standardised
from evobrain.encounters.cells import Cells
from evobrain.encounters.model import Encounter
from evobrain.encounters.terms import Terms
from evobrain.foundations.compilation import serial_blas


class Genetics:
    """A genome is each action's genes in turn, one for each of that action's functions.

    Given `directions` among such genomes, it has a gene for each of those instead.
    """

    def __init__(self, model: Encounter, basis: Basis, directions: NDArray | None = None) -> None:
        self.model, self.basis, self.directions = model, basis, directions
        self._standard = [standardised(part) for part in basis.parts]
        self._to_own_units = list(map(Rescaling, self._standard, basis.parts))
        with serial_blas():
            self._parts = [
                condition(part.terms(model.cells.data), typicality(model.cells)) for part in self._standard
            ]
        self.terms = Terms.joined([part.terms for part in self._parts])
        self._shape = (-1, len(model.actions), self.terms.functions)
        self._shared = basis.shared
        self.genes = self.breadth if directions is None else len(directions)
        self._totals = self.terms.totaller(-model.solution.loss, offset=model.reference[1].optimum)

    def __reduce__(self) -> tuple[type, tuple[Encounter, Basis, NDArray | None]]:
        return Genetics, (self.model, self.basis, self.directions)  # compiled kernels do not travel

    @property
    def whole(self) -> bool:
        """Whether the genes reach every brain of the basis."""
        return self.directions is None

    @property
    def sparse(self) -> bool:
        """Whether a typical gene bears on only a small share of the data."""
        return self.whole and (
            self.terms.is_identity or self.terms.functions >= 16 * self.terms.values.shape[1]
        )

    @property
    def exact(self) -> bool:
        """Whether `fitness` is the true one: the cells are all the data, or all that the brain tells apart."""
        return type(self.model.cells) is Cells or all(isinstance(part, Lookup) for part in self.basis.parts)

    def fitness(self, genomes: NDArray) -> NDArray:
        """Exact on the model's cells."""
        return self._totals(self.by_action(self._expanded(genomes)))

    def weights(self, genomes: NDArray) -> NDArray:
        """(brains, actions, functions), on the functions of the basis itself."""
        genomes = self._expanded(genomes)
        if self._shared:
            return self._to_own_units[0](self._parts[0].weights(self.by_action(genomes)))
        blocks = np.split(genomes, np.flatnonzero(np.diff(self._owner)) + 1, axis=1)
        parts = zip(self._to_own_units, self._parts, blocks, strict=True)
        return self.by_action(np.hstack([rescale(part.weights(block)) for rescale, part, block in parts]))

    def genome(self, weights: NDArray, basis: Basis | None = None) -> NDArray:
        """The genes of one brain's weights (actions, functions), on this basis or on one with other units."""
        blocks = [weights] if self._shared else [row[self._owner == a] for a, row in enumerate(weights)]
        rescalings = map(Rescaling, (basis or self.basis).parts, self._standard)
        parts = zip(rescalings, self._parts, blocks, strict=True)
        return np.concatenate([part.genes(rescale(block)).ravel() for rescale, part, block in parts])

    @property
    def standard_basis(self) -> Basis:
        return Basis(self.basis.actions, tuple(self._standard))

    def centred(self, genomes: NDArray) -> NDArray:
        """Without what is added to every action alike, which changes no choice."""
        if self.directions is None:
            return self._centred(genomes)
        effective = self._centred(self.directions)
        return np.nan_to_num(genomes) @ effective @ np.linalg.pinv(effective, rtol=1e-9)

    def _expanded(self, genomes: NDArray) -> NDArray:
        return genomes if self.directions is None else genomes @ self.directions

    def _centred(self, genomes: NDArray) -> NDArray:
        if not self._shared:
            return genomes
        genes = self.by_action(genomes)
        return (genes - genes.mean(axis=1, keepdims=True)).reshape(genomes.shape)

    def founder(self, genome: NDArray) -> NDArray:
        """The same brain at the size of a random founder, for which mutations are sized."""
        centred = self.centred(genome[None] / (np.abs(genome).max() or 1))[0]
        return (centred * (np.sqrt(self.genes) / (np.linalg.norm(centred) or 1))).astype(np.float32)

    def affordable(self, brains: int) -> int:
        """That many, or as many as can be drawn and evaluated in about half a second."""
        nanoseconds = 10 * self.breadth + len(self.model.actions) * (
            self.terms.values.size / 8 + len(self.terms.values) / 4
        )
        return min(brains, int(5e8 / nanoseconds))

    @property
    def foreign(self) -> NDArray:
        """(actions, functions): the weights that no gene sets, since the function is another action's."""
        return self.by_action(np.ones((1, self.breadth)))[0] == 0

    @property
    def breadth(self) -> int:
        """The number of genes in the whole basis."""
        return self.terms.functions * (len(self.model.actions) if self._shared else 1)

    def terms_at(self, data: NDArray) -> Terms:
        """What `terms` is on the model's cells, at any data."""
        pairs = zip(self._parts, self._standard, strict=True)
        return Terms.joined([conditioning.applied(part.terms(data)) for conditioning, part in pairs])

    def leads(self, terms: Terms) -> NDArray:
        """(data, actions, genes): what each gene adds to each action's lead over the first."""
        matrix, actions = terms.matrix(), np.arange(len(self.model.actions))
        owner = actions.repeat(terms.functions) if self._shared else self._owner
        owned = (owner == actions[:, None]).astype(float)
        leads = np.tile(matrix, len(actions) if self._shared else 1)[:, None, :] * (owned - owned[0])
        return leads if self.directions is None else leads @ self.directions.T

    def by_action(self, genomes: NDArray) -> NDArray:
        if self._shared:
            return genomes.reshape(self._shape)
        spread = np.zeros((len(genomes), *self._shape[1:]), genomes.dtype)
        spread[:, self._owner, np.arange(self.breadth)] = genomes
        return spread

    @cached_property
    def _owner(self) -> NDArray:
        return np.repeat(np.arange(len(self._parts)), [part.terms.functions for part in self._parts])
