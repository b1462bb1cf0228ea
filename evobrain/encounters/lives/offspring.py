"""The map from a life's payoff to its offspring.

Offspring are in proportion to the life's mean payoff above a baseline that is fixed before the run.
That map is affine, so selection follows expected value. A baseline that moved with the generation's
unluckiest life would forgive rare disasters.
"""

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.lotteries import Lotteries
from evobrain.encounters.stakes import viable_actions

NEGLIGIBLE_RISK = 1e-9


def lowest_life(prior: NDArray, outcomes: Lotteries, encounters: int | None) -> float:
    """A mean payoff that even the worst brain falls below in at most one life in 1 / NEGLIGIBLE_RISK.

    This is Chernoff's bound, for a brain that knows the state and does its worst short of a ruinous action.
    None is an endless life.
    """
    prior, chances, values = prior[prior > 0], outcomes.chances[prior > 0], outcomes.values[prior > 0]
    possible = np.where(chances > 0, values, np.nan)
    viable = viable_actions(prior, *(end(possible, axis=2, keepdims=True) for end in (np.nanmin, np.nanmax)))
    chances, values = chances[:, viable], values[:, viable]
    if not encounters:
        return float((prior * (chances * values).sum(axis=2).min(axis=1)).sum())
    worst, best = values[chances > 0].min(), values[chances > 0].max()
    if worst == best:
        return float(worst)
    scaled, bound = np.clip((values - worst) / (best - worst), 0, 1), 0.0
    for tilt in 2.0 ** np.arange(-16, 40, 0.5):
        moment = (prior * (chances * np.exp(-tilt * scaled)).sum(axis=2).max(axis=1)).sum()
        bound = max(bound, (np.log(NEGLIGIBLE_RISK) / encounters - np.log(moment)) / tilt)
    return float(worst + (best - worst) * bound)
