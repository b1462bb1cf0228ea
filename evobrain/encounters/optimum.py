"""The requirement equation on a world's cells."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

CONVERGED = 1e-3  # of the gap between the blind value and the optimum
ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class Solution:
    G: NDArray  # (cells, actions)
    loss: NDArray  # max_a G - G. Regret is a sum of these, which no offset in the payoffs can swamp
    optimum: float
    blind: float
    blind_action: int
    perfect_information: float

    @property
    def choice(self) -> NDArray:
        return self.loss.argmin(axis=1)

    @property
    def least_regret(self) -> float:
        """0, unless readings that call for different actions round to the same float."""
        return float(self.loss.min(axis=1).sum())

    @property
    def gap(self) -> float:
        """optimum - blind: what the senses are worth."""
        return float(self.loss[:, self.blind_action].sum())

    @property
    def senses_matter(self) -> bool:
        return self.gap > ROUNDING * abs(self.optimum)

    @property
    def tolerance(self) -> float:
        """The regret at which a brain has converged.

        Where senses are worth nothing it must match the blind action, to 1e-12 of the next best's regret.
        """
        if self.senses_matter:
            return CONVERGED * self.gap
        regrets = self.loss.sum(axis=0)
        return 2 * self.gap + 1e-12 * float(min(regrets[regrets > 2 * self.gap], default=0.0))


def solve_cells(
    prior: NDArray, likelihood: NDArray, payoff: NDArray, unresolved: NDArray | None = None
) -> Solution:
    """`unresolved` is what every action loses in each cell, beside a choice among the readings within it."""
    joint = prior[:, None] * likelihood
    G = np.einsum("sd,sa->da", joint, payoff)  # (2.5); einsum, unlike BLAS, ignores the thread count
    cost = np.einsum("sd,sa->da", joint, payoff.max(axis=1, keepdims=True) - payoff)
    loss = cost - cost.min(axis=1, keepdims=True)
    loss[loss <= ROUNDING * cost] = 0  # a tie, which goes to the action listed first

    beyond = 0.0 if unresolved is None else unresolved.sum()
    if unresolved is not None:
        loss += unresolved[:, None]
    regrets = loss.sum(axis=0)
    blind_action = int(np.argmax(regrets <= regrets.min() * (1 + ROUNDING)))
    blind = float((prior * payoff[:, blind_action]).sum())
    perfect = float((prior * payoff.max(axis=1)).sum())
    optimum = (
        float(np.clip(G.max(axis=1).sum() + beyond, blind, perfect)) if regrets[blind_action] else blind
    )  # (2.7)
    return Solution(G, loss, optimum, blind, blind_action, perfect)
