"""Which actions set the scale of what is at stake. A dominated action with a huge penalty does not."""

import numpy as np
from numpy.typing import NDArray

RUINOUS = 10  # times the range of payoffs among the actions that are not dominated


def viable_actions(prior: NDArray, lowest: NDArray, highest: NDArray) -> NDArray:
    """All but the ruinous: those that are dominated, and would stretch the range of payoffs tenfold.

    The arrays are each action's worst and best outcome, as (states, actions, the rival's actions). Without
    a rival the last axis has length 1.
    """
    prior, lowest, highest = prior[prior > 0], lowest[prior > 0], highest[prior > 0]

    def among(array: NDArray, actions: NDArray) -> NDArray:
        return array[:, actions][:, :, actions if array.shape[2] > 1 else [0]]

    def extent(actions: NDArray) -> float:
        return float(
            prior @ (among(highest, actions).max(axis=(1, 2)) - among(lowest, actions).min(axis=(1, 2)))
        )

    kept = np.arange(lowest.shape[1])
    while (dominated := _dominated(among(lowest, kept), among(highest, kept))).any():
        kept = kept[~dominated]
    viable = np.isin(np.arange(lowest.shape[1]), kept)
    extents = np.array([extent(np.r_[kept, action]) for action in np.flatnonzero(~viable)])
    # Where one action dominates all, the mildest of the others gives the scale.
    scale = (len(kept) > 1 and extent(kept)) or extents[extents > 0].min(initial=np.inf)
    viable[~viable] = extents <= RUINOUS * scale
    return viable


def _dominated(lowest: NDArray, highest: NDArray) -> NDArray:
    """Whether another action is never worse, and sometimes better."""
    low, high = (array.swapaxes(0, 1).reshape(array.shape[1], -1) for array in (lowest, highest))
    dominated = np.zeros(len(low), bool)
    for action, own in enumerate(high):
        rivals = low[(low[:, :16] >= own[:16]).all(axis=1)]  # a few entries rule most out
        dominated[action] = ((rivals >= own).all(axis=1) & (rivals > low[action]).any(axis=1)).any()
    return dominated
