"""One continuous sense: telling the true landscape from the one on its intervals."""

from functools import partial
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.cells import Intervals
from evobrain.encounters.genetics import Genetics
from evobrain.encounters.intervals import points_within, switches
from evobrain.encounters.probability import logarithm, posterior
from evobrain.encounters.scoring import Scorer
from evobrain.landscapes.climbs import Slack
from evobrain.landscapes.space import Space, unit
from evobrain.landscapes.spanning import strictly_inside

ON_A_CROSSING = 1e-9  # radians; how nearly a brain's threshold must meet G's
PROBES = np.array([0.001, 0.5, 0.999])  # how far through each interval
POLISHES, TRIES = 24, 24


def ranking_point_between(space: Space, genetics: Genetics, cells: Intervals) -> NDArray | None:
    """A point that ranks actions as G does in every interval, and swaps each two just where G does."""
    model, strict, equal = genetics.model, [], []
    x = points_within(cells.lower, cells.upper, PROBES).ravel()
    owners = np.arange(len(cells.data)).repeat(len(PROBES))
    stretch = np.r_[0, np.cumsum(cells.upper[:-1] != cells.lower[1:])][owners]  # of line, without a gap

    def leads(cell: NDArray, place: NDArray) -> NDArray:
        data = cells.data[cell]
        data[:, cells.axis] = place
        return genetics.leads(genetics.terms_at(data)) @ space.to_genes.T

    def preference(advantage: NDArray, cell: NDArray, place: NDArray, least: float = 0.0) -> NDArray:
        log = logarithm(cells.others[:, cell]) + cells.sense.log_likelihood(place[:, None])
        beliefs = posterior(model.prior, log)
        lead = advantage @ beliefs
        return np.sign(lead) * (np.abs(lead) > least * (np.abs(advantage) @ beliefs))

    at_probes = leads(owners, x)
    for first, second in combinations(range(len(model.actions)), 2):
        prefers = partial(preference, model.payoff[:, first] - model.payoff[:, second])
        signs = prefers(owners, x, least=100 * ON_A_CROSSING)
        clear = np.flatnonzero(signs)
        strict.append(signs[clear, None] * (at_probes[clear, first] - at_probes[clear, second]))
        swaps = (np.diff(signs[clear]) != 0) & (np.diff(stretch[clear]) == 0)
        low, high = clear[:-1][swaps], clear[1:][swaps]
        crossings = leads(*switches(prefers, owners[low], x[low], x[high], signs[low], signs[high])[:2])
        equal.append(crossings[:, first] - crossings[:, second])
    square = np.vstack([unit(np.vstack(equal)), np.zeros((space.dimensions, space.dimensions))])
    _, strengths, directions = np.linalg.svd(square, full_matrices=False)
    free = directions[strengths <= ON_A_CROSSING]
    walls = unit(np.vstack(strict)) @ free.T
    point = strictly_inside(walls) if np.all(np.linalg.norm(walls, axis=1) > ON_A_CROSSING) else None
    return None if point is None else point @ free


def is_one_threshold(space: Space, cells: Intervals) -> bool:
    """Whether every brain is a threshold on one line between two actions.

    Fitness is then monotone within each interval, so the intervals have the true peaks and no others.
    """
    if space.leads.shape[1:] != (2, 2) or np.any(cells.upper[:-1] > cells.lower[1:]):
        return False
    normals = space.leads[:, 1] @ [1, 1j]
    turns = np.angle(normals[1:] * normals[:-1].conj())
    return bool((np.all(turns > 0) or np.all(turns < 0)) and abs(turns.sum()) < np.pi)


def binning_slack(space: Space, cells: Intervals) -> Slack:
    """A brain changes its mind somewhere in the two intervals on either side of a change in its policy."""
    one_line = cells.upper[space.rows[:-1]] <= cells.lower[space.rows[1:]]
    spread = space.loss.max(axis=1)
    at_stake = np.maximum(spread[:-1], spread[1:]) * one_line
    return lambda policies: (policies[:, 1:] != policies[:, :-1]) @ at_stake


def polished(space: Space, genetics: Genetics, scorer: Scorer, points: NDArray) -> NDArray:
    """Each point moved uphill on the true landscape, by steps that begin at the size of its cell."""
    rng, each = np.random.default_rng(0), np.arange(len(points))
    # Steps are drawn in the shape of the cell, which is often far longer than it is wide.
    shapes = []
    for point in points:
        walls = space.walls(space.policy(point))[0]
        scaled = np.vstack([walls / np.maximum(walls @ point, 1e-12)[:, None], 4 * np.eye(len(point))])
        shapes.append(np.linalg.inv(np.linalg.qr(scaled, mode="r")).T)
    sizes = np.ones(len(points))
    for _ in range(POLISHES):
        steps = unit(rng.normal(size=(len(points), TRIES, space.dimensions))) @ np.array(shapes)
        reach = np.r_[0, np.geomspace(0.01, 1, TRIES - 1)]
        tried = points[:, None] + steps * (sizes[:, None] * reach)[:, :, None]
        weights = genetics.weights(tried.reshape(-1, space.dimensions) @ space.to_genes)
        best = scorer.regrets(weights).reshape(len(points), TRIES).argmin(axis=1)
        points, sizes = tried[each, best], np.minimum(1, sizes * np.maximum(4 * reach[best], 0.1))
        if sizes.max() < 1e-4:
            break
    return points
