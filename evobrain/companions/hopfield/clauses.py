"""Weighted clauses, and the score of an assignment on them."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.errors import InputError
from evobrain.foundations.compilation import compiled

HARD = np.inf

Clause = tuple[int, ...]  # DIMACS literals: 3 is the third variable, -3 its negation


@dataclass(frozen=True)
class Map:
    """Variable `region * colours + colour` says that the region has that colour."""

    regions: tuple[str, ...]
    borders: tuple[tuple[int, int], ...]
    colours: int


@dataclass(frozen=True, eq=False)
class Problem:
    variables: tuple[str, ...]
    clauses: tuple[Clause, ...] = field(repr=False)
    weights: NDArray = field(repr=False)
    map: Map | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not (self.variables and self.clauses):
            raise InputError("expected at least one variable and one clause")
        limits.require_within("clauses", len(self.clauses), limits.CLAUSES)
        limits.require_within("nodes (variables and hidden nodes)", self.nodes, limits.NODES)
        limits.require_within("the total of the soft weights", int(self.soft.sum()), limits.TOTAL_WEIGHT)

    @cached_property
    def nodes(self) -> int:
        """A clause of n > 2 literals is split into n - 2 triples by n - 3 links, and each triple needs a node."""
        return len(self.variables) + sum(max(0, 2 * len(essential(each) or ()) - 5) for each in self.clauses)

    @cached_property
    def hard(self) -> NDArray:
        return self.weights == HARD

    @cached_property
    def soft(self) -> NDArray:
        return np.where(self.hard, 0, self.weights)

    @cached_property
    def finite_weights(self) -> NDArray:
        """A hard clause outweighs all soft ones together."""
        return np.where(self.hard, self.soft.sum() + (self.soft.max() or 1), self.weights)

    @cached_property
    def flat(self) -> tuple[NDArray, NDArray]:
        """All literals, and where each clause starts among them."""
        return np.fromiter(chain(*self.clauses), np.int64), np.cumsum([0, *map(len, self.clauses)])

    def violated(self, state: NDArray) -> NDArray:
        """Whether each clause is false, for spins of +1 (true) and -1."""
        literals, starts = self.flat
        true = np.r_[0, np.cumsum(state[np.abs(literals) - 1] * literals > 0)]
        return true[starts[1:]] == true[starts[:-1]]

    def scores(self, states: NDArray) -> tuple[NDArray, NDArray]:
        """Each state's violated weight, which is infinite if a hard clause is violated, and how many are."""
        spins = np.ascontiguousarray(states[:, : len(self.variables)].T)
        soft, hard = _scores(spins, *self.flat, self.soft, self.hard)
        return np.where(hard, HARD, soft), hard

    def words(self, clause: Clause) -> str:
        return " or ".join("not " * (x < 0) + self.variables[abs(x) - 1] for x in clause) or "false"


def essential(clause: Any) -> Clause | None:
    """The clause without repeats, or None if it is always true."""
    literals = dict.fromkeys(clause)
    return None if any(-literal in literals for literal in literals) else tuple(literals)


@compiled
def _scores(
    spins: NDArray, literals: NDArray, starts: NDArray, weights: NDArray, is_hard: NDArray
) -> tuple[NDArray, NDArray]:
    states = spins.shape[1]
    soft, hard, false = np.zeros(states), np.zeros(states, np.int64), np.empty(states, np.bool_)
    for clause in range(len(weights)):
        false[:] = True
        for literal in literals[starts[clause] : starts[clause + 1]]:
            row, wanted = spins[abs(literal) - 1], literal > 0
            for state in range(states):
                false[state] &= (row[state] > 0) != wanted
        weight, count = weights[clause], is_hard[clause]
        for state in range(states):
            soft[state] += weight * false[state]
            hard[state] += count & false[state]
    return soft, hard
