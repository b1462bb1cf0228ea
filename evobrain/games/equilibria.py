"""Every extreme symmetric equilibrium of a game, exactly.

For each datum and action there is a chance x >= 0 and a shortfall w >= 0 of its G from the best. These
obey linear equations, and at an equilibrium one of each pair is 0. The search decides which, pair by
pair. Floating point only closes branches, each by a proof; every answer is computed in whole numbers.
"""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.foundations.rationals import row_reduce, whole_numbers

FEW_PAIRS = 6  # trying every branch then takes less time than importing the solver that closes them
ROUNDING = 1e-12  # far more than a sum of a hundred products of numbers up to 1 can be out by


def extreme_equilibria(game: NDArray) -> list[NDArray]:
    """Strategies of Fractions, for a game of shape (data, actions, data, actions)."""
    search, leaves = _Search(game), []
    for kept in search.leaves():
        leaves.append(kept)
        limits.require_within(
            "sets of actions that may hold an equilibrium",
            len(leaves),
            limits.EQUILIBRIUM_CANDIDATES,
            "merge actions or data that are alike",
        )
    found = {vertex for kept in leaves for vertex in search.vertices(kept)}
    return [np.array(vertex).reshape(game.shape[:2]) for vertex in sorted(found, reverse=True)]


def best_replies(game: NDArray, strategy: NDArray) -> NDArray:
    G = game[:, :, strategy != 0] @ strategy[strategy != 0]
    return np.equal(G, G.max(axis=1, keepdims=True))


def continua(strategies: list[NDArray], replies: list[NDArray]) -> list[list[int]]:
    """The largest groups of extreme equilibria of which every mixture is an equilibrium too."""
    used = np.array([strategy.ravel() != 0 for strategy in strategies])
    best = np.array([reply.ravel() for reply in replies])
    links: dict[int, set[int]] = {}
    for i in np.flatnonzero((used != best).any(axis=1)).tolist():  # every link has a spare reply at one end
        for j in np.flatnonzero((used <= best[i]).all(axis=1) & (used[i] <= best).all(axis=1)).tolist():
            if i != j:
                links.setdefault(i, set()).add(j)
                links.setdefault(j, set()).add(i)
    return sorted(_cliques(links)) if links else []


def _cliques(links: dict[int, set[int]]) -> Iterator[list[int]]:
    """Bron and Kerbosch's search, with a pivot."""
    stack: list[tuple[list[int], set[int], set[int]]] = [([], set(links), set())]
    while stack:
        members, open_, done = stack.pop()
        if not open_ and not done:
            yield sorted(members)
        elif open_:
            for point in open_ - links[min(done or open_)]:
                stack.append(([*members, point], open_ & links[point], done & links[point]))
                open_, done = open_ - {point}, done | {point}


class _Search:
    """The unknowns are every x and then every w. `kept` marks those that a branch has not set to 0."""

    def __init__(self, game: NDArray) -> None:
        data, actions = game.shape[:2]
        self.pairs = pairs = data * actions
        equations = np.full((data, actions, 2 * pairs + 1), Fraction(0))
        for datum, rows in enumerate(equations):
            first = datum * actions
            rows[0, first : first + actions] = rows[0, -1] = Fraction(1)  # the chances sum to 1
            leads = game[datum] - game[datum, 0]
            reach = np.ptp(leads, axis=0).max(axis=1).sum() or 1  # in this unit no shortfall exceeds 1
            for action in range(1, actions):  # G + w is the same for every action
                rows[action, :pairs] = leads[action].ravel() / reach
                rows[action, [pairs + first + action, pairs + first]] = Fraction(1), Fraction(-1)
        equations = equations.reshape(pairs, -1)
        self.whole = [whole_numbers(row) for row in equations]
        self.left, self.right = equations[:, :-1].astype(float), equations[:, -1].astype(float)

    def leaves(self) -> Iterator[NDArray]:
        """Each way to keep one of every pair that cannot be ruled out."""
        pairs = self.pairs
        stack = [(np.ones(2 * pairs, bool), np.ones(2 * pairs))]
        while stack:
            kept, point = stack.pop()
            undecided = kept[:pairs] & kept[pairs:]
            if not undecided.any():
                yield kept
                continue
            pair = int(np.where(undecided, point[:pairs] * point[pairs:], -1).argmax())
            for unknown in (pair, pairs + pair):
                fewer = kept.copy()
                fewer[unknown] = False
                nearest = self._nearest(fewer) if point[unknown] else point
                if nearest is not None:
                    stack.append((fewer, nearest))

    def vertices(self, kept: NDArray, first: int = 0) -> Iterator[tuple[Fraction, ...]]:
        """The corners of a leaf's solutions. One at which a kept x is 0 may be left to another leaf."""
        columns = np.flatnonzero(kept)[::-1].tolist()  # shortfalls first: they are the quickest to eliminate
        reduced = row_reduce([[row[column] for column in (*columns, -1)] for row in self.whole])
        if reduced is None:
            return
        free = [place for place in range(len(columns)) if place not in reduced]
        if not free:
            values = {columns[place]: Fraction(row[-1], row[place]) for place, row in reduced.items()}
            if min(values.values()) >= 0:
                yield tuple(values.get(pair, Fraction(0)) for pair in range(self.pairs))
            return
        for place, column in enumerate(columns):  # a corner lies where further actions become best replies
            varies = place in free or any(reduced[place][other] for other in free)
            if column >= max(first, self.pairs) and varies:
                fewer = kept.copy()
                fewer[column] = False
                if self._nearest(fewer) is not None:
                    yield from self.vertices(fewer, column)

    def _nearest(self, kept: NDArray) -> NDArray | None:
        """A point that about solves the equations, or None given a proof that none from 0 to 1 does."""
        point = kept.astype(float)
        if self.pairs <= FEW_PAIRS:
            return point
        from scipy.optimize import nnls

        left = self.left[:, kept]
        try:
            point[kept] = solution = nnls(left, self.right)[0]
        except RuntimeError:  # out of iterations, which proves nothing
            return point
        # Farkas: the equations, summed with these weights, ask for more than any such point can give.
        weights = self.right - left @ solution
        excess = weights @ self.right - np.maximum(weights @ left, 0).sum()
        return None if excess > ROUNDING * np.abs(weights).sum() else point
