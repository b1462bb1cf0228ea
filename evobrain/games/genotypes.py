"""What a population of brains does, and what each earns in sampled pairings. Both take linear time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.terms import Terms
from evobrain.foundations.compilation import compiled, in_parallel
from evobrain.foundations.draws import below, random_bits, stream_key, uniform
from evobrain.games.model import Contest

BLOCK = 256  # brains whose scores stay in the fastest cache


@dataclass(frozen=True, eq=False)
class Genotypes:
    """Mutation is rare, so most brains are copies. Each kind is worked out once."""

    terms: Terms
    weights: NDArray  # (kinds, actions, functions)
    kind: NDArray  # of each brain
    choices: NDArray  # (data, kinds)
    strategy: NDArray  # (data, actions): the share of brains that make each choice

    @classmethod
    def of(cls, terms: Terms, weights: NDArray) -> "Genotypes":
        """From weights (brains, actions, functions)."""
        weights = np.ascontiguousarray(weights, np.float32)
        firsts, kind, copies = _kinds(weights.reshape(len(weights), -1).view(np.uint32))
        distinct, data, actions = weights[firsts], len(terms.values), weights.shape[1]
        choices, counts = np.empty((data, len(firsts)), np.int16), np.zeros((data, actions))
        nanoseconds = 0.2 * terms.values.size * actions * len(firsts)
        in_parallel(
            _choose, data, nanoseconds, distinct, copies, terms.columns, terms.values, choices, counts
        )
        return cls(terms, distinct, kind, choices, counts / len(weights))

    def expected(self, contest: Contest, payoff: NDArray) -> NDArray:
        """What each brain earns, where actions pay that (states, actions)."""
        return self.terms.totaller(contest.joint.T @ payoff)(self.weights).take(self.kind)

    def shares(self, contest: Contest) -> NDArray:
        """How often each brain takes each action."""
        taken = [
            np.einsum("d,di->i", contest.chances, self.choices == action)
            for action in range(len(contest.actions))
        ]
        return np.transpose(taken)[self.kind]

    def sampled_payoffs(self, contest: Contest, pairings: int, stream: int) -> NDArray:
        """Each brain's mean payoff against rivals drawn from the population, each with its own sense data."""
        earned = np.empty(len(self.kind))
        world = contest.prior.cumsum(), contest.likelihood.cumsum(axis=1), contest.rival, contest.payoff
        arguments = self.choices, self.kind, *world, pairings, stream, earned
        in_parallel(_pair, len(earned), 15 * pairings * len(earned), *arguments)
        return earned


@compiled
def _kinds(rows: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """np.unique's index, inverse and counts, by a hash table, since sorting would outlast a generation."""
    count, genes = rows.shape
    table, kinds = np.full(2 * count, -1, np.int32), 0
    firsts, kind, copies = np.empty(count, np.int64), np.empty(count, np.uint32), np.zeros(count, np.int64)
    for row in range(count):
        mixed = np.uint64(0)
        for gene in range(genes):
            mixed += np.uint64(rows[row, gene]) * np.uint64(2 * gene + 1)
        slot = np.int64(below(mixed * np.uint64(0x9E3779B97F4A7C15), len(table)))
        while table[slot] >= 0:
            first, differs = np.uint64(firsts[table[slot]]), 0
            for gene in range(genes):
                differs |= rows[row, gene] ^ rows[first, gene]
            if not differs:
                break
            slot = (slot + 1) % len(table)
        if table[slot] < 0:
            table[slot], firsts[kinds] = kinds, row
            kinds += 1
        kind[row] = table[slot]
        copies[kind[row]] += 1
    return firsts[:kinds], kind, copies[:kinds]


@compiled
def _choose(
    start: int,
    stop: int,
    weights: NDArray,
    copies: NDArray,
    columns: NDArray,
    terms: NDArray,
    out: NDArray,
    counts: NDArray,
) -> None:
    """The sums of the kernel's own choice, in the same order, for many brains side by side."""
    brains, actions, functions = weights.shape
    lanes = np.zeros((actions, functions, BLOCK))
    score, highest, chosen = np.empty(BLOCK), np.empty(BLOCK), np.empty(BLOCK, np.int64)
    for first in range(0, brains, BLOCK):
        count = min(BLOCK, brains - first)
        block, sizes = weights[first : first + count], copies[first : first + count]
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
                    takers += sizes[i] if chosen[i] == action else 0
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
    kind: NDArray,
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
            mine = choices[_draw(data[state], key, i + 2), kind[brain]]
            theirs = choices[_draw(data[rival[state]], key, i + 3), kind[other]]
            total += payoff[state, mine, theirs]
        out[brain] = total / pairings
