"""Every table brain of an arena, and the peaks among them."""

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.errors import InputError
from evobrain.sequential.arena import Arena

LEVEL = 1e-11  # values this close, as a share of the rewards summed in them, form a plateau


def survey(arena: Arena) -> tuple[NDArray, NDArray, NDArray]:
    """Each policy's choices and value, and one policy from each peak, the highest first.

    Neighbours differ at one memory. A peak is a plateau with no higher neighbour.
    """
    from scipy import sparse
    from scipy.sparse.csgraph import connected_components

    memories, actions, _ = arena.columns.shape
    if not arena.is_table:
        raise InputError("basis: a landscape over a lifetime needs memoryless, window:N or history:N")
    count = actions ** min(memories, 64)
    if count > limits.LIFETIME_POLICIES or count * memories * actions > limits.ARRAY_ENTRIES // 10:
        raise InputError(
            f"{actions} actions at each of {memories:,} memories make more policies than the limit of {limits.LIFETIME_POLICIES:,}; use a shorter memory"
        )
    policies, strides = np.arange(count), actions ** np.arange(memories)[::-1]
    choices = policies[:, None] // strides % actions
    values, rounding = _valued(arena, choices)
    outdone, ties = np.zeros(count, bool), [np.array([policies, policies])]
    for stride, choice in zip(strides, choices.T, strict=True):
        for action in range(actions):
            neighbour = policies + (action - choice) * stride
            rise, level = values[neighbour] - values, np.maximum(rounding, rounding[neighbour])
            outdone |= rise > level
            tied = (np.abs(rise) <= level) & (action < choice)
            ties.append(np.array([policies[tied], neighbour[tied]]))
    edges = np.hstack(ties)
    plateau = connected_components(sparse.csr_array((np.ones(edges.shape[1]), tuple(edges))), directed=False)[
        1
    ]
    peaks = np.unique(plateau, return_index=True)[1][np.bincount(plateau, outdone) == 0]
    return choices, values, peaks[np.argsort(-values[peaks], kind="stable")]


def unequal(arena: Arena, choices: NDArray) -> bool:
    """Whether any of these policies is worth less than another, beyond rounding."""
    values, rounding = _valued(arena, choices)
    return bool((values + 10 * rounding).min() < (values - 10 * rounding).max())


def _valued(arena: Arena, choices: NDArray) -> tuple[NDArray, NDArray]:
    """Each policy's value and its rounding, which owes nothing to penalties that only other policies meet."""
    rewards = arena.moves.rewards
    genomes = (choices[:, None] == np.arange(rewards.shape[1])[:, None]).reshape(len(choices), -1)
    return arena.fitness(genomes), LEVEL * arena.fitness(genomes, np.abs(rewards))
