"""The optimal informed agent where the state is seen: over a horizon, discounted, or in the long run."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.machine import compiled

Moves = tuple[NDArray, NDArray, NDArray, NDArray]  # Environment.moves

PRECISION = 1e-12  # of a value, as a share of the largest that the rewards allow
ROUNDS, SWEEPS = 200, 40  # before a chain that mixes slowly is solved by factorising; sweeps in a round
TIE = 1e-9
F32 = np.float32


def over_horizon(moves: Moves, discount: float, horizon: int) -> NDArray:
    """Q* of the first action, as (states, actions)."""
    Q = np.empty_like(moves[3])
    _induct(*moves, discount, horizon, Q)
    return Q


def discounted(moves: Moves, discount: float) -> tuple[NDArray, NDArray]:
    """Q* and a policy, by modified policy iteration with MacQueen's bounds, or else by policy iteration."""
    rewards = moves[3]
    Q, values = rewards.copy(), np.zeros(len(rewards))
    tolerance = PRECISION * max(rewards.max(), -rewards.min())
    low, high, policy = _iterate(*moves, discount, 0.0, tolerance, values, Q)
    if high - low <= tolerance:
        Q += discount / (1 - discount) * (low + high) / 2
        return Q, policy

    from scipy import sparse
    from scipy.sparse.linalg import spsolve

    matrix, states = as_matrix(moves), np.arange(len(Q))
    for _ in range(100 * len(Q)):
        rows = states * Q.shape[1] + policy
        values = spsolve((sparse.eye_array(len(Q)) - discount * matrix[rows]).tocsc(), rewards.flat[rows])
        Q = rewards + discount * (matrix @ np.atleast_1d(values)).reshape(Q.shape)
        better = Q.max(axis=1) > Q[states, policy] + max(tolerance, 1e-14 * np.abs(Q).max())
        if not better.any():
            return Q, policy
        policy = np.where(better, Q.argmax(axis=1), policy)
    raise ArithmeticError("policy iteration did not settle")


def long_run(moves: Moves, with_bias: bool) -> tuple[NDArray, NDArray, NDArray]:
    """The best reward per cycle after each action in each state, a policy that earns it, and relative Q*.

    `with_bias` makes the policy the best of those that earn it, and Q* its total reward above that rate.
    """
    rewards = moves[3]
    Q, values, scale = rewards.copy(), np.zeros(len(rewards)), np.abs(rewards).max()
    # Staying put half the time removes any period, and changes neither the rate nor the best policy.
    low, high, policy = _iterate(*moves, 0.5, 0.5, PRECISION * scale, values, Q)
    if high - low <= PRECISION * scale and not with_bias:
        return np.full(Q.shape, (low + high) / 2), policy, Q - Q.max()

    # Miller and Veinott's policy iteration, on the first three terms of the value as the discount nears 1
    matrix, states = as_matrix(moves), np.arange(len(Q))
    for _ in range(100 * len(Q)):
        rows = states * Q.shape[1] + policy
        terms = _expansion(matrix[rows], rewards.flat[rows])
        gain, bias, third = ((matrix @ term).reshape(Q.shape) for term in terms)
        best = np.ones(Q.shape, bool)
        for term in (gain, rewards + bias, third):
            slack = TIE * scale + 1e-13 * np.abs(term).max()
            best &= term >= np.where(best, term, -np.inf).max(axis=1, keepdims=True) - slack
        if best[states, policy].all():
            return gain, policy, rewards + bias - gain
        policy = np.where(best[states, policy], policy, best.argmax(axis=1))
    raise ArithmeticError("policy iteration did not settle")


def closed_classes(graph: Any) -> tuple[NDArray, NDArray]:
    """Each state's communicating class, and whether each class is one that cannot be left."""
    from scipy.sparse.csgraph import connected_components

    count, label = connected_components(graph, connection="strong")
    source, target = (label[end] for end in graph.nonzero())
    return label, np.bincount(source[source != target], minlength=count) == 0


def as_matrix(moves: Moves) -> Any:
    """The chance of each next state, in a sparse row for each state and action."""
    from scipy import sparse

    offsets, following, chance, rewards = moves
    listed = chance.copy(), following.astype(np.int64), offsets.astype(np.int64)
    matrix = sparse.csr_array(listed, shape=(rewards.size, len(rewards)))
    matrix.sum_duplicates()
    return matrix


