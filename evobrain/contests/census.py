"""What a population of brains does, and what each earns in sampled pairings. Both take linear time."""

import numpy as np
from numpy.typing import NDArray

from evobrain.contests.model import Contest
from evobrain.draws import below, random_bits, stream_key, uniform
from evobrain.encounters.terms import Terms
from evobrain.machine import compiled, in_parallel

BLOCK = 256  # brains whose scores stay in the fastest cache


def census(terms: Terms, weights: NDArray) -> tuple[NDArray, NDArray]:
    """The choices (data, brains) of weights (brains, actions, functions), and the strategy they add up to."""
    brains, actions, _ = weights.shape
    data = len(terms.values)
    choices, counts = np.empty((data, brains), np.int16), np.zeros((data, actions))
    nanoseconds = 0.2 * terms.values.size * actions * brains
    in_parallel(_choose, data, nanoseconds, weights, terms.columns, terms.values, choices, counts)
    return choices, counts / brains


def sampled_payoffs(contest: Contest, choices: NDArray, pairings: int, stream: int) -> NDArray:
    """Each brain's mean payoff against rivals drawn from the population, each with its own sense data."""
    earned = np.empty(choices.shape[1])
    world = contest.prior.cumsum(), contest.likelihood.cumsum(axis=1), contest.rival, contest.payoff
    in_parallel(_pair, len(earned), 15 * pairings * len(earned), choices, *world, pairings, stream, earned)
    return earned


@compiled
def _choose(
    start: int, stop: int, weights: NDArray, columns: NDArray, terms: NDArray, out: NDArray, counts: NDArray
) -> None:
    """The sums of the kernel's own choice, in the same order, for many brains side by side."""
    brains, actions, functions = weights.shape
    lanes = np.zeros((actions, functions, BLOCK))
    score, highest, chosen = np.empty(BLOCK), np.empty(BLOCK), np.empty(BLOCK, np.int64)
    for first in range(0, brains, BLOCK):
        count = min(BLOCK, brains - first)
        block = weights[first : first + count]
        for action in range(actions):
            for function in range(functions):
                for i in range(count):
                    lanes[action, function, i] = block[i, action, function]
        for datum in range(start, stop):
            for i in range(count):
                highest[i], chosen[i] = -np.inf, 0
            for action in range(actions):
                score[:] = 0
                for slot in range(terms.shape[1]):
                    lane, term = lanes[action, columns[datum, slot]], terms[datum, slot]
                    for i in range(count):
                        score[i] += lane[i] * term
                for i in range(count):
                    chosen[i] = action if score[i] > highest[i] else chosen[i]
                    highest[i] = max(score[i], highest[i])
            row = out[datum, first:]
            for i in range(count):
                row[i] = chosen[i]
            for action in range(actions):
                takers = 0
                for i in range(count):
                    takers += chosen[i] == action
                counts[datum, action] += takers


@compiled(inline="always")
def _draw(cumulative: NDArray, key: np.uint64, counter: int) -> int:
    target, low, size = uniform(key, counter) * cumulative[-1], 0, len(cumulative)
    while size > 1:
        half = size // 2
        low, size = low + half * (cumulative[low + half - 1] < target), size - half
    return low


@compiled
def _pair(
    start: int,
    stop: int,
    choices: NDArray,
    states: NDArray,
    data: NDArray,
    rival: NDArray,
    payoff: NDArray,
    pairings: int,
    seed: int,
    out: NDArray,
) -> None:
    for brain in range(start, stop):
        key, total = stream_key(seed, brain), 0.0
        for i in range(0, 4 * pairings, 4):
            state, other = _draw(states, key, i), below(random_bits(key, i + 1), len(out))
            mine = choices[_draw(data[state], key, i + 2), brain]
            theirs = choices[_draw(data[rival[state]], key, i + 3), other]
            total += payoff[state, mine, theirs]
        out[brain] = total / pairings
