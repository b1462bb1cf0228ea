"""Quasi-Monte Carlo cells, for worlds whose sense data cannot be listed.

A reading that is rare in a deadly state can decide everything. So beside points from each state there
are points from tilts, aimed at wherever a policy makes its costly mistakes, and all are weighted as
draws from the one mixture.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.cells import Sample
from evobrain.encounters.optimum import solve_cells
from evobrain.encounters.senses import Sense, columns_of, log_likelihood
from evobrain.encounters.tilts import Points, Tilt, Tilting, log_sum
from evobrain.foundations.compilation import serial_blas
from evobrain.foundations.probability import posterior

Policy = Callable[[NDArray], NDArray]  # from sense data to the numbers of actions

POINTS = 2**13  # in the guide; a batch for scoring has about twice as many
BATCHES = 16
STUDENT = 2.1314495  # standard errors in half a 95% interval, with that many batches
BITS = 30
SPREADS = 2.0, 4.0  # of the tilts that search a state's tails in every direction
COMMON = 0.02  # the chance from which a mistake needs no tilt of its own
ROUNDS, PILOT_POINTS = 7, 2**12  # to fit the others
MOST_MISTAKES, MOST_CLUSTERS, CLUSTERS_IN_ALL = 64, 24, 48
GUIDE, REFERENCE, OWN, PILOT = 0, 1, 101, 201  # the first seed of each kind of sample


class WorldSampler:
    def __init__(self, senses: Sequence[Sense], prior: NDArray, payoff: NDArray) -> None:
        self.senses, self.prior, self.payoff = senses, prior, payoff
        self.cost = prior[:, None] * (payoff.max(axis=1, keepdims=True) - payoff)
        self.tilting = Tilting(senses, len(prior))

    def guide(self) -> Sample:
        """What brains evolve on. It needs tilts only if one missing point could cost the tolerance."""
        plain = self._sample([], POINTS, 0, [GUIDE])
        solution = solve_cells(self.prior, plain.likelihood, self.payoff)
        sensible = np.union1d(solution.choice, self.payoff[self.prior > 0].argmax(axis=1))
        if self.cost[:, sensible].max() * len(self.prior) / len(plain.data) <= solution.tolerance:
            return plain
        tilted = self._sample([*self._wide, *self._best_tilts], POINTS, POINTS, [GUIDE])
        return replace(tilted, typicality=np.pad(plain.typicality, (0, len(tilted.data) - len(plain.data))))

    def reference(self) -> Sample:
        """A larger, independent sample, for the optimum and for whole populations."""
        return self._for_scoring(self._best_tilts, range(REFERENCE, REFERENCE + BATCHES))

    def for_policy(self, policy: Policy) -> Sample:
        """Another, aimed at this policy's mistakes as well as at those of the best."""
        return self._for_scoring([*self._best_tilts, *self._tilts(policy)], range(OWN, OWN + BATCHES))

    def _for_scoring(self, tilts: list[Tilt], seeds: range) -> Sample:
        """Where no mistake is rare, points from the states themselves are the most precise."""
        return self._sample(
            [*self._wide, *tilts], *((POINTS // 2, POINTS) if tilts else (2 * POINTS, POINTS // 8)), seeds
        )

    @cached_property
    def _wide(self) -> list[Tilt]:
        states = np.argsort(-self.cost.max(axis=1), kind="stable")[:MOST_MISTAKES]
        return [self.tilting.widened(s, spread) for s in states if self.cost[s].any() for spread in SPREADS]

    @cached_property
    def _best_tilts(self) -> list[Tilt]:
        cost = self.payoff.max(axis=1, keepdims=True) - self.payoff

        def best(data: NDArray) -> NDArray:
            beliefs = posterior(self.prior, log_likelihood(self.senses, len(self.prior), data))
            return (beliefs.T @ cost).argmin(axis=1)

        return self._tilts(best)

    def _tilts(self, policy: Policy) -> list[Tilt]:
        """For each rare and costly mistake (a state, and an action taken in it), the tilts that make it common."""
        wide = self._wide
        alone = [
            tilt
            for each in wide[:: len(SPREADS)]
            for tilt in self.tilting.one_by_one(each.state, SPREADS[-1])
        ]
        alone = alone[:MOST_MISTAKES]
        searching = [*wide * max(1, len(alone) // max(1, len(wide))), *alone]
        fitted: dict[tuple[int, int], list[Tilt]] = {}
        with serial_blas():
            for seed in range(PILOT, PILOT + ROUNDS):
                # The first round searches hardest, since later ones only move the clusters that it finds.
                tilts = [*wide, *(tilt for own in fitted.values() for tilt in own)] if fitted else searching
                count = PILOT_POINTS * min(1 + self.tilting.width // 4, 4) * (1 if fitted else 2)
                points, log_weights = self._batch(tilts, POINTS // 4, max(count, 64 * len(tilts)), seed)
                chosen = policy(points.data)
                if not fitted:
                    taken = chosen[:, None] == np.arange(self.cost.shape[1])
                    costs = self.cost * (taken.any(axis=0) & (np.exp(log_weights) @ taken < COMMON))
                    if not costs.any():
                        break
                    worst = np.argsort(-costs, axis=None, kind="stable")[
                        : min(MOST_MISTAKES, np.count_nonzero(costs))
                    ]
                    fitted = {divmod(int(mistake), costs.shape[1]): [] for mistake in worst}
                for (state, action), old in fitted.items():
                    made = np.where(chosen == action, log_weights[state], -np.inf)
                    most = min(MOST_CLUSTERS, 2 * self.tilting.width + 2)
                    clusters = int(np.clip(CLUSTERS_IN_ALL // len(fitted), 1, most))
                    fitted[state, action] = self.tilting.fitted(state, points, made, old, clusters)
        return [tilt for own in fitted.values() for tilt in own]

    def _sample(self, tilts: Sequence[Tilt], plain: int, tilted: int, seeds: Sequence[int]) -> Sample:
        data, likelihoods = [], []
        with serial_blas():
            for seed in seeds:
                points, log_weights = self._batch(tilts, plain, tilted, seed)
                likelihood = np.exp(log_weights)
                # Nudge the weights until every state's row sums to 1 (control variates). The sample is then a
                # world in its own right: posteriors and the blind value are exact, and the error is smaller.
                nudge = np.linalg.lstsq(likelihood @ likelihood.T, 1 - likelihood.sum(axis=1), rcond=1e-10)[0]
                likelihood *= np.maximum(1 + nudge @ likelihood, 0)
                likelihoods.append(likelihood / likelihood.sum(axis=1, keepdims=True))
                data.append(points.data)
        likelihood = np.hstack(likelihoods) / len(seeds)
        return Sample(np.vstack(data), likelihood, len(seeds), likelihood.mean(axis=0))

    def _batch(self, tilts: Sequence[Tilt], plain: int, tilted: int, seed: int) -> tuple[Points, NDArray]:
        """As many points from each state, however rare, then the tilts'; and their log weights in each state."""
        from scipy.stats import qmc

        states, width = len(self.prior), self.tilting.width

        def sobol(stream: int, count: float) -> NDArray:
            engine = qmc.Sobol(width, bits=BITS, rng=np.random.default_rng([seed, stream]))
            return engine.random_base2(max(4, round(np.log2(count))))

        drawn, half = [], 2.0 ** -(BITS + 1)  # so that no uniform is exactly 0
        for state in range(states):
            uniforms = sobol(state, plain / states) + half
            drawn.append(
                np.hstack([sense.draw(state, part) for sense, part in columns_of(self.senses, uniforms)])
            )
        if tilts:  # each has its own digital shift of one set, which is quicker than a set of its own
            digits = (sobol(states, tilted / len(tilts)) * 2**BITS).astype(np.int64)
            shifts = np.random.default_rng([seed, states + 1]).integers(2**BITS, size=(len(tilts), width))
            drawn += list(self.tilting.draw(tilts, (digits ^ shifts[:, None]) / 2**BITS + half))
        points = self.tilting.points(np.vstack(drawn))
        mixture = np.logaddexp(
            np.log(len(drawn[0])) + log_sum(points.log_likelihood),
            np.log(len(drawn[-1])) + self.tilting.log_density(tilts, points),
        )
        return points, points.log_likelihood - np.maximum(mixture, -1e300)


def standard_error(sample: Sample, shares: NDArray) -> float:
    """Of the sum of one number for each cell, or for each batch, from the scatter between batches."""
    estimates = shares.reshape(sample.batches, -1).sum(axis=1) * sample.batches
    return float(estimates.std(ddof=1) / np.sqrt(sample.batches))
