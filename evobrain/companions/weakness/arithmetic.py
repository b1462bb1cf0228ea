"""Bennett's experiment on two-bit arithmetic (arXiv 2301.12987), by exact search.

A clause that mentions the hidden bit rules out one of its values on a cube of the other seven. Clauses
about the two values never interact, so each value has a search of its own.
"""

import sys
from functools import cache
from itertools import product
from operator import add, mul

import numpy as np
from numpy.typing import NDArray

from evobrain.companions.weakness.bits import from_rows, to_rows, union
from evobrain.companions.weakness.covers import PROXIES, chosen, exclusions
from evobrain.companions.weakness.search import Demands
from evobrain.companions.weakness.vocabulary import Vocabulary

OPERATIONS = {"addition": add, "multiplication": mul}
MEASURES = ("extent", "false_positives", "rate", "rate_ignoring_false_positives", "weakness", "length")
BITS, ROWS = 8, 16
ANY = 2  # a cube's entry for a bit that it does not mention


def rows_of(operation: str) -> list[int]:
    return [x << 6 | y << 4 | OPERATIONS[operation](x, y) for x in range(4) for y in range(4)]


def trial(rows: list[int], seen: list[int], hidden: int, prime: bool, rng: np.random.Generator) -> NDArray:
    """(proxies, measures), after learning from the `seen` rows."""
    vocabulary, found = _clauses(), np.zeros((len(PROXIES), 4))
    for value in (0, 1):
        (right, wrong), (true, false) = _cases(seen, hidden, value), _cases(rows, hidden, value)
        allowed = vocabulary.shared(right)
        demands = Demands(_primes(allowed) if prime else allowed, 0, wrong)
        for proxy, best in enumerate(chosen(vocabulary, demands, sys.maxsize, rng)):
            truth = vocabulary.truth(best.policy)
            counted = truth & true, truth & false, truth >> 1, best.policy
            found[proxy] += [mask.bit_count() for mask in counted]
    recovered, false_positives, weakness, length = found.T
    whole = recovered == ROWS
    return np.column_stack(
        [recovered / ROWS, false_positives, whole & (false_positives == 0), whole, weakness, length]
    )


def _cases(rows: list[int], hidden: int, value: int) -> tuple[int, int]:
    """The inputs that these rows complete with that value of the hidden bit, and their other inputs."""
    states = [2 << (row >> hidden + 1 << hidden | row & (1 << hidden) - 1) for row in rows]
    right = union(state for state, row in zip(states, rows, strict=True) if row >> hidden & 1 == value)
    return right, union(states) & ~right


@cache
def _clauses() -> Vocabulary:
    cubes, inputs = (np.array(list(product(range(n), repeat=BITS - 1))) for n in (3, 2))
    return exclusions(((cubes[:, None] == inputs) | (cubes[:, None] == ANY)).all(axis=2))


def _primes(clauses: int) -> int:
    """Those that cannot lose a literal and remain among them."""
    holds = to_rows([clauses], 3 ** (BITS - 1)).reshape([3] * (BITS - 1))
    prime = holds.copy()
    for bit in range(BITS - 1):
        prime.swapaxes(0, bit)[:ANY] &= ~holds.swapaxes(0, bit)[ANY]
    return from_rows(prime.reshape(1, -1))[0]
