"""The mean over programs and its 95% interval, by double sampling for stratification."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

CONFIDENCE = 0.95
FEWEST = 30  # scored programs in a stratum that stands alone; fewer would understate its variance


@dataclass(frozen=True)
class Estimate:
    mean: float
    error: float
    interval: tuple[float, float]


def estimate(values: NDArray, strata: NDArray) -> Estimate:
    """`values` belong to the first programs of a pool with these `strata`, one for each pair of lives.

    The pool gives each stratum's share, and the error counts the doubt in those shares. NaN is a
    discarded program. With no more programs than values, this is the plain mean and Student's interval.
    """
    from scipy.special import stdtrit

    kept = ~np.isnan(values)
    count = int(kept.sum())
    if count < 2:
        return Estimate(np.nan, np.nan, (np.nan, np.nan))
    strata = _merged(strata, strata[: len(values)][kept])
    scored, values = strata[: len(values)], values[kept]
    own, sizes = scored[kept], np.bincount(scored[kept])
    pool = np.bincount(strata) * sizes / np.bincount(scored)  # less the share that would be discarded
    shares, means = pool / pool.sum(), np.bincount(own, values) / sizes
    mean = float(shares @ means)
    within = np.bincount(own, (values - means[own]) ** 2) / (sizes - 1)
    # The variance of the pool's own mean, and then of the estimate about that
    spread = (shares @ (within * (1 - 1 / sizes) + (means - mean) ** 2)) / (pool.sum() - 1)
    error = float(np.sqrt(spread + shares**2 @ (within * np.maximum(1 / sizes - 1 / pool, 0))))
    reach = float(stdtrit(count - 1, (1 + CONFIDENCE) / 2)) * error
    return Estimate(mean, error, (mean - reach, mean + reach))


def _merged(strata: NDArray, scored: NDArray) -> NDArray:
    """Join neighbouring strata until each has FEWEST scored programs, or only one is left."""
    groups, group, held = [], 0, 0
    for size in np.bincount(scored, minlength=strata.max() + 1).tolist():
        groups.append(group)
        held += size
        if held >= FEWEST:
            group, held = group + 1, 0
    return np.minimum(groups, max(group - 1, 0))[strata]
