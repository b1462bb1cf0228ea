"""One numeric sense squeezed through a few percepts. Cells are in the order of the reading throughout."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from evobrain import limits

TURN = 4.0  # of a boundary's gene: it crosses the whole sense and comes round, so it never drifts out of use


@dataclass(frozen=True, eq=False)
class Perception:
    """A genome is the boundaries' places, each percept's weight on each action, and each stretch's on each percept.

    When `ordered`, the stretches are the percepts in turn, so a greater reading never gives a lesser percept.
    """

    loss: NDArray  # (cells, actions)
    percepts: int
    boundaries: int
    ordered: bool

    @property
    def genes(self) -> int:
        labels = 0 if self.ordered else (self.boundaries + 1) * self.percepts
        return self.boundaries + self.percepts * self.loss.shape[1] + labels

    def stretches(self, genomes: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        """For each genome: the cells at which stretches begin and end, their percepts and their actions."""
        count, (cells, actions) = len(genomes), self.loss.shape
        places, acting, seeing = np.split(
            genomes, [self.boundaries, self.boundaries + self.percepts * actions], 1
        )
        edges = np.minimum(places.astype(float) / TURN % 1 * (cells + 1), cells).astype(int)
        edges = np.hstack([np.zeros((count, 1), int), edges])
        order, rows = np.argsort(edges, axis=1, kind="stable"), np.arange(count)[:, None]
        if self.ordered:
            percept = np.broadcast_to(np.arange(self.percepts), edges.shape)
        else:  # a boundary takes the percept above it wherever it moves
            percept = seeing.reshape(count, -1, self.percepts).argmax(axis=2)[rows, order]
        action = acting.reshape(count, self.percepts, actions).argmax(axis=2)[rows, percept]
        return np.hstack([edges[rows, order], np.full((count, 1), cells)]), percept, action

    def regrets(self, genomes: NDArray) -> NDArray:
        """Against a brain that has the whole sense."""
        edges, _, action = self.stretches(genomes)
        below = _cumulative(self.loss)
        return (below[edges[:, 1:], action] - below[edges[:, :-1], action]).sum(axis=1)

    def by_cell(self, genome: NDArray) -> tuple[NDArray, NDArray]:
        """The percept and the action at each cell."""
        (edges,), (percept,), (action,) = self.stretches(genome[None])
        return percept.repeat(np.diff(edges)), action.repeat(np.diff(edges))


def least_ordered_regret(loss: NDArray, percepts: int) -> float:
    """Dynamic programming: least[j] is the least loss on the first j cells, with the stretches so far."""
    below = _cumulative(loss)
    least = below.min(axis=1)
    for _ in range(percepts - 1):
        least = (below + np.minimum.accumulate(least[:, None] - below)).min(axis=1)
    return float(least[-1])


def best_free_map(loss: NDArray, percepts: int) -> NDArray:
    """The action at each cell. A percept is worth only the action that it prompts, so this tries sets of actions."""
    actions = loss.shape[1]
    if len(np.unique(loss.argmin(axis=1))) <= percepts:
        return loss.argmin(axis=1)
    limits.require_within(
        "sets of actions for the percepts",
        math.comb(actions, percepts),
        limits.PERCEPT_MAPS,
        "use fewer percepts or actions",
    )
    by_action = loss.T.copy()
    best = np.array(
        min(combinations(range(actions), percepts), key=lambda some: by_action[list(some)].min(axis=0).sum())
    )
    return best[loss[:, best].argmin(axis=1)]


def _cumulative(loss: NDArray) -> NDArray:
    return np.vstack([np.zeros(loss.shape[1]), loss.cumsum(axis=0)])
