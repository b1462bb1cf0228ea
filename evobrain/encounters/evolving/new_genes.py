"""New genes, which let a population out of its first basis."""

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.bases.fitting import typicality
from evobrain.encounters.genetics import Genetics
from evobrain.errors import InputError
from evobrain.evolution.encodings import Encoding, Subspace

GENE_RATE = 0.001
CONTAINED = 1e-7  # what is left of a function, relative to its size, when others span it


class NewGenes(Subspace):
    """The `first` genes, then a weight for each action on each function that only the `larger` basis has.

    A new function joins with zero weights, so that fitness is unchanged but for its cost.
    """

    def __init__(
        self, first: Genetics, encoding: Encoding, larger: Genetics, rate: float, price: float
    ) -> None:
        if not (first.basis.shared and larger.basis.shared):
            raise InputError("expected bases that all actions share")
        limits.require_within("weights", larger.genes, limits.BREAKOUT_WEIGHTS)
        data, self.actions = first.model.cells.data, len(first.model.actions)
        limits.require_within("data x functions", len(data) * larger.genes, limits.ARRAY_ENTRIES // 2)
        old, new = first.terms.matrix(), larger.terms.matrix()
        within = np.linalg.lstsq(new, old, rcond=1e-11)[0].T
        if np.abs(new @ within.T - old).max() > CONTAINED * np.abs(old).max():
            raise InputError(
                f"expected a basis that contains {first.basis.name}, but {larger.basis.name} does not"
            )
        kept = np.kron(np.eye(self.actions), within)
        if isinstance(encoding, Subspace):
            kept = encoding.directions @ kept

        count, weights = new.shape[1], typicality(first.model.cells)
        # A new power of a sense is that of its standardised reading, which disturbs the old weights least.
        singles = (np.tile(row, (self.actions, 1)) for row in np.eye(count))
        alone = np.array([larger.genome(single, larger.standard_basis)[:count] for single in singles])
        values = new @ alone.T
        beyond = (
            values
            if isinstance(encoding, Subspace)
            else values - old @ np.linalg.lstsq(old, values, rcond=1e-11)[0]
        )
        self.functions = np.flatnonzero(
            np.linalg.norm(beyond, axis=0) > CONTAINED * np.linalg.norm(values, axis=0)
        )
        if not len(self.functions):
            raise InputError(f"{larger.basis.name} has no function that {first.basis.name} lacks")
        values = np.abs(values[:, self.functions])
        added = alone[self.functions] * (weights @ (values > 0) / (weights @ np.sqrt(values)))[:, None] ** 2
        each_action = np.einsum("ab,fg->fabg", np.eye(self.actions), added).reshape(-1, larger.genes)
        super().__init__(np.vstack([kept, each_action]))
        self.first, self.rate, self.price = encoding, rate, price

    def encode(self, genes: NDArray) -> NDArray:
        return np.r_[self.first.encode(genes), np.zeros(self.length - self.first.length)]

    def prepare(self, genomes: NDArray) -> None:
        genomes[:, self.first.length :] = np.nan

    def cost(self, genomes: NDArray) -> NDArray | None:
        return self.price * self.carried(genomes).sum(axis=1) if self.price else None

    def carried(self, genomes: NDArray) -> NDArray:
        """(brains, new functions): which each has."""
        return ~np.isnan(self._new(genomes)).all(axis=2)

    def mutate(self, genomes: NDArray, stream: int) -> None:
        """In place: with chance `rate`, a child gains a function chosen at random, or loses it if it has it."""
        rng, carried = np.random.default_rng(stream), self.carried(genomes)
        children = np.flatnonzero(rng.random(len(genomes)) < self.rate)
        carried[children, rng.integers(carried.shape[1], size=len(children))] ^= True
        weights = np.where(carried[:, :, None], np.nan_to_num(self._new(genomes)), np.nan)
        genomes[:, self.first.length :] = weights.reshape(len(genomes), self.length - self.first.length)

    def _new(self, genomes: NDArray) -> NDArray:
        return genomes[:, self.first.length :].reshape(len(genomes), len(self.functions), self.actions)
