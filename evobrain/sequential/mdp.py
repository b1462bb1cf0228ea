"""The optimal informed agent where the state is seen: over a horizon, discounted, or in the long run."""

from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.errors import InputError
from evobrain.foundations.compilation import compiled
from evobrain.sequential.model import OUTSIZED
from evobrain.sequential.moves import Moves

PRECISION = 1e-12  # of a value, as a share of the largest that the rewards allow
ROUNDS, SWEEPS = 200, 40  # before a chain that mixes slowly is solved by factorising; sweeps in a round
TIES = np.array([1e-10, 1e-13, 1e-13])  # of the sizes summed in a gain, a bias and the next term
PATIENT = 1 - 1e-6  # a discount
F32 = np.float32
TOO_RARE = "some moves are too rare for floating point to follow over so long a life; give a horizon, or a lower discount"


def over_horizon(moves: Moves, discount: float, horizon: int) -> NDArray:
    """Q* of the first action, as (states, actions)."""
    Q = np.empty_like(moves.rewards)
    _induct(*moves, discount, horizon, np.zeros(len(Q)), Q)
    return Q


def reward_scale(rewards: NDArray) -> float:
    """The largest size of a reward, capped so that a huge penalty cannot blur the rest."""
    sizes = np.abs(rewards).ravel()
    largest = float(sizes.max())
    small = np.count_nonzero(sizes < largest / OUTSIZED)
    if len(np.unique(sizes[: 20 * small + 1])) > 10 * small:  # no cap, without sorting them all
        return largest
    distinct = np.unique(sizes[sizes > 0])
    return min(largest, OUTSIZED * float(distinct[len(distinct) // 10]))


def discounted(moves: Moves, discount: float, start: NDArray | None = None) -> tuple[NDArray, NDArray]:
    """Q* and a policy, by modified policy iteration with MacQueen's bounds, or else by policy iteration.

    The value at `start` keeps its own digits, however small it is beside the rewards.
    """
    rewards = moves.rewards
    Q, policy, middle, blur = _estimate(moves, discount, 0.0)
    if np.isfinite(blur):
        Q += discount / (1 - discount) * middle
        values = Q[np.arange(len(Q)), policy]
        error = PRECISION * np.abs(rewards[np.arange(len(Q)), policy]).max() / (1 - discount)
        if (doubtful := np.abs(values) <= 10 * error).any():  # a value that stays 0 in a sweep is exactly 0
            _induct(*moves, discount, 1, values := np.where(doubtful, 0, values), Q)
            policy = Q.argmax(axis=1)
        if start is not None and (size := start @ np.abs(values)):
            blur = max(blur, 1e8 * error / size)
    # Rounding in a plain sweep is relative to each state's own value, so sweeps remove any blur.
    if (sweeps := np.log(blur) / (1 - discount)) <= ROUNDS * SWEEPS:
        if not sweeps:
            return Q, policy
        _induct(*moves, discount, int(sweeps) + 1, Q.max(axis=1), Q)
        return Q, Q.argmax(axis=1)

    def terms(matrix: Any, rows: NDArray) -> Iterator[tuple[NDArray, NDArray]]:
        solve, paid = _solver(discount * matrix[rows]), rewards.flat[rows]
        later, size = (discount * (matrix @ solve(each)).reshape(Q.shape) for each in (paid, np.abs(paid)))
        yield rewards + later, 1e-15 * (np.abs(rewards) + size)

    policy, [(Q, _)] = _improve(moves, policy, terms)
    return Q, policy


def long_run(moves: Moves, with_bias: bool) -> tuple[NDArray, NDArray, NDArray]:
    """The best reward per cycle after each action in each state, a policy that earns it, and relative Q*.

    `with_bias` makes the policy the best of those that earn it, and Q* its total reward above that rate.
    """
    rewards = moves.rewards
    # Staying put half the time removes any period, and changes neither the rate nor the best policy.
    Q, policy, middle, blur = _estimate(moves, 0.5, 0.5)
    if blur == 1 and not with_bias:
        return np.full(Q.shape, middle), policy, Q - Q.max()

    def terms(matrix: Any, rows: NDArray) -> Iterator[tuple[NDArray, NDArray]]:
        """Miller and Veinott's: the first three terms of the value as the discount nears 1."""
        expansion = _expansion(matrix[rows], rewards.flat[rows])
        for (term, size), now, tie in zip(expansion, (np.zeros(1), rewards, np.zeros(1)), TIES, strict=True):
            term, size = ((matrix @ each).reshape(Q.shape) for each in (term, size))
            yield now + term, tie * (np.abs(now) + size)

    # A short-sighted policy can linger for longer than floating point can count, so begin with a patient one.
    policy, [(gain, rounding), (total, _), _] = _improve(moves, discounted(moves, PATIENT)[1], terms)
    gain[np.abs(gain) <= rounding] = 0
    return gain, policy, total - gain


def _estimate(moves: Moves, discount: float, stay: float) -> tuple[NDArray, NDArray, float, float]:
    """Q up to a constant, a policy, the change in a last step, and how many times too coarse they are."""
    rewards = moves.rewards
    Q, best = rewards.copy(), reduce(np.maximum, rewards.T)  # max is slow along a short axis
    bound = np.abs(best).max()  # no best rate of reward exceeds this
    low, high, policy = _iterate(*moves, discount, stay, PRECISION * bound, np.zeros(len(Q)), Q)
    if not high - low <= PRECISION * bound:
        return Q, policy, np.nan, np.inf
    return Q, policy, (low + high) / 2, max(1.0, bound / (reward_scale(rewards) or 1))


def _improve(
    moves: Moves, policy: NDArray, terms: Callable[[Any, NDArray], Iterator[tuple[NDArray, NDArray]]]
) -> tuple[NDArray, list[tuple[NDArray, NDArray]]]:
    """Policy iteration. Actions are ranked by each of the terms in turn, and each comes with its rounding."""
    matrix, states, tried, doubt = as_matrix(moves), np.arange(len(policy)), set(), 1.0
    while doubt <= 1e4:
        found = list(terms(matrix, states * moves.rewards.shape[1] + policy))
        best = np.ones(moves.rewards.shape, bool)
        for term, rounding in found:
            surely = np.where(best, term - doubt * rounding, -np.inf)
            best &= term + doubt * rounding >= surely.max(axis=1, keepdims=True)
        if best[states, policy].all():
            return policy, found
        tried.add(hash(policy.tobytes()))
        policy = np.where(best[states, policy], policy, best.argmax(axis=1))
        if hash(policy.tobytes()) in tried:  # only rounding leads back to a policy
            tried, doubt = set(), 10 * doubt
    raise InputError(TOO_RARE)


def _solver(chain: Any) -> Callable[..., NDArray]:
    """Solves x = b + chain x. With no pivoting, a state's x depends only on the states that it can reach."""
    from scipy import sparse
    from scipy.sparse.linalg import splu

    try:
        return splu((sparse.eye_array(chain.shape[0]) - chain).tocsc(), diag_pivot_thresh=0).solve
    except RuntimeError:
        raise InputError(TOO_RARE) from None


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


def _expansion(chain: Any, rewards: NDArray) -> list[tuple[NDArray, NDArray]]:
    """A chain's gain, its bias and the next term, each with the sizes summed in it.

    Paths are cut at an anchor in each closed class: its most visited state, since a rare one loses every digit.
    """
    from scipy import sparse

    label, closed = closed_classes(chain)
    by_visits = np.argsort(-_solver((1 - 1e-12) * chain)(np.ones(len(rewards)), "T"), kind="stable")
    anchors = by_visits[np.unique(label[by_visits], return_index=True)[1][closed]]
    free = np.ones(len(rewards))
    free[anchors] = 0
    solve = _solver(sparse.diags_array(free) @ chain)
    if not np.abs(solve(1 - free) - 1).max() <= 1e-6:  # the chance of ever meeting an anchor
        raise InputError(TOO_RARE)
    round_trip = 1 + chain[anchors] @ solve(free)

    def limit(values: NDArray) -> NDArray:
        rates = np.zeros(len(free))
        rates[anchors] = (values[anchors] + chain[anchors] @ solve(free * values)) / round_trip
        return solve(rates)

    def expanded(values: NDArray, sign: int) -> Iterator[NDArray]:
        yield limit(values)
        for order in range(2):
            total = solve(free * (values + sign * limit(values)))
            values = total + sign * limit(total)
            yield sign**order * values

    return list(zip(expanded(rewards, -1), expanded(np.abs(rewards), 1), strict=True))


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
    values: NDArray,
    Q: NDArray,
) -> None:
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
        shift = _sweep(offsets, following, chance, residual, now, moved) / weight
        allowed = F32(enough)
        uneven = 0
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
