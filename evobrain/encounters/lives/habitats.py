"""A world as brains on one basis meet it: their exact fitness there, and sampled lives."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.bases.fitting import Basis
from evobrain.encounters.lives import kernel
from evobrain.encounters.model import Encounter
from evobrain.encounters.terms import Terms
from evobrain.foundations.channels import Channel, translate
from evobrain.foundations.compilation import in_parallel


class Habitat:
    """Weights are (brains, actions, functions). The basis may have been fitted to another world."""

    def __init__(
        self, world: Encounter, channels: Sequence[Channel], basis: Basis, softmax: bool = False
    ) -> None:
        self.world, self.softmax = world, softmax
        self.terms = basis.terms(translate(world.cells.data, world.channels, channels))
        self.optimum = world.reference[1].optimum
        self._totals = self.terms.totaller(-world.solution.loss, offset=self.optimum)

    def exact(self, weights: NDArray) -> NDArray:
        return self._totals(_for_kernels(weights))

    def lived(self, weights: NDArray, encounters: int, stream: int) -> NDArray:
        """Each brain's mean value over its own encounters: a state, a datum, its action, an outcome."""
        out, terms = np.empty(len(weights)), self.terms
        choosing = min(encounters, len(terms.values)) * terms.values.shape[1] * weights.shape[1]
        arguments = _for_kernels(weights), out, stream, encounters, terms.columns, terms.values
        nanoseconds = len(out) * (1.5 * encounters + 0.5 * choosing)
        in_parallel(kernel.live, len(out), nanoseconds, *arguments, *self._events, *self._outcomes)
        return out

    def conduct(self, weights: NDArray) -> NDArray:
        """P(action | state) as (brains, states, actions)."""
        return conduct_on(self.terms, self.world.cells.likelihood, weights, self.softmax)

    def strategy(self, weights: NDArray, shares: NDArray) -> NDArray:
        """P(action | datum) as (data, actions), in a population with those shares of such brains."""
        terms, out = self.terms, np.zeros(self.world.solution.G.shape)
        arguments = _for_kernels(weights), shares, terms.columns, terms.values, self.softmax, out
        in_parallel(kernel.strategy, len(out), 5 * len(weights) * out.size, *arguments)
        return out

    @cached_property
    def _events(self) -> tuple[NDArray, NDArray]:
        joint = self.world.prior[:, None] * self.world.cells.likelihood
        state, datum = np.nonzero(joint)
        pairs = (state * len(self.world.actions) << 32 | datum).astype(np.uint64)
        chances = np.zeros(1 << (len(pairs) - 1).bit_length())  # so that whole bits pick a slot evenly
        chances[: len(pairs)] = joint[joint > 0]
        keep, alias = kernel.alias_table(chances)
        sides = np.column_stack([np.where(keep > 0, np.arange(len(keep)), alias), alias])
        return _as_bits(keep), pairs[np.minimum(sides, len(pairs) - 1)].ravel()

    @cached_property
    def _outcomes(self) -> tuple[NDArray, NDArray]:
        outcomes, shape = self.world.outcomes, (self.world.payoff.size, -1)
        return _as_bits(outcomes.chances.reshape(shape).T.cumsum(axis=0)[:-1]), outcomes.values.reshape(
            shape
        ).T.copy()


def conduct_on(terms: Terms, likelihood: NDArray, weights: NDArray, softmax: bool = True) -> NDArray:
    out = np.zeros((len(weights), len(likelihood), weights.shape[1]))
    arguments = _for_kernels(weights), terms.columns, terms.values, likelihood.T.copy(), softmax, out
    in_parallel(kernel.conduct, len(out), len(terms.values) * (out.size + 10 * len(out)), *arguments)
    return out


def _as_bits(chances: NDArray) -> NDArray:
    """The 64-bit number that a random one falls below with that chance."""
    return np.ascontiguousarray(np.clip(chances, 0, 1 - 2.0**-53) * 2.0**64).astype(np.uint64)


def _for_kernels(weights: NDArray) -> NDArray:
    return np.require(weights, None, ["C", "W"])
