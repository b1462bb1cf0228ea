"""Quasi-Monte Carlo cells, for worlds whose sense data cannot be listed."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.cells import Sample
from evobrain.encounters.probability import posterior
from evobrain.encounters.senses import Sense, channels_of, columns_of, log_likelihood
from evobrain.machine import serial_blas

# Evolution is guided by one sample. Every figure reported comes from a larger, independent one.
SEARCH_POINTS = 2**13
SCORING_BATCHES, SCORING_POINTS = 16, 2**14
BITS = 30


def search_sample(senses: Sequence[Sense], states: int) -> Sample:
    return _sample(senses, states, SEARCH_POINTS, range(1))


def scoring_sample(senses: Sequence[Sense], states: int) -> Sample:
    return _sample(senses, states, SCORING_POINTS, range(1, 1 + SCORING_BATCHES))


def standard_error(sample: Sample, shares: NDArray) -> float:
    """Of the sum of one number for each cell, from the scatter between batches."""
    estimates = shares.reshape(sample.batches, -1).sum(axis=1) * sample.batches
    return float(estimates.std(ddof=1) / np.sqrt(sample.batches))


def _sample(senses: Sequence[Sense], states: int, points: int, seeds: range) -> Sample:
    with serial_blas():
        data, likelihood = zip(*(_batch(senses, states, points, seed) for seed in seeds), strict=True)
    return Sample(np.vstack(data), np.hstack(likelihood) / len(seeds), len(seeds))


def _batch(senses: Sequence[Sense], states: int, points: int, seed: int) -> tuple[NDArray, NDArray]:
    """As many points from each state, however rare, weighted as draws from their even mixture."""
    from scipy.stats import qmc

    doublings = max(4, round(np.log2(points / states)))
    drawn = []
    for state in range(states):
        sobol = qmc.Sobol(len(channels_of(senses)), bits=BITS, rng=np.random.default_rng([seed, state]))
        uniforms = sobol.random_base2(doublings) + 2.0 ** -(BITS + 1)  # never exactly 0
        drawn.append(np.hstack([sense.draw(state, part) for sense, part in columns_of(senses, uniforms)]))
    data = np.vstack(drawn)
    likelihood = posterior(np.ones(states), log_likelihood(senses, states, data)) / 2**doublings

    # Nudge the points' weights until every state's row sums to 1 (control variates). The sample is then
    # a world in its own right: posteriors and the blind value are exact, and the error is smaller.
    nudge = np.linalg.lstsq(likelihood @ likelihood.T, 1 - likelihood.sum(axis=1), rcond=1e-10)[0]
    likelihood *= np.maximum(1 + nudge @ likelihood, 0)
    return data, likelihood / likelihood.sum(axis=1, keepdims=True)
