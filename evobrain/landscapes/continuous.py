"""One continuous sense: telling the true landscape from the one on its intervals."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.cells import Intervals
from evobrain.encounters.genetics import Genetics
from evobrain.encounters.intervals import points_within, switches
from evobrain.encounters.scoring import Scorer
from evobrain.foundations.probability import logarithm, posterior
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


@dataclass(frozen=True, eq=False)
class Binning:
    """How far true fitness can be from that on the intervals."""

    space: Space
    cells: Intervals
    regrets: Callable[[NDArray], NDArray]  # true ones, of genomes

    def slack(self, policies: NDArray) -> NDArray:
        """The most by which a brain can beat its policy: all the loss on either side of each change."""
        rows, loss = self.space.rows, self.space.loss[np.arange(len(self.space.rows)), policies]
        changes = (policies[:, 1:] != policies[:, :-1]) & (
            self.cells.upper[rows[:-1]] <= self.cells.lower[rows[1:]]
        )
        return ((loss[:, 1:] + loss[:, :-1]) * changes).sum(axis=1)

    def shortfall(self, policy: NDArray) -> float:
        """How far the brain at the centre of its cell falls below the policy."""
        true = self.regrets(self.space.centre(policy)[None] @ self.space.to_genes)[0]
        return max(0.0, float(true - self.space.regret(policy)))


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
