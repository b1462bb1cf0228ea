"""Distributions for importance sampling: a state's own, tilted towards readings that are rare in it.

A tilt shifts and widens the normal scores of the continuous readings, and gives the levels other
chances. Tilts are fitted by the cross-entropy method, one to each cluster of costly readings.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.laws import FARTHEST_SCORE
from evobrain.encounters.piles import piles
from evobrain.encounters.senses import CorrelatedNormals, Listed, Numeric, Sense, channels_of
from evobrain.foundations.channels import positions
from evobrain.foundations.probability import logarithm

MOST_COUNTS = 2**14  # a count with more values is tilted as a continuous reading is
NEW_CLUSTERS = 3  # in each later round
ELITE = 96  # points that weigh equally in a fit, however much weightier the first is


@dataclass(frozen=True, eq=False)
class Tilt:
    state: int
    mean: NDArray  # of each normal score
    spread: NDArray
    chances: NDArray  # of the levels of every listed sense, end to end


@dataclass(frozen=True, eq=False)
class Points:
    data: NDArray
    levels: Any  # sparse (points, levels): which level each listed sense has
    log_likelihood: NDArray  # (states, points)


class Tilting:
    """Draws from tilts of these senses, gives their densities, and fits them."""

    def __init__(self, senses: Sequence[Sense], states: int) -> None:
        self.width = len(channels_of(senses))
        self.listed: list[tuple[Listed, slice]] = []
        self.scored: list[tuple[Numeric | CorrelatedNormals, slice]] = []
        start, movable = 0, []
        for sense in senses:
            columns, start = slice(start, start + len(sense.channels)), start + len(sense.channels)
            sense = (isinstance(sense, Numeric) and sense.listed(MOST_COUNTS)) or sense
            if isinstance(sense, Listed):
                self.listed.append((sense, columns))
            else:
                self.scored.append((sense, columns))
                # Readings that pile up on one float have no one score.
                movable += [not (isinstance(sense, Numeric) and piles(sense))] * len(sense.channels)
        self.movable = np.array(movable, bool)
        self.sizes = np.array([len(sense.data) for sense, _ in self.listed], int)
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.chances = np.hstack([np.zeros((states, 0)), *(sense.likelihood for sense, _ in self.listed)])

    def widened(self, state: int, spread: float) -> Tilt:
        chances = self._normalised(self.chances[state] ** spread**-2)
        return Tilt(state, np.zeros(len(self.movable)), np.where(self.movable, spread, 1.0), chances)

    def one_by_one(self, state: int, spread: float) -> list[Tilt]:
        """Each widens a single continuous reading, as a rule with a threshold on each sense needs."""
        plain, alone = self.widened(state, 1.0), np.eye(len(self.movable), dtype=bool)[self.movable]
        return [replace(plain, spread=np.where(axis, spread, 1.0)) for axis in alone]

    def draw(self, tilts: Sequence[Tilt], uniforms: NDArray) -> NDArray:
        """(tilts, points, channels), from uniform numbers of that shape."""
        from scipy.special import ndtri

        (mean, spread, chances), data, used = _stacked(tilts), np.empty(uniforms.shape), 0
        for (listed, columns), start in zip(self.listed, self.starts, strict=True):
            for own, cumulative in enumerate(chances[:, start : start + len(listed.data)].cumsum(axis=1)):
                level = cumulative.searchsorted(uniforms[own, :, columns.start] * cumulative[-1])
                data[own, :, columns] = listed.data[level]
        states = np.array([tilt.state for tilt in tilts])
        for sense, columns in self.scored:
            axes, used = slice(used, used + len(sense.channels)), used + len(sense.channels)
            z = mean[:, None, axes] + spread[:, None, axes] * ndtri(uniforms[..., columns])
            for state in np.unique(states):
                own = states == state
                data[own, :, columns] = sense.at_scores(state, z[own].clip(-FARTHEST_SCORE, FARTHEST_SCORE))
        return np.nan_to_num(data, nan=limits.MAGNITUDE).clip(-limits.MAGNITUDE, limits.MAGNITUDE)

    def points(self, data: NDArray) -> Points:
        from scipy import sparse

        found = [positions(data[:, columns], sense.data) for sense, columns in self.listed]
        index = (np.maximum(np.array(found, int).reshape(-1, len(data)).T, 0) + self.starts).ravel()
        offsets = np.arange(len(data) + 1) * len(found)
        levels = sparse.csr_array(
            (np.ones(len(index)), index, offsets), shape=(len(data), self.chances.shape[1])
        )
        log = (levels @ logarithm(self.chances).T).T
        for sense, columns in self.scored:
            log = log + sense.log_likelihood(data[:, columns])
        return Points(data, levels, log)

    def log_density(self, tilts: Sequence[Tilt], points: Points) -> NDArray:
        """Of the sum of those tilts."""
        total = np.full(len(points.data), -np.inf)
        for state in dict.fromkeys(tilt.state for tilt in tilts):
            own, z = [tilt for tilt in tilts if tilt.state == state], self._scores(state, points.data)
            mean, spread, chances = _stacked(own)
            possible = self.chances[state] > 0
            ratios = (
                points.levels
                @ np.log(np.divide(chances, self.chances[state], out=np.ones_like(chances), where=possible)).T
            )
            ratios = ratios.T + np.c_[(1 - spread**-2) / 2, mean / spread**2] @ np.c_[z**2, z].T
            ratios -= ((mean / spread) ** 2 / 2 + np.log(spread)).sum(axis=1, keepdims=True)
            total = np.logaddexp(total, points.log_likelihood[state] + log_sum(ratios))
        return total

    def fitted(
        self, state: int, points: Points, log_weights: NDArray, old: Sequence[Tilt], count: int
    ) -> list[Tilt]:
        """Up to `count` tilts for the weighted points. Each of the `old` moves on within its own cluster."""
        rows = np.flatnonzero(np.isfinite(log_weights))
        if not len(rows):
            return list(old)
        z = self._scores(state, points.data[rows])
        levels = points.levels[rows]
        log_weights = log_weights[rows]

        def elite(members: NDArray) -> int:
            return min(ELITE, -(-len(members) // 6))

        def fit(members: NDArray) -> Tilt:
            log = log_weights[members]
            weights = np.exp(np.minimum(log - np.sort(log)[-elite(members)], 0))
            mean = weights @ z[members] / weights.sum()
            spread = np.sqrt(weights @ (z[members] - mean) ** 2 / weights.sum())
            # A narrower tilt than the state itself would give weights of infinite variance.
            spread = np.where(
                self.movable & (spread > 1 + 3 / np.sqrt(weights.sum())), np.minimum(spread, 4), 1.0
            )
            return Tilt(
                state, mean * self.movable, spread, self._normalised(weights @ levels[members] + smoothing)
            )

        def closeness(tilts: Sequence[Tilt], members: NDArray) -> NDArray:
            mean, _, chances = _stacked(tilts)
            return (
                z[members] @ mean.T - (mean**2).sum(axis=1) / 2 + levels[members] @ np.log(chances + 1e-300).T
            )

        def clustered(tilts: Sequence[Tilt], members: NDArray) -> list[NDArray]:
            cluster = closeness(tilts, members).argmax(axis=1)
            return [members[cluster == number] for number in np.unique(cluster)]

        def merged(groups: list[NDArray]) -> list[Tilt]:
            """Clusters that differ by no more than their noise are one, which then has more points to go by."""
            mean, _, chances = _stacked(list(map(fit, groups)))
            logs, noise = np.log(chances + 1e-300), self.width / np.array(list(map(elite, groups)))
            overlap = mean @ mean.T + chances @ logs.T
            divergence = overlap.diagonal()[:, None] + overlap.diagonal() - overlap - overlap.T
            same = (divergence < 1 + 2 * (noise[:, None] + noise)).argmax(axis=1)
            return [
                fit(np.concatenate([groups[i] for i in np.flatnonzero(same == one)]))
                for one in np.unique(same)
            ]

        smoothing = self.widened(state, 1.5).chances * np.maximum(2, self.sizes / 4).repeat(self.sizes)
        everything, by_weight = np.arange(len(rows)), np.argsort(-log_weights, kind="stable")
        if old:  # the weightiest points are those that the mixture covers worst, so they begin new clusters
            seeds = [fit(by_weight[[i]]) for i in range(min(NEW_CLUSTERS, count - len(old), len(rows)))]
            return merged(clustered([*old, *seeds], everything))
        best = by_weight[: ELITE * count]
        tilts = [fit(everything)]
        while len(tilts) < min(count, len(best)):  # each cluster begins at the point least explained so far
            explained = closeness(tilts, best).max(axis=1) - (z[best] ** 2).sum(axis=1) / 2
            tilts.append(fit(best[[explained.argmin()]]))
        for _ in range(2):
            tilts = list(map(fit, clustered(tilts, best)))
        return [fit(everything), *merged(clustered(tilts, best))]

    def _scores(self, state: int, data: NDArray) -> NDArray:
        return np.hstack(
            [data[:, :0], *(sense.scores(state, data[:, columns]) for sense, columns in self.scored)]
        )

    def _normalised(self, chances: NDArray) -> NDArray:
        return chances / np.add.reduceat(chances, self.starts).repeat(self.sizes) if len(chances) else chances


def _stacked(tilts: Sequence[Tilt]) -> tuple[NDArray, ...]:
    return tuple(np.array([getattr(tilt, name) for tilt in tilts]) for name in ("mean", "spread", "chances"))


def log_sum(logs: NDArray) -> NDArray:
    """Along the first axis."""
    top = np.maximum(logs.max(axis=0), -1e300)
    return top + logarithm(np.exp(np.maximum(logs - top, -700)).sum(axis=0) * (top > -1e300))
