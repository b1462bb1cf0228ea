"""The optimal informed agent where the state is seen: over a horizon, discounted, or in the long run."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.machine import compiled

Moves = tuple[NDArray, NDArray, NDArray, NDArray]  # Environment.moves

PRECISION = 1e-12  # of a value, as a share of the largest that the rewards allow
ROUNDS, SWEEPS = 200, 40  # before a chain that mixes slowly is solved by factorising; sweeps in a round
TIE = 1e-9


def over_horizon(moves: Moves, discount: float, horizon: int) -> NDArray:
    """Q* of the first action, as (states, actions)."""
    Q = np.empty_like(moves[3])
    _induct(*moves, discount, horizon, Q)
    return Q


def discounted(moves: Moves, discount: float) -> NDArray:
    """Q*, by modified policy iteration with MacQueen's bounds, or else by policy iteration."""
    rewards = moves[3]
    Q, values = np.empty_like(rewards), np.zeros(len(rewards))
    tolerance = PRECISION * np.abs(rewards).max()
    low, high = _iterate(*moves, discount, 0.0, tolerance, values, Q)
    if high - low <= tolerance:
        return Q + discount / (1 - discount) * (low + high) / 2

    from scipy import sparse
    from scipy.sparse.linalg import spsolve

    matrix, policy, states = _matrix(moves), Q.argmax(axis=1), np.arange(len(Q))
    for _ in range(100 * len(Q)):
        rows = states * Q.shape[1] + policy
        values = spsolve((sparse.eye_array(len(Q)) - discount * matrix[rows]).tocsc(), rewards.flat[rows])
        Q = rewards + discount * (matrix @ np.atleast_1d(values)).reshape(Q.shape)
        better = Q.max(axis=1) > Q[states, policy] + max(tolerance, 1e-14 * np.abs(Q).max())
        if not better.any():
            return Q
        policy = np.where(better, Q.argmax(axis=1), policy)
    raise ArithmeticError("policy iteration did not settle")


def long_run(moves: Moves, with_bias: bool) -> tuple[NDArray, NDArray, NDArray]:
    """The best reward per cycle after each action in each state, a policy that earns it, and relative Q*.

    `with_bias` makes the policy the best of those that earn it, and Q* its total reward above that rate.
    """
    rewards = moves[3]
    Q, values, scale = np.empty_like(rewards), np.zeros(len(rewards)), np.abs(rewards).max()
    # Staying put half the time removes any period, and changes neither the rate nor the best policy.
    low, high = _iterate(*moves, 0.5, 0.5, PRECISION * scale, values, Q)
    if high - low <= PRECISION * scale and not with_bias:
        return np.full(Q.shape, (low + high) / 2), Q.argmax(axis=1), Q - Q.max()

    # Miller and Veinott's policy iteration, on the first three terms of the value as the discount nears 1
    matrix, policy, states = _matrix(moves), Q.argmax(axis=1), np.arange(len(Q))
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


def _matrix(moves: Moves) -> Any:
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
) -> tuple[float, float]:
    """Improve and partly evaluate in turn. Returns the least and greatest change in the last improvement."""
    states, actions = Q.shape
    # The policy's own rows, side by side, stay in the cache while it is evaluated.
    own_offsets, own_rewards = np.zeros(states + 1, np.uint32), np.empty((states, 1))
    own_following, own_chance, swept = np.empty_like(following), np.empty_like(chance), np.empty((states, 1))
    policy = np.full(states, -1)
    low = high = 0.0
    for attempt in range(ROUNDS):
        if attempt:
            _back_up(offsets, following, chance, rewards, discount, values, Q)
        else:
            Q.reshape(-1)[:] = rewards.reshape(-1)
        low, high, changed = np.inf, -np.inf, 0
        for state in range(states):
            choice, best = 0, Q[state, 0]
            for action in range(1, actions):
                choice, best = (action, Q[state, action]) if Q[state, action] > best else (choice, best)
            changed += choice != policy[state]
            policy[state], best = choice, best + stay * values[state]
            low, high, values[state] = min(low, best - values[state]), max(high, best - values[state]), best
        if high - low <= tolerance:
            break
        filled = np.uint64(0)
        for state in range(states if changed else 0):
            row = state * actions + policy[state]
            for k in range(np.uint64(offsets[row]), np.uint64(offsets[row + 1])):
                own_following[filled], own_chance[filled] = following[k], chance[k]
                filled += np.uint64(1)
            own_offsets[state + 1], own_rewards[state, 0] = filled, rewards[state, policy[state]]
        # The fewer the choices that still change, the more a precise evaluation is worth.
        enough = max(tolerance / 2, (high - low) * min(0.1, (changed / states) ** 2 * 10))
        for _ in range(SWEEPS):
            _back_up(own_offsets, own_following, own_chance, own_rewards, discount, values, swept)
            least, most, level = np.inf, -np.inf, swept[0, 0] + stay * values[0]
            for state in range(states):
                value = swept[state, 0] + stay * values[state] - level  # only differences matter
                least, most = min(least, value - values[state]), max(most, value - values[state])
                values[state] = value
            if most - least <= enough:
                break
    return low, high
