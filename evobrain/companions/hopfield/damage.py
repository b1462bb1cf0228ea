"""What learning did to the constraints."""

import numpy as np
from numpy.typing import NDArray

from evobrain.companions.hopfield.clauses import Problem
from evobrain.companions.hopfield.mapping import Network, strongest, without_memory


def unstable(network: Network, state: NDArray) -> NDArray:
    """The nodes whose flip would lower the original energy."""
    return network.fields(state) * state < -network.rounding


def broken(problem: Problem, network: Network, state: NDArray) -> NDArray:
    """The violated clauses that the original weights would mend by one flip, for a net gain."""
    violated = problem.violated(state)
    mended = np.zeros_like(violated)
    for node in np.flatnonzero(unstable(network, state)[: len(problem.variables)]):
        flipped = state.copy()
        flipped[node] *= -1
        after = problem.violated(flipped)
        gained, lost = (problem.finite_weights[each].sum() for each in (violated & ~after, after & ~violated))
        if gained - lost > min(1e-12 * gained, 0.5):  # sums of whole weights are exact
            mended |= violated & ~after
    return mended


def recovered(original: NDArray, learned: NDArray) -> float:
    """The share of the original weights that are read back, with their signs, if their number is known."""
    pairs = int(np.count_nonzero(original)) // 2
    if not pairs:
        return np.nan
    residue = without_memory(learned)
    read = strongest(residue, pairs)
    return float((residue[read] * original[read] > 0).sum() / pairs)