def _expansion(chain: Any, rewards: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """A chain's gain, its bias and the next term. Paths are cut at one anchor in each closed class."""
    from scipy import sparse
    from scipy.sparse.linalg import splu

    label, closed = closed_classes(chain)
    anchors = np.unique(label, return_index=True)[1][closed]
    free = np.ones(len(rewards))
    free[anchors] = 0
    solve = splu((sparse.eye_array(len(free)) - sparse.diags_array(free) @ chain).tocsc()).solve
    round_trip = 1 + chain[anchors] @ solve(free)

    def limit(values: NDArray) -> NDArray:
        rates = np.zeros(len(free))
        rates[anchors] = (values[anchors] + chain[anchors] @ solve(free * values)) / round_trip
        return solve(rates)

    def deviation(values: NDArray) -> NDArray:
        total = solve(free * (values - limit(values)))
        return total - limit(total)

    bias = deviation(rewards)
    return limit(rewards), bias, -deviation(bias)


@compiled
def _back_up(
    offsets: NDArray,
    following: NDArray,
    chance: NDArray,
    rewards: NDArray,
    discount: float,
    values: NDArray,
    Q: NDArray,
) -> None:
    flat, paid, k = Q.reshape(-1), rewards.reshape(-1), np.uint64(0)
    for row in range(len(flat)):
        total, stop = 0.0, np.uint64(offsets[row + 1])
        while k < stop:
            total += chance[k] * values[following[k]]
            k += np.uint64(1)
        flat[row] = paid[row] + discount * total


@compiled
def _induct(
    offsets: NDArray,
    following: NDArray,
    chance: NDArray,
    rewards: NDArray,
    discount: float,
    horizon: int,
    Q: NDArray,
) -> None:
    values = np.zeros(len(Q))
    for _ in range(horizon):
        _back_up(offsets, following, chance, rewards, discount, values, Q)
        for state in range(len(Q)):
            best = Q[state, 0]
            for action in range(1, Q.shape[1]):
                best = max(best, Q[state, action])
            values[state] = best


@compiled
def _iterate(
    offsets: NDArray,
    following: NDArray,
    chance: NDArray,
    rewards: NDArray,
    discount: float,
    stay: float,
    tolerance: float,
    values: NDArray,
    Q: NDArray,
) -> tuple[float, float, NDArray]:
    """Improve and partly evaluate in turn. Returns the least and greatest change in the last improvement, and its policy.

    Evaluation only has to find a correction, so float32 will do, and the policy's rows then fit the cache.
    """
    states, actions = Q.shape
    own_offsets, room = np.zeros(states + 1, np.uint32), len(chance) + states
    own_following, own_chance = np.empty(room, np.uint32), np.empty(room, np.float32)
    policy, change, residual = np.full(states, -1), np.empty(states), np.empty(states, np.float32)
    low = high = 0.0
    for attempt in range(ROUNDS):
        if attempt:
            _back_up(offsets, following, chance, rewards, discount, values, Q)
        low, high, changed = np.inf, -np.inf, 0
        for state in range(states):
            choice, best = 0, Q[state, 0]
            for action in range(1, actions):
                worth = Q[state, action]
                choice, best = action if worth > best else choice, max(best, worth)
            changed += choice != policy[state]
            policy[state], change[state] = choice, best + (stay - 1) * values[state]
            low, high = min(low, change[state]), max(high, change[state])
        if high - low <= tolerance:
            break
        filled, unit, middle = np.uint64(0), high - low or 1.0, change.mean()
        for state in range(states if changed else 0):
            row = state * actions + policy[state]
            for k in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
                own_following[filled], own_chance[filled] = following[k], discount * chance[k]
                filled += np.uint64(1)
            if stay:
                own_following[filled], own_chance[filled] = state, stay
                filled += np.uint64(1)
            own_offsets[state + 1] = filled
        for state in range(states):
            residual[state] = (change[state] - middle) / unit
        # The fewer the choices that still change, the more a precise evaluation is worth.
        enough = max(tolerance / unit / 2, 1e-5, min(0.1, 10 * (changed / states) ** 2))
        correction = _evaluate(own_offsets, own_following, own_chance, residual, enough)
        level = values[0] + unit * correction[0]  # only differences matter
        wild = 0
        for state in range(states):
            values[state] += unit * correction[state] - level
            wild += not abs(values[state]) * PRECISION <= 1e4 * tolerance
        if wild:  # diverging, as on some cycles, or too large for a change to stand out from rounding
            return -np.inf, np.inf, policy
    return low, high, policy


@compiled
def _evaluate(
    offsets: NDArray, following: NDArray, chance: NDArray, residual: NDArray, enough: float
) -> NDArray:
    """Gauss-Seidel sweeps towards x = residual - c + P x, with c chosen to leave the mean of x alone.

    That removes the slowest part of the error, a constant, which no choice depends on.
    """
    now, moved, response = np.zeros_like(residual), np.empty_like(residual), np.zeros_like(residual)
    weight = _sweep(offsets, following, chance, np.ones_like(residual), response, moved)  # to a change in c
    for _ in range(SWEEPS):
        shift, allowed, uneven = (
            _sweep(offsets, following, chance, residual, now, moved) / weight,
            F32(enough),
            0,
        )
        for state in range(len(now)):
            now[state] -= shift * response[state]
        for state in range(len(now)):
            residual[state] -= shift
        for state in range(len(now)):
            uneven += abs(moved[state] - shift * response[state]) > allowed
        if not uneven:
            break
    return now


@compiled
def _sweep(
    offsets: NDArray, following: NDArray, chance: NDArray, residual: NDArray, now: NDArray, moved: NDArray
) -> np.float32:
    k, in_all = np.uint64(0), F32(0)
    for state in range(len(now)):
        total, stop = residual[state], np.uint64(offsets[state + 1])
        while k < stop:
            total += chance[k] * now[following[k]]
            k += np.uint64(1)
        step = total - now[state]
        now[state], moved[state], in_all = total, step, in_all + step
    return in_all
