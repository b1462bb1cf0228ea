"""Policies that may choose at random: their exact values in an arena, and sampled episodes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.foundations.compilation import compiled, in_parallel
from evobrain.foundations.draws import stream_key, uniform
from evobrain.foundations.probability import softmax_chances
from evobrain.sequential.arena import Arena, cycles_in
from evobrain.sequential.mdp import as_matrix

MOST_SOLVED = 100  # situations, up to which an endless life's linear equations are solved directly
LAST_SAMPLED = 1e-6  # the discount at which a sampled endless life is cut off


def chances(arena: Arena, genes: NDArray, softmax: bool) -> NDArray:
    """P(action | memory), as (brains, memories, actions)."""
    limits.require_within(
        "population x situations x actions", len(genes) * arena.moves.rewards.size, limits.ARRAY_ENTRIES // 4
    )
    return chances_from(arena, arena.scores(genes), softmax)


def chances_from(arena: Arena, scores: NDArray, softmax: bool) -> NDArray:
    """A forbidden action's chance goes to the one that is taken in its place."""
    actions = np.eye(scores.shape[2])
    odds = softmax_chances(scores) if softmax else actions[scores.argmax(axis=2)]
    return odds if arena.substitutes is None else np.einsum("bma,mac->bmc", odds, actions[arena.substitutes])


def values(arena: Arena, policies: NDArray, rewards: NDArray | None = None) -> NDArray:
    """The expected discounted return of each policy."""
    rewards = arena.moves.rewards if rewards is None else rewards
    matrix, taken, count = as_matrix(arena.moves), policies[:, arena.memory], len(arena.start)
    paid = (taken * rewards).sum(axis=2)
    if not arena.horizon and count <= MOST_SOLVED:
        steps = np.einsum("bsa,sat->bst", taken, matrix.toarray().reshape(*rewards.shape, count))
        return np.linalg.solve(np.eye(count) - arena.discount * steps, paid[..., None])[..., 0] @ arena.start
    worth = np.zeros_like(paid)
    for _ in range(cycles_in(arena.discount, arena.horizon)):
        worth = paid + arena.discount * (taken * (matrix @ worth.T).T.reshape(taken.shape)).sum(axis=2)
    return worth @ arena.start


def exploration(arena: Arena, genes: NDArray, softmax: bool) -> dict[str, float]:
    """For a bandit: the value of going by the mean alone, and how often this brain goes against it."""
    means = arena.moves.rewards
    worse = (means < means.max(axis=1, keepdims=True) - 1e-12).astype(float)
    pulls = (
        values(arena, chances(arena, genes[None], True), worse)
        if softmax
        else arena.fitness(genes[None], worse)
    )
    return {"greedy": arena.greedy(), "exploratory_pulls": pulls[0]}


def lived(arena: Arena, policies: NDArray, episodes: int, stream: int) -> NDArray:
    """Each policy's mean return. States, observations and actions are drawn; a reward counts at its mean."""
    cycles = cycles_in(arena.discount, arena.horizon, LAST_SAMPLED)
    limits.require_within("episodes x cycles", episodes * cycles, limits.HORIZON_STEPS)
    returns, terms = np.empty(len(policies)), (arena.start, arena.discount, cycles, int(episodes), stream)
    in_parallel(
        _live,
        len(policies),
        15 * len(policies) * episodes * cycles,
        policies,
        arena.memory,
        arena.moves,
        terms,
        returns,
    )
    return returns


@compiled
def _drawn(chances: NDArray, luck: float) -> int:
    for outcome in range(len(chances) - 1):
        luck -= chances[outcome]
        if luck < 0:
            return outcome
    return len(chances) - 1


@compiled
def _live(
    first: int, stop: int, policies: NDArray, memory: NDArray, moves: Any, terms: Any, returns: NDArray
) -> None:
    (offsets, following, chance, rewards), (start, discount, cycles, episodes, stream) = moves, terms
    for brain in range(first, stop):
        key, draws, total = stream_key(stream, brain), 0, 0.0
        for _ in range(episodes):
            situation, weight = _drawn(start, uniform(key, draws)), 1.0
            for _ in range(cycles):
                action = _drawn(policies[brain, memory[situation]], uniform(key, draws + 1))
                total, weight = total + weight * rewards[situation, action], weight * discount
                low = offsets[situation * rewards.shape[1] + action]
                high = offsets[situation * rewards.shape[1] + action + 1]
                if high > low:  # at the horizon nothing follows
                    situation = np.int64(following[low + _drawn(chance[low:high], uniform(key, draws + 2))])
                draws += 2
            draws += 1
        returns[brain] = total / episodes
