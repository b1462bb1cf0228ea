"""Populations confined to part of the space of weights, and new genes that let them out."""

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.bases.fitting import typicality
from evobrain.encounters.genetics import Genetics
from evobrain.encounters.terms import Terms
from evobrain.errors import InputError

CONTAINED = 1e-7  # what is left of a function, relative to its size, when others span it


class Subspace(Genetics):
    """Each gene moves the genome of the whole basis along one direction. NaN is a gene that is absent."""

    whole = False

    def __init__(self, outer: Genetics, directions: NDArray) -> None:
        vars(self).update(vars(outer))
        self.outer, self.directions, self.genes = outer, directions, len(directions)

    @classmethod
    def at_random(cls, outer: Genetics, genes: int, founder: NDArray | None, seed: int) -> "Subspace":
        """One that holds the founder, if there is one, as its first gene."""
        limits.require_within("subspace x weights", genes * outer.genes, limits.ARRAY_ENTRIES // 8)
        drawn = outer.centred(np.random.default_rng([seed, 1]).normal(size=(genes, outer.genes)))
        if founder is not None:
            drawn[0] = founder
        frame, sizes = np.linalg.qr(drawn.T)
        return cls(outer, (frame * np.where(np.diag(sizes) < 0, -1, 1)).T * np.sqrt(outer.genes / genes))

    @property
    def sparse(self) -> bool:
        return False

    def expanded(self, genomes: NDArray) -> NDArray:
        return np.where(np.isnan(genomes), 0.0, genomes) @ self.directions

    def fitness(self, genomes: NDArray) -> NDArray:
        return self.outer.fitness(self.expanded(genomes))

    def weights(self, genomes: NDArray) -> NDArray:
        return self.outer.weights(self.expanded(genomes))

    def centred(self, genomes: NDArray) -> NDArray:
        effective = self.outer.centred(self.directions)
        return np.nan_to_num(genomes) @ effective @ np.linalg.pinv(effective, rtol=1e-9)

    def leads(self, terms: Terms) -> NDArray:
        return self.outer.leads(terms) @ self.directions.T


class Breakout(Subspace):
    """The `first` genes, then a weight for each action on each function that only the `larger` basis has.

    A new function joins with zero weights, so that fitness is unchanged but for its cost.
    """

    def __init__(self, first: Genetics, larger: Genetics, rate: float, cost: float) -> None:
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
        if isinstance(first, Subspace):
            kept = first.directions @ kept

        count, weights = new.shape[1], typicality(first.model.cells)
        # A new power of a sense is that of its standardised reading, which disturbs the old weights least.
        singles = (np.tile(row, (self.actions, 1)) for row in np.eye(count))
        alone = np.array([larger.genome(single, larger.standard_basis)[:count] for single in singles])
        values = new @ alone.T
        beyond = (
            values
            if isinstance(first, Subspace)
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
        super().__init__(larger, np.vstack([kept, each_action]))
        self.first, self.rate, self.cost = first, rate, cost

    @property
    def sparse(self) -> bool:
        return self.first.sparse

    def carried(self, genomes: NDArray) -> NDArray:
        """(brains, new functions): which each has."""
        return ~np.isnan(self._new(genomes)).all(axis=2)

    def turn_over(self, genomes: NDArray, stream: int) -> None:
        """In place: with chance `rate`, a child gains a function chosen at random, or loses it if it has it."""
        rng, carried = np.random.default_rng(stream), self.carried(genomes)
        children = np.flatnonzero(rng.random(len(genomes)) < self.rate)
        carried[children, rng.integers(carried.shape[1], size=len(children))] ^= True
        weights = np.where(carried[:, :, None], np.nan_to_num(self._new(genomes)), np.nan)
        genomes[:, self.first.genes :] = weights.reshape(len(genomes), self.genes - self.first.genes)

    def _new(self, genomes: NDArray) -> NDArray:
        return genomes[:, self.first.genes :].reshape(len(genomes), len(self.functions), self.actions)
