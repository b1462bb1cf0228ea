"""Compiled lives: Worden's causal chain drawn at random, and the chances of softmax brains."""

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.kernel import choice
from evobrain.foundations.compilation import compiled
from evobrain.foundations.draws import random_bits, stream_key

U64 = np.uint64
HALF, LOWER = U64(32), U64(2**32 - 1)

BATCH = 256  # encounters whose random numbers are made at once

_choice = compiled(choice.py_func, inline="always")  # type: ignore[attr-defined]


@compiled
def alias_table(chances: NDArray) -> tuple[NDArray, NDArray]:
    """Walker's method: slot i, drawn evenly, gives i with chance keep[i] and otherwise alias[i]."""
    keep, alias = chances * (len(chances) / chances.sum()), np.arange(len(chances))
    short, tall = np.flatnonzero(keep < 1), np.flatnonzero(keep >= 1)
    waiting = len(short)
    for donor in tall:
        while waiting and keep[donor] >= 1:
            slot = short[waiting - 1]
            alias[slot] = donor
            keep[donor] -= 1 - keep[slot]
            if keep[donor] < 1:
                short[waiting - 1] = donor
            else:
                waiting -= 1
    return keep, alias


@compiled
def live(
    start: int,
    stop: int,
    weights: NDArray,
    out: NDArray,
    stream: int,
    encounters: int,
    columns: NDArray,
    terms: NDArray,
    keep: NDArray,
    events: NDArray,
    passed: NDArray,
    values: NDArray,
) -> None:
    """out[brain] is the mean value of that brain's own encounters.

    A random number's low bits pick a slot. If it is below keep[slot] the event is events[2 slot], and
    otherwise the next; it holds state x actions in its upper half and the datum in its lower. A second
    number picks among values[:, state x actions + action] by how many of passed[:, the same] it reaches.

    Each link of the chain has a loop of its own, over a batch, so that none needs a branch.
    """
    slots, remembers = U64(len(keep) - 1), len(terms) <= encounters
    policy = np.empty(len(terms) if remembers else 0, np.uint32)
    drawn, luck, outcomes = np.empty(BATCH, np.uint64), np.empty(BATCH, np.uint64), np.empty(BATCH, np.uint64)
    for brain in range(start, stop):
        for datum in range(U64(len(policy))):
            policy[datum] = _choice(weights, U64(brain), columns, terms, datum)
        key, total = stream_key(stream, brain), 0.0
        for first in range(0, encounters, BATCH):
            count = U64(min(BATCH, encounters - first))
            for i in range(count):
                drawn[i] = random_bits(key, 2 * (first + np.int64(i)))
            for i in range(count):
                slot = drawn[i] & slots
                drawn[i] = events[slot + slot + U64(drawn[i] >= keep[slot])]
            if remembers:
                for i in range(count):
                    drawn[i] = (drawn[i] >> HALF) + U64(policy[drawn[i] & LOWER])
            else:
                for i in range(count):
                    drawn[i] = (drawn[i] >> HALF) + U64(
                        _choice(weights, U64(brain), columns, terms, drawn[i] & LOWER)
                    )
            outcomes[:count] = 0
            if len(passed):
                for i in range(count):
                    luck[i] = random_bits(key, 2 * (first + np.int64(i)) + 1)
            for step in range(len(passed)):
                for i in range(count):
                    outcomes[i] += U64(luck[i] >= passed[step, drawn[i]])
            subtotal = 0.0
            for i in range(count):
                subtotal += values[outcomes[i], drawn[i]]
            total += subtotal
        out[brain] = total / encounters


@compiled(inline="always")
def _chances(
    weights: NDArray, brain: int, columns: NDArray, terms: NDArray, datum: int, softmax: bool, out: NDArray
) -> None:
    """P(action | datum): in proportion to exp F, or else 1 for the highest F."""
    if not softmax:
        out[:] = 0
        out[_choice(weights, U64(brain), columns, terms, U64(datum))] = 1
        return
    highest, total = -np.inf, 0.0
    for action in range(len(out)):
        score = 0.0
        for slot in range(terms.shape[1]):
            score += weights[brain, action, columns[datum, slot]] * terms[datum, slot]
        out[action], highest = score, max(highest, score)
    for action in range(len(out)):
        out[action] = np.exp(out[action] - highest)
        total += out[action]
    for action in range(len(out)):
        out[action] /= total


@compiled
def conduct(
    start: int,
    stop: int,
    weights: NDArray,
    columns: NDArray,
    terms: NDArray,
    likelihood: NDArray,
    softmax: bool,
    out: NDArray,
) -> None:
    """Add P(action | state) to out[brain, state, action]. `likelihood` is (data, states) here."""
    chances = np.empty(weights.shape[1])
    for brain in range(start, stop):
        for datum in range(len(terms)):
            _chances(weights, brain, columns, terms, datum, softmax, chances)
            for state in range(likelihood.shape[1]):
                for action in range(len(chances)):
                    out[brain, state, action] += likelihood[datum, state] * chances[action]


@compiled
def strategy(
    start: int,
    stop: int,
    weights: NDArray,
    shares: NDArray,
    columns: NDArray,
    terms: NDArray,
    softmax: bool,
    out: NDArray,
) -> None:
    """Add P(action | datum), averaged over brains with those shares, to out[datum, action]."""
    chances = np.empty(weights.shape[1])
    for datum in range(start, stop):
        for brain in range(len(weights)):
            _chances(weights, brain, columns, terms, datum, softmax, chances)
            for action in range(len(chances)):
                out[datum, action] += shares[brain] * chances[action]
