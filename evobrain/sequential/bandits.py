"""The Bayes-optimal bandit, by backward induction over every record of wins and losses."""

from math import comb

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.errors import InputError
from evobrain.foundations.compilation import compiled
from evobrain.sequential.model import Bandit


def horizon_of(bandit: Bandit, most_records: int) -> int:
    if bandit.horizon is None:
        raise InputError("horizon: a bandit with unknown arms needs one")
    records = comb(bandit.horizon - 1 + bandit.priors.size, bandit.priors.size)
    if records > most_records:
        raise InputError(
            f"horizon: {bandit.horizon:,} pulls of {len(bandit.actions)} arms make more records of wins and losses than the limit of {most_records:,}"
        )
    limits.require_within(
        "records of wins and losses x arms", records * len(bandit.actions), 25 * most_records
    )
    return bandit.horizon


def first_pull(bandit: Bandit) -> NDArray:
    """Q* of each arm."""
    horizon, counts = horizon_of(bandit, limits.BANDIT_RECORDS), bandit.priors.size
    # ways[i, n]: the records of n pulls that i + 1 counts can hold
    ways = np.array([[comb(n + i, i) for n in range(horizon)] for i in range(counts)], np.int64)
    return _induct(bandit.priors.ravel().astype(float), ways, horizon, float(bandit.discount))


def best_arm_known(bandit: Bandit) -> float:
    """The mean of the highest chance."""
    from scipy.integrate import quad
    from scipy.special import betainc

    wins, losses = bandit.priors.T
    mean = wins / (wins + losses)
    # A sharp prior is a step too narrow for the quadrature to find by itself.
    steps = mean + np.sqrt(mean * (1 - mean) / (wins + losses + 1)) * np.array([[-30], [-6], [0], [6], [30]])
    points = np.unique(steps.clip(0, 1).round(12))
    return quad(lambda x: 1 - betainc(wins, losses, x).prod(), 0, 1, points=points, limit=500 + len(points))[
        0
    ]


@compiled
def _induct(priors: NDArray, ways: NDArray, horizon: int, discount: float) -> NDArray:
    """Records of one length are ranked by their running sums, in colexicographic order.

    Adding one to a count raises every sum from there on, and so moves the rank by a sum of `ways`.
    """
    last = len(priors) - 1
    later, now = np.zeros(ways[last, horizon - 1]), np.zeros(ways[last, horizon - 1])
    sums, Q = np.zeros(last + 2, np.int64), np.zeros(len(priors) // 2)  # sums[i]: of the counts before i
    for pulls in range(horizon - 1, -1, -1):
        sums[:] = 0
        sums[last + 1], goes_on = pulls, pulls < horizon - 1
        for rank in range(ways[last, pulls]):
            moved, best = rank, 0.0
            for arm in range(len(Q) - 1, -1, -1):
                i = 2 * arm
                moved += ways[i + 1, sums[i + 2]] if i + 1 < last else 0
                after_loss = later[moved] if goes_on else 0.0
                moved += ways[i, sums[i + 1]]
                after_win = later[moved] if goes_on else 0.0
                wins = priors[i] + (sums[i + 1] - sums[i])
                losses = priors[i + 1] + (sums[i + 2] - sums[i + 1])
                Q[arm] = (wins * (1 + discount * after_win) + losses * discount * after_loss) / (
                    wins + losses
                )
                best = max(best, Q[arm])
            now[rank], i = best, 1
            while i < last and sums[i] == sums[i + 1]:
                sums[i], i = 0, i + 1
            sums[i] += 1
        later, now = now, later
    return Q
