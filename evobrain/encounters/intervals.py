"""One continuous sense, integrated exactly.

Its line is cut at every point where the best action changes, and each interval's probability comes
from the distribution function. Finer cuts between those points serve only to guide evolution.
"""

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.cells import Cells, Intervals
from evobrain.encounters.piles import piles
from evobrain.encounters.senses import Numeric
from evobrain.encounters.switches import switches
from evobrain.foundations.probability import logarithm, posterior

MOST_COMBINATIONS = 4096  # of the other senses' readings, each of which has a line of its own
INTERVALS = 1024  # on a line, until there are more lines than INTERVALS_IN_ALL allows
INTERVALS_IN_ALL = 16_384
PROBES = 16_384  # on a line, in the search for changes of action
REACH = 12  # in normal scores; less than 1e-32 of the probability lies beyond


def interval_cells(sense: Numeric, axis: int, others: Cells, prior: NDArray, payoff: NDArray) -> Intervals:
    lines = len(others.data)
    piled = piles(sense)
    probes = quantile_grid(sense, max(2048, min(PROBES, 256 * PROBES // lines)), tail=0.05)
    probes = np.union1d(probes, [pile.edge for pile in piled])
    at_probes, log_others = sense.log_likelihood(probes[:, None]), logarithm(others.likelihood)
    cost = payoff.max(axis=1, keepdims=True) - payoff

    def best(log_likelihood: NDArray) -> NDArray:
        return np.einsum("sd,sa->da", posterior(prior, log_likelihood), cost).argmin(axis=1)

    def best_at(line: NDArray, x: NDArray) -> NDArray:
        return best(log_others[:, line] + sense.log_likelihood(x[:, None]))

    found = []
    for line in range(lines):
        actions = best(log_others[:, [line]] + at_probes)
        before = np.flatnonzero(np.diff(actions))
        found.append(
            (
                np.full(len(before), line),
                probes[before],
                probes[before + 1],
                actions[before],
                actions[before + 1],
            )
        )
    owner, cuts, _, _ = switches(best_at, *map(np.concatenate, zip(*found, strict=True)))

    grid = quantile_grid(sense, min(INTERVALS, max(32, INTERVALS_IN_ALL // lines)), tail=1.5)
    grid = np.r_[grid, [pile.edge for pile in piled]]
    edges = [np.r_[-np.inf, np.union1d(grid, cuts[owner == line]), np.inf] for line in range(lines)]
    line_of = np.repeat(np.arange(lines), [len(e) - 1 for e in edges])
    lower, upper = np.concatenate([e[:-1] for e in edges]), np.concatenate([e[1:] for e in edges])
    likelihood = others.likelihood[:, line_of] * sense.masses(lower, upper)
    occurs = likelihood.any(axis=0)
    line_of, lower, upper = line_of[occurs], lower[occurs], upper[occurs]
    data = np.insert(others.data[line_of], axis, points_within(lower, upper, np.array([0.5]))[:, 0], axis=1)
    likelihood, unresolved = likelihood[:, occurs], np.zeros(len(data))
    for pile in piled:
        steps, inside = pile.likelihood().T, (lower >= pile.stretch[0]) & (upper <= pile.stretch[1])
        for line in np.unique(line_of[inside]):
            own, costs = np.flatnonzero(inside & (line_of == line)), prior[:, None] * cost
            coarse = (likelihood[:, own].T @ costs).min(axis=1).sum()
            fine = (steps @ (others.likelihood[:, [line]] * costs)).min(axis=1).sum()
            unresolved[own[0 if pile.end < pile.edge else -1]] += (coarse - fine) * (
                fine < (1 - 1e-7) * coarse
            )
    return Intervals(
        data, likelihood, sense, axis, lower, upper, others.likelihood[:, line_of], line_of, unresolved
    )


def points_within(lower: NDArray, upper: NDArray, shares: NDArray) -> NDArray:
    """(intervals, shares): points that far through each [lower, upper). An endless one has just its end."""
    last = np.nextafter(upper, -np.inf)
    low = np.where(np.isinf(lower), last, lower)[:, None]
    high = np.where(np.isinf(upper), lower, last)[:, None]
    return np.minimum(low + (high - low) * shares, high)


def quantile_grid(sense: Numeric, points: int, tail: float) -> NDArray:
    """About that many quantiles, shared among the states, then on into the tails in steps of `tail`."""
    body = np.linspace(-4.5, 4.5, max(9, points // len(sense.laws)))
    far = np.arange(REACH, 4.5, -max(tail, 8 * len(sense.laws) / points))
    grid = np.concatenate(
        [np.r_[law.at_scores(np.r_[-far, body, far]), law.frozen.support()] for law in sense.laws]
    )
    return np.unique(grid[np.abs(grid) < 1e300])
