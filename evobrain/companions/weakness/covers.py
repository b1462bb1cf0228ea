"""The policies that experiments compare, among rules that each exclude an action on some data."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from evobrain.companions.weakness.bits import from_rows, members, union
from evobrain.companions.weakness.search import Demands, Found, Shortest, Widest, search, trimmed
from evobrain.companions.weakness.vocabulary import Vocabulary

PROXIES = ("weakest", "shortest", "random")


def exclusions(applies: NDArray) -> Vocabulary:
    """Rules about one action, from where each applies (rules, data). A rule is true where it leaves the action open.

    Datum d is state d + 1. State 0 stands for the other actions, about which these rules say nothing.
    """
    truths = tuple(mask << 1 | 1 for mask in from_rows(~applies))
    return Vocabulary(
        tuple(map(str, range(len(truths)))), tuple(map(str, range(applies.shape[1] + 1))), truths
    )


def chosen(vocabulary: Vocabulary, demands: Demands, budget: int, rng: np.random.Generator) -> list[Found]:
    """A correct policy for each proxy. Ties go by a shuffle, since neither proxy may borrow from the other.

    The control, `random`, drops rules in a random order until none can be spared.
    """
    ties = rng.permutation(len(vocabulary.programs)).tolist()
    shuffled = sorted(members(demands.allowed), key=ties.__getitem__)
    # To the shortest, rules that exclude the same examples are all one.
    distinct = {vocabulary.truths[rule] & demands.forbidden: 1 << rule for rule in reversed(shuffled)}
    weakest = search(vocabulary, demands, Widest(), budget, ties)
    shortest = search(
        vocabulary, replace(demands, allowed=union(distinct.values())), Shortest(), budget, ties
    )
    assert weakest and shortest
    control = trimmed(vocabulary, demands, shuffled)
    return [weakest, shortest, Found(control, 0, 0)]
