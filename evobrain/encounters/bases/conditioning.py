"""Genes that are equally worth mutating, however the basis functions are scaled or correlated.

The functions that every datum uses (numeric senses, posteriors, a user's array) are whitened, and
genes are the weights on the result. This changes no brain that the basis can express, and uses the
senses alone, never the payoffs. Indicators are left as they are, since whitening would make them dense.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.terms import Terms

PASSES = 2
MOST_WHITENED = 400  # functions; more are only rescaled
MOST_ROWS = 4096  # a sample of this many data shows the correlations well enough
REDUNDANT = 1e-9  # a direction this much weaker than the strongest is rounding noise


@dataclass(frozen=True, eq=False)
class Conditioning:
    terms: Terms  # the conditioned functions
    functions: NDArray  # which were changed
    scale: NDArray
    mixing: NDArray | None

    def weights(self, genes: NDArray) -> NDArray:
        """Weights on the original functions, along the last axis."""
        if not len(self.functions):
            return genes
        weights = genes.astype(float)
        changed = weights[..., self.functions]
        weights[..., self.functions] = (
            changed if self.mixing is None else changed @ self.mixing.T
        ) * self.scale
        return weights

    def genes(self, weights: NDArray) -> NDArray:
        """The inverse of `weights`."""
        genes = weights.astype(float)
        changed = genes[..., self.functions] / self.scale
        genes[..., self.functions] = (
            changed if self.mixing is None else changed @ np.linalg.inv(self.mixing).T
        )
        return genes

    def applied(self, terms: Terms) -> Terms:
        """The conditioned functions at other data."""
        matrix = terms.matrix()
        changed = matrix[:, self.functions] * self.scale
        matrix[:, self.functions] = changed if self.mixing is None else changed @ self.mixing
        return Terms.dense(matrix)


def condition(terms: Terms, typicality: NDArray) -> Conditioning:
    slots = np.flatnonzero((terms.columns == terms.columns[0]).all(axis=0))
    if terms.is_identity or not len(slots):
        return Conditioning(terms, slots[:0], np.ones(0), None)
    values = terms.values.copy()
    steady = values if len(slots) == values.shape[1] else values[:, slots]
    scale = 1 / _typical_size(steady, typicality)
    steady *= scale
    mixing = None
    if 1 < len(slots) <= MOST_WHITENED:
        mixing = _whitening(*_typical_rows(steady, typicality))
        steady = steady @ mixing
    values[:, slots] = steady
    return Conditioning(Terms(terms.columns, values, terms.functions), terms.columns[0, slots], scale, mixing)


def _typical_size(values: NDArray, weights: NDArray) -> NDArray:
    """Of each column where it is not zero. Low powers keep heavy tails from deciding it."""
    root = np.sqrt(np.abs(values))
    above, below = weights @ root, weights @ np.sqrt(root, out=root)
    size = np.divide(above, below, out=np.ones_like(above), where=below > 0) ** 4
    return np.maximum(size, 1e-150)


def _typical_rows(values: NDArray, weights: NDArray) -> tuple[NDArray, NDArray]:
    if len(values) <= MOST_ROWS:
        return values, weights
    # At random, since a fixed stride can keep step with the order of the cells.
    rows = np.random.default_rng(0).choice(len(values), MOST_ROWS, p=weights / weights.sum())
    return values[rows], np.ones(MOST_ROWS)


def _whitening(values: NDArray, weights: NDArray) -> NDArray:
    """Spread the rows' directions evenly (Tyler's iteration), as only their direction affects a choice."""
    count = values.shape[1]
    mixing = np.eye(count)
    for _ in range(PASSES):
        rows = values @ mixing
        lengths = np.linalg.norm(rows, axis=1)
        rows *= (np.sqrt(weights) / np.maximum(lengths, 1e-150))[:, None]
        _, strengths, directions = np.linalg.svd(np.linalg.qr(rows, mode="r"), full_matrices=False)
        real = strengths > REDUNDANT * strengths[0]
        mixing += mixing @ (directions[real].T * (strengths[0] / strengths[real] - 1)) @ directions[real]
    # A typical row keeps about the length that it would have as so many indicators.
    length = np.median(np.linalg.norm(values @ mixing, axis=1))
    return mixing * (np.sqrt(count) / length if length else 1)
