"""Rows of probabilities as people write them, and Bayes' theorem."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evobrain.errors import InputError

MOST_ROUNDING = 0.025  # a sixth, written 0.17 six times, misses by 0.02


def normalised(row: ArrayLike) -> NDArray:
    """The row scaled to sum to 1, if rounding to the decimals written (two or more) explains the miss."""
    chances = np.asarray(row, float)
    wrong = chances[~((chances >= 0) & (chances <= 1 + 1e-9))]
    if len(wrong):
        raise InputError(f"expected probabilities from 0 to 1, got {wrong[0]:g}")
    total = chances.sum()
    if abs(total - 1) > 1e-6 and abs(total - 1) > min(_rounding(chances), MOST_ROUNDING) + 1e-12:
        raise InputError(f"probabilities sum to {total:.8g}; expected 1")
    return chances / total


def _rounding(chances: NDArray) -> float:
    slack = np.zeros(len(chances))
    for decimals in range(7, 1, -1):
        slack[np.abs(np.round(chances, decimals) - chances) < 1e-12] = 0.5 * 10.0**-decimals
    return slack[(chances > 0) & (chances < 1)].sum()


def logarithm(chances: NDArray) -> NDArray:
    with np.errstate(divide="ignore"):
        return np.log(chances)


def posterior(prior: NDArray, log_likelihood: NDArray) -> NDArray:
    """P(state | datum) as (states, data), safe in the tails (2.8). An impossible datum leaves the prior."""
    log_prior = logarithm(prior)[:, None]
    log_joint = log_prior + log_likelihood
    log_joint = np.where(np.isneginf(log_joint).all(axis=0), log_prior, log_joint)
    joint = np.exp(log_joint - log_joint.max(axis=0))
    return joint / joint.sum(axis=0)


def softmax_chances(scores: NDArray) -> NDArray:
    """In proportion to exp of the scores along the last axis."""
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def sampled_means(chances: NDArray, values: NDArray, draws: int, rng: np.random.Generator) -> NDArray:
    """For each individual, along the first axis of `chances`: the mean of that many draws among the values.

    Draws are independent, so only how often each value occurs need be drawn.
    """
    chances = chances.reshape(len(chances), -1)
    counts = rng.multinomial(draws, chances / chances.sum(axis=1, keepdims=True))
    return (counts * values.ravel()).sum(axis=1) / draws
