"""The 95% interval of a mean over replicates."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

# Words in the name of a figure that say what values it can take
SHARES = {
    "strategy",
    "share",
    "ess",
    "nearest",
    "equilibria",
    "unseen",
    "neutrality",
    "spread",
    "distance",
    "lethal",
    "extent",
    "rate",
    "fixation",
    "neutral",
    "carriers",
    "probability",
    "implied",
    "lowest",
    "highest",
}
AMOUNTS = {
    "regret",
    "gap",
    "tolerance",
    "advantage",
    "error",
    "generations",
    "converged",
    "count",
    "found",
    "cells",
    "genes",
    "length",
    "rises",
    "rising",
    "falls",
    "breakpoints",
    "bits",
    "information",
    "worth",
    "alone",
    "unexplained",
    "positives",
}


def possible_range(name: str) -> tuple[float, float]:
    words = set(name.split("_"))
    if "correlation" in words and "length" not in words:
        return -1, 1
    if name == "perfect_information" or "lead" in words:
        return -np.inf, np.inf
    return (0, 1) if words & SHARES else (0, np.inf) if words & AMOUNTS else (-np.inf, np.inf)


def mean_and_interval(
    values: NDArray, counted: NDArray, yes_or_no: bool, possible: tuple[Any, Any] = (-np.inf, np.inf)
) -> tuple[NDArray, NDArray, NDArray]:
    """Over the last axis of `counted`: Student's 95% interval, or Wilson's for a share.

    A NaN from a run that did not fail makes the mean NaN, since leaving it out would bias the mean.
    The interval stays within what is `possible`.
    """
    axis = counted.ndim - 1
    counted = counted.reshape(counted.shape + (1,) * (values.ndim - counted.ndim))
    count = counted.sum(axis)
    with np.errstate(all="ignore"):
        mean = np.where(counted, values, 0).sum(axis) / count
        if yes_or_no:
            z = special.ndtri(0.975)
            centre = (count * mean + z**2 / 2) / (count + z**2)
            half = z * np.sqrt(count * mean * (1 - mean) + z**2 / 4) / (count + z**2)
            return mean, np.clip(centre - half, 0, mean), np.clip(centre + half, mean, 1)
        squares = (np.where(counted, values - np.expand_dims(mean, axis), 0) ** 2).sum(axis)
        half = special.stdtrit(count - 1, 0.975) * np.sqrt(squares / (count - 1) / count)
    low, high = np.minimum(possible[0], mean), np.maximum(possible[1], mean)
    return mean, np.maximum(mean - half, low), np.minimum(mean + half, high)
