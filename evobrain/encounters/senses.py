"""Senses: P(reading | state) for one or more channels. Senses are independent given the state."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.laws import Law
from evobrain.foundations.channels import Channel, positions
from evobrain.foundations.probability import logarithm

NEGLIGIBLE_TAIL = 1e-30  # of a count, left unlisted


@dataclass(frozen=True, eq=False)
class Listed:
    """Finitely many readings: the levels of one sense, or the distinct rows of an observed table."""

    channels: tuple[Channel, ...]
    data: NDArray  # (readings, channels)
    likelihood: NDArray  # (states, readings)

    def log_likelihood(self, data: NDArray) -> NDArray:
        found = positions(data, self.data)
        return np.where(found >= 0, logarithm(self.likelihood)[:, found], -np.inf)

    def draw(self, state: int, uniforms: NDArray) -> NDArray:
        cumulative = np.cumsum(self.likelihood[state])
        return self.data[np.searchsorted(cumulative, uniforms[:, 0] * cumulative[-1])]


@dataclass(frozen=True, eq=False)
class Numeric:
    """A continuous measurement or a count, with a law for each state."""

    channels: tuple[Channel]
    laws: tuple[Law, ...]

    def log_likelihood(self, data: NDArray) -> NDArray:
        return np.array([law.log_density(data[:, 0]) for law in self.laws])

    def draw(self, state: int, uniforms: NDArray) -> NDArray:
        return self.laws[state].frozen.ppf(uniforms)

    def at_scores(self, state: int, z: NDArray) -> NDArray:
        return self.laws[state].at_scores(z)

    def scores(self, state: int, data: NDArray) -> NDArray:
        return self.laws[state].scores(data)

    def masses(self, lower: NDArray, upper: NDArray) -> NDArray:
        return np.array([law.mass(lower, upper) for law in self.laws])

    def listed(self, most: int) -> Listed | None:
        """The counts that occur, if this is a count and they are no more than `most`."""
        if not self.laws[0].is_count:
            return None
        counts = np.zeros(0)
        for law in self.laws:
            middle = law.frozen.median()
            reaches = 2.0 ** np.arange(most.bit_length())
            spent = [
                law.mass(-np.inf * reaches, middle - reaches),
                law.mass(middle + reaches, np.inf * reaches),
            ]
            below, above = (reaches[tail <= NEGLIGIBLE_TAIL] for tail in spent)
            if not (len(below) and len(above)):
                return None
            span = np.arange(middle - below[0], middle + above[0] + 1)
            counts = np.union1d(counts, span[law.frozen.pmf(span) > NEGLIGIBLE_TAIL])
            if len(counts) > most:
                return None
        likelihood = np.array([law.frozen.pmf(counts) for law in self.laws])
        return Listed(self.channels, counts[:, None], likelihood / likelihood.sum(axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class CorrelatedNormals:
    channels: tuple[Channel, ...]
    means: NDArray  # (states, channels)
    factors: NDArray  # (states, channels, channels): Cholesky factors of the covariances

    def log_likelihood(self, data: NDArray) -> NDArray:
        """A missing reading is integrated out."""
        log = np.zeros((len(self.means), len(data)))
        seen = ~np.isnan(data)
        for present in seen[:1] if seen.all() else np.unique(seen[seen.any(axis=1)], axis=0):
            rows = (seen == present).all(axis=1)
            for state, (mean, full) in enumerate(zip(self.means, self.factors, strict=True)):
                factor = np.linalg.cholesky(full[present] @ full[present].T)
                scores = np.linalg.inv(factor) @ (data[rows] - mean)[:, present].T
                log[state, rows] = -0.5 * (scores**2).sum(axis=0) - np.log(np.diag(factor)).sum()
        return log

    def draw(self, state: int, uniforms: NDArray) -> NDArray:
        return self.at_scores(state, Law("norm", {}).frozen.ppf(uniforms))

    def at_scores(self, state: int, z: NDArray) -> NDArray:
        return self.means[state] + z @ self.factors[state].T

    def scores(self, state: int, data: NDArray) -> NDArray:
        return (data - self.means[state]) @ np.linalg.inv(self.factors[state]).T


Sense = Listed | Numeric | CorrelatedNormals


def channels_of(senses: Sequence[Sense]) -> tuple[Channel, ...]:
    return tuple(channel for sense in senses for channel in sense.channels)


def columns_of(senses: Sequence[Sense], data: NDArray) -> Iterator[tuple[Sense, NDArray]]:
    start = 0
    for sense in senses:
        yield sense, data if len(senses) == 1 else data[:, start : start + len(sense.channels)]
        start += len(sense.channels)


def log_likelihood(senses: Sequence[Sense], states: int, data: NDArray) -> NDArray:
    """log P(datum | state) as (states, data). A reading that no state explains, or none, says nothing."""
    total = np.zeros((states, len(data)))
    for sense, readings in columns_of(senses, data):
        log = sense.log_likelihood(readings)
        total += np.where(np.isneginf(log).all(axis=0), 0, log)
    return total
