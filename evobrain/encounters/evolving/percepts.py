"""Brains that see one numeric sense through a few evolving percepts, and their other senses as they are."""

import math
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.bases.fitting import fit_basis
from evobrain.encounters.cells import Intervals, Sample
from evobrain.encounters.model import Encounter
from evobrain.encounters.observed import ranks
from evobrain.errors import InputError

TURN = 4.0  # of a boundary's gene: it crosses the whole sense and comes round, so it never drifts out of use
MUTATION_SIZES = (0.01, 10.0)  # a boundary needs small steps, and a change of percept or action a leap


class Perception:
    """A place is a reading's rank. A context is the readings of the other senses.

    The genes are the boundaries' places, a weight for each percept, context and action, and a weight for
    each stretch between boundaries on each percept. When `ordered`, the stretches are the percepts in turn.
    """

    exact = sparse = True

    def __init__(
        self, model: Encounter, sense: str, percepts: int, boundaries: int, ordered: bool, softmax: bool
    ) -> None:
        self.model, self.sense, self.percepts = model, sense, percepts
        self.boundaries, self.ordered, self.softmax = boundaries, ordered, softmax
        cells, axis = model.cells, [channel.name for channel in model.channels].index(sense)
        if isinstance(cells, Sample) or (isinstance(cells, Intervals) and cells.axis != axis):
            raise InputError(
                f"percepts: the readings of every sense but {sense} must be few enough to list; eb.without removes a sense"
            )
        if np.isnan(cells.data[:, axis]).any():
            raise InputError(
                f"percepts: some readings of {sense} are missing, and have no place among the others"
            )
        self.place = np.unique(cells.data[:, axis], return_inverse=True)[1]
        others = np.delete(cells.data, axis, axis=1)
        self.context = np.unique(ranks(others), return_inverse=True)[1] if others.size else 0 * self.place
        self.shape = places, contexts, actions = (
            self.place.max() + 1,
            self.context.max() + 1,
            len(model.actions),
        )
        # A percept is worth only the plan that it prompts: an action for each context.
        limits.require_within(
            "percepts: readings x plans of action",
            int(places) * actions ** min(int(contexts), 64),
            limits.ARRAY_ENTRIES // 8,
            "use fewer other senses",
        )
        self.genes = int(
            boundaries + percepts * contexts * actions + (0 if ordered else (boundaries + 1) * percepts)
        )
        self.basis, self._below = fit_basis(model, "table"), _cumulative(self._arranged(model.solution.loss))

    def in_world(self, world: Encounter) -> "Perception":
        same = self.sense, self.percepts, self.boundaries, self.ordered, self.softmax
        return self if world is self.model else Perception(world, *same)

    def fitness(self, genes: NDArray) -> NDArray:
        edges, percept, acting = self._decoded(genes)
        action = acting.argmax(axis=3)[np.arange(len(genes))[:, None], percept]
        contexts = np.arange(self.shape[1])
        lost = (
            self._below[edges[:, 1:, None], contexts, action]
            - self._below[edges[:, :-1, None], contexts, action]
        )
        return self.model.solution.optimum - lost.sum(axis=(1, 2))

    def weights(self, genes: NDArray) -> NDArray:
        """(brains, actions, cells), on the table basis."""
        limits.require_within(
            "population x data x actions", len(genes) * self.model.solution.G.size, limits.ARRAY_ENTRIES
        )
        acting = self._decoded(genes)[2]
        scores = acting if self.softmax else np.eye(self.shape[2])[acting.argmax(axis=3)]
        return np.ascontiguousarray(
            scores[np.arange(len(genes))[:, None], self.seen(genes), self.context].swapaxes(1, 2)
        )

    def centred(self, genes: NDArray) -> NDArray:
        return genes

    def seen(self, genes: NDArray) -> NDArray:
        """The percept of each brain at each cell."""
        edges, percept, _ = self._decoded(genes)
        return percept.ravel().repeat(np.diff(edges).ravel()).reshape(len(genes), -1)[:, self.place]

    def least_regret(self, loss: NDArray, ordered: bool | None = None) -> float:
        """That of the best such brain, against one that has the whole sense. `loss` is (cells, actions)."""
        by_plan = self._by_plan(loss)
        if not (self.ordered if ordered is None else ordered):
            return float(by_plan[np.arange(len(by_plan)), best_free_map(by_plan, self.percepts)].sum())
        return least_ordered_regret(by_plan, self.percepts)

    def boundaries_needed(self) -> int:
        plans = best_free_map(self._by_plan(self.model.solution.loss), self.percepts)
        return int(np.count_nonzero(np.diff(plans[np.bincount(self.place, self.model.chances) > 1e-12])))

    def _arranged(self, loss: NDArray) -> NDArray:
        arranged = np.zeros(self.shape)
        np.add.at(arranged, (self.place, self.context), loss)
        return arranged

    def _by_plan(self, loss: NDArray) -> NDArray:
        plans = np.array(list(product(range(self.shape[2]), repeat=self.shape[1])))
        return np.sum(
            [
                by_action[:, actions]
                for by_action, actions in zip(self._arranged(loss).swapaxes(0, 1), plans.T, strict=True)
            ],
            axis=0,
        )

    def _decoded(self, genes: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        """For each brain: the places where its stretches begin and end, their percepts, and the percepts' weights."""
        count, (places, contexts, actions) = len(genes), self.shape
        cuts, acting, seeing = np.split(
            genes, [self.boundaries, self.boundaries + self.percepts * contexts * actions], 1
        )
        edges = np.minimum(cuts.astype(float) / TURN % 1 * (places + 1), places).astype(int)
        edges = np.hstack([np.zeros((count, 1), int), edges])
        order, rows = np.argsort(edges, axis=1, kind="stable"), np.arange(count)[:, None]
        if self.ordered:
            percept = np.broadcast_to(np.arange(self.percepts), edges.shape)
        else:  # a boundary takes the percept above it wherever it moves
            percept = seeing.reshape(count, -1, self.percepts).argmax(axis=2)[rows, order]
        edges = np.hstack([edges[rows, order], np.full((count, 1), places)])
        return edges, percept, acting.reshape(count, self.percepts, contexts, actions)


def least_ordered_regret(loss: NDArray, percepts: int) -> float:
    """Dynamic programming on (places, plans): least[j] is the least loss on the first j places so far."""
    below = _cumulative(loss)
    least = below.min(axis=1)
    for _ in range(percepts - 1):
        least = (below + np.minimum.accumulate(least[:, None] - below)).min(axis=1)
    return float(least[-1])


def best_free_map(loss: NDArray, percepts: int) -> NDArray:
    """The plan at each place, from the best set of as many plans as there are percepts."""
    if len(np.unique(loss.argmin(axis=1))) <= percepts:
        return loss.argmin(axis=1)
    plans, by_plan = loss.shape[1], loss.T.copy()
    limits.require_within(
        "sets of actions for the percepts",
        math.comb(plans, percepts),
        limits.PERCEPT_MAPS,
        "use fewer percepts, actions or other senses",
    )
    best = np.array(
        min(combinations(range(plans), percepts), key=lambda some: by_plan[list(some)].min(axis=0).sum())
    )
    return best[loss[:, best].argmin(axis=1)]


def _cumulative(loss: NDArray) -> NDArray:
    return np.concatenate([np.zeros((1, *loss.shape[1:])), loss.cumsum(axis=0)])
