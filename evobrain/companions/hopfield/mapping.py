"""Abdullah's mapping from clauses to weights, and the way back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, count

import numpy as np
from numpy.typing import NDArray

from evobrain.companions.hopfield.clauses import Clause, Problem, essential
from evobrain.foundations.compilation import serial_blas


@dataclass(frozen=True, eq=False)
class Network:
    """With its hidden nodes at their best, `-s.W.s / 2 - bias.s + constant` is the violated weight."""

    W: NDArray
    bias: NDArray
    constant: float
    rounding: NDArray | float = 0.0  # at most, in each field

    @classmethod
    def of(cls, problem: Problem) -> "Network":
        clause, factor, one, other = products(problem.clauses, len(problem.variables)).T
        weights = problem.finite_weights
        # On a binary grid every sum is exact, so fields kept up to date cannot drift from fields summed afresh.
        grid = 2.0 ** (np.frexp(weights[clause].sum())[1] - 49)
        rounded = np.round(weights / grid) * grid
        quarter, error = factor * rounded[clause] / 4, (rounded != weights)[clause] * grid / 2
        # A literal on node i with sign u is false by (1 - u s_i) / 2. Literal 0 negates a spin held at +1.
        i, j = np.abs(one), np.abs(other)
        u, v = np.where(one > 0, 1, -1), np.where(other > 0, 1, -1)
        W, bias = np.zeros((problem.nodes + 1,) * 2), np.zeros(problem.nodes + 1)
        for first, second, sign in ((i, j, u), (j, i, v)):
            np.add.at(W, (first, second), -quarter * u * v)
            np.add.at(bias, first, quarter * sign)
        rounding = np.bincount(np.r_[i, j], np.r_[error, error], len(bias))[1:]
        return cls(W[1:, 1:], bias[1:] + W[0, 1:], float(quarter.sum() - bias[0] - W[0, 0] / 2), rounding)

    def fields(self, state: NDArray) -> NDArray:
        return self.W @ state + self.bias


def products(clauses: Sequence[Clause], variables: int) -> NDArray:
    """Rows of (clause, factor, literal, literal): a clause costs its factors wherever both literals are false.

    Literal 0 is always false. Hidden nodes are numbered after the variables.
    """
    fresh, rows = count(variables + 1), []
    for number, clause in enumerate(clauses):
        for part in _split(essential(clause), fresh):
            if len(part) < 3:
                rows.append((number, 1, *(*part, 0, 0)[:2]))
                continue
            w = -next(fresh)  # y1 y2 + y1 y3 + y2 y3 + w (1 - y1 - y2 - y3)
            rows += [(number, 1, *pair) for pair in combinations(part, 2)]
            rows += [(number, 1, w, 0), *((number, -1, w, literal) for literal in part)]
    return np.array(rows, np.int64).reshape(-1, 4)


def _split(clause: Clause | None, fresh: Iterator[int]) -> Iterator[Clause]:
    if clause is None:
        return
    while len(clause) > 3:
        link = next(fresh)
        yield (*clause[:2], link)
        clause = (-link, *clause[2:])
    yield clause


def without_memory(W: NDArray) -> NDArray:
    """Learning adds mostly one state's outer product, which is the top eigen-component."""
    from scipy.linalg import eigh

    with serial_blas():
        (value,), vector = eigh(W, subset_by_index=[len(W) - 1] * 2)
    return W - value * vector * vector.T


def strongest(W: NDArray, pairs: int | None) -> tuple[NDArray, NDArray]:
    """The nodes at the ends of the largest weights."""
    i, j = np.nonzero(np.triu(W, 1))
    order = np.argsort(-np.abs(W[i, j]), kind="stable")[:pairs]
    return i[order], j[order]


def decoded(W: NDArray, bias: NDArray, pairs: int | None) -> list[tuple[Clause, float]]:
    """Clauses with this energy, up to a constant: a weight says "alike" or "unlike", and a bias "true" or "false"."""
    clauses: list[tuple[Clause, float]] = []
    for i, j in np.transpose(strongest(W, pairs)).tolist():
        claim, weight = (j + 1 if W[i, j] > 0 else -j - 1), 2 * abs(float(W[i, j]))
        clauses += [((-i - 1, claim), weight), ((i + 1, -claim), weight)]
    return clauses + [((i if b > 0 else -i,), 2 * abs(b)) for i, b in enumerate(bias.tolist(), 1) if b]
