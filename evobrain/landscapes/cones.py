"""Kernels on one cell, the cone {x: walls @ x > 0}: its centre, and which walls are facets.

Both are projections onto the cone that the walls generate (Lawson and Hanson's non-negative least
squares). A general solver takes a thousand times longer to start than most of these take to finish.
"""

import numpy as np
from numpy.typing import NDArray

from evobrain.foundations.compilation import compiled

EMPTY = 1e-13  # radians; a cone no wider than this has no inside
REDUNDANT = 1e-12  # radians; a wall this close to the cone of the others cuts nothing off
FIRM = 1e-5  # radians; among walls more nearly dependent than this, a coincidence may be a narrow miss
ROUNDING = 1e-14
SIMPLICES = 16  # the most that are kept for a cell


@compiled(fastmath={"reassoc", "contract"}, inline="always")
def _dot(left: NDArray, i: int, right: NDArray, j: int) -> float:
    total = 0.0
    for k in range(left.shape[1]):
        total += left[i, k] * right[j, k]
    return total


@compiled(fastmath={"reassoc", "contract"}, inline="always")
def _remove_parts(frame: NDArray, row: int, first: int, last: int, parts: NDArray) -> None:
    """Take from frame[row] its parts along frame[first:last], and add their sizes to parts[row]."""
    for i in range(first, last):
        part = _dot(frame, i, frame, row)
        parts[row, i] += part
        for k in range(frame.shape[1]):
            frame[row, k] -= part * frame[i, k]


@compiled(fastmath={"reassoc", "contract"}, _nrt=False)  # counting references would cost more than the work
def _project(
    rows: NDArray,
    count: int,
    target: int,
    zero: float,
    firm: float,
    active: NDArray,
    frame: NDArray,
    parts: NDArray,
) -> tuple[int, float]:
    """Project rows[target] on the cone of rows[:count]. Returns how many are `active`, and the distance.

    The residual is left in frame[n]. The distance is NaN if rounding leaves it in doubt.
    A distance up to `zero` is 0, provided that the active rows are independent by more than `firm`.
    `frame` and `parts` are the QR factors of the active rows; the last two rows of `parts` are weights.
    """
    n, size = rows.shape[1], 0
    weights, trial = n + 1, n + 2
    for k in range(n):
        frame[n, k], parts[n, k] = rows[target, k], 0.0
    for _ in range(100 + 30 * n):
        distance = np.sqrt(_dot(frame, n, frame, n))
        noise = 0.0  # heavy weights magnify the rounding in the rows
        for i in range(size):
            noise += ROUNDING * parts[weights, i]
        if distance <= max(zero, noise) or size == n:
            firmness, lightest = 1.0, 1.0 if size == n else 0.0
            for i in range(size):
                firmness, lightest = min(firmness, parts[i, i]), min(lightest, parts[weights, i])
            return size, 0.0 if firmness > firm or firmness * lightest > EMPTY else np.nan
        entering, steepest = -1, ROUNDING * distance
        for j in range(count):
            slope = _dot(rows, j, frame, n)
            if slope > steepest:
                entering, steepest = j, slope
        if entering < 0:
            return size, distance
        active[size], parts[weights, size] = entering, 0.0
        factored, size = size, size + 1
        while True:
            for i in range(factored, size):
                for k in range(n):
                    frame[i, k], parts[i, k] = rows[active[i], k], 0.0
                for _ in range(2):  # the second pass removes the rounding of the first
                    _remove_parts(frame, i, 0, i, parts)
                parts[i, i] = np.sqrt(_dot(frame, i, frame, i))
                for k in range(n):
                    frame[i, k] /= parts[i, i]
            for _ in range(2):
                _remove_parts(frame, n, 0, size, parts)
            leaving, step = -1, 2.0
            for i in range(size - 1, -1, -1):
                rest = parts[n, i]
                for j in range(i + 1, size):
                    rest -= parts[j, i] * parts[trial, j]
                parts[trial, i] = rest / parts[i, i]
                if parts[trial, i] < 0 and parts[weights, i] / (parts[weights, i] - parts[trial, i]) < step:
                    leaving, step = i, parts[weights, i] / (parts[weights, i] - parts[trial, i])
            for i in range(size):
                parts[weights, i] += min(step, 1.0) * (parts[trial, i] - parts[weights, i])
            if leaving < 0:
                break
            factored, size = leaving, size - 1
            for i in range(leaving, size):
                active[i], parts[weights, i] = active[i + 1], parts[weights, i + 1]
            for k in range(n):
                frame[n, k], parts[n, k] = rows[target, k], 0.0
    return size, np.nan


@compiled
def centre(walls: NDArray) -> tuple[NDArray, float, NDArray]:
    """The unit vector farthest inside these unit walls, its margin, and the walls that hold it there.

    A margin of 0 means that those walls alone leave no room, and NaN that rounding hid the answer.
    """
    count, n = walls.shape
    lifted, point = np.zeros((count + 1, n + 1)), np.zeros((1, n))
    for j in range(count + 1):
        lifted[j, n] = 1.0
        for k in range(n if j < count else 0):
            lifted[j, k] = walls[j, k]
    active, frame, parts = np.zeros(n + 1, np.int64), np.zeros((n + 2, n + 1)), np.zeros((n + 4, n + 1))
    size, distance = _project(lifted, count, count, EMPTY, FIRM, active, frame, parts)
    if distance == 0:
        for weight in parts[n + 2, :size]:
            if ROUNDING < weight < FIRM**2:  # too small to trust, and too large to be 0
                distance = np.nan
        return point[0], distance, active[:size]
    length, margin = 1e-300, 1.0
    for k in range(n):
        length += frame[n + 1, k] ** 2
    for k in range(n):
        point[0, k] = -frame[n + 1, k] / np.sqrt(length)
    for j in range(count):
        margin = min(margin, _dot(walls, j, point, 0))
    return point[0], margin if margin > EMPTY else np.nan, active[:size]


@compiled(_nrt=False)
def _invert(frame: NDArray, parts: NDArray, inverses: NDArray, first: int) -> None:
    """From the factors of n active rows, write the rows that give any vector's weights on them."""
    n = frame.shape[1]
    for i in range(n - 1, -1, -1):
        for k in range(n):
            rest = frame[i, k]
            for j in range(i + 1, n):
                rest -= parts[j, i] * inverses[first + j, k]
            inverses[first + i, k] = rest / parts[i, i]


@compiled(fastmath={"reassoc", "contract"}, _nrt=False)
def _in_a_simplex(walls: NDArray, wall: int, inverses: NDArray, simplices: int) -> bool:
    n = walls.shape[1]
    for simplex in range(simplices):
        for i in range(simplex * n, simplex * n + n):
            if not _dot(inverses, i, walls, wall) >= 0:
                break
        else:
            return True
    return False


@compiled
def _facets(walls: NDArray, inside: NDArray, wanted: NDArray, enough: NDArray, found: NDArray) -> bool:
    """Mark every `wanted` wall that is a facet, or stop at one that is `enough`. False if rounding won.

    Clarkson's method: test each wall against the facets so far, and where it is not implied by them,
    the first wall on the way from `inside` to the counter-example is a new facet. The n facets that
    imply one wall imply many others, which then need no search.
    """
    count, n = walls.shape
    known, facets = np.empty((count + 1, n)), 0
    active, frame, parts = np.zeros(n, np.int64), np.zeros((n + 1, n)), np.zeros((n + 3, n))
    nearness, inverses, simplices = np.empty(count), np.empty((SIMPLICES * n, n)), 0
    for j in range(count):
        nearness[j] = 1 / _dot(walls, j, inside, 0)
    for j in range(count):
        while wanted[j] and not found[j] and not _in_a_simplex(walls, j, inverses, simplices):
            for k in range(n):
                known[facets, k] = walls[j, k]
            size, distance = _project(known, facets, facets, REDUNDANT, FIRM**2, active, frame, parts)
            if np.isnan(distance):
                return False
            if distance == 0:
                if size == n and simplices < SIMPLICES:
                    _invert(frame, parts, inverses, simplices * n)
                    simplices += 1
                break
            first, soonest = j, 0.0
            for i in range(count):
                approach = _dot(walls, i, frame, n) * nearness[i]
                if approach > soonest and not found[i]:
                    first, soonest = i, approach
            for k in range(n):
                known[facets, k] = walls[first, k]
            found[first], facets = True, facets + 1
            if enough[first]:
                return True
    return True


@compiled(_nrt=False)
def _beyond(sides: NDArray, datum: int, action: int, wall: int) -> int:
    """The choice on crossing a wall. Several actions may overtake there, each the one before."""
    for _ in range(sides.shape[1]):
        before = action
        for rival in range(sides.shape[1]):
            if sides[datum, action, rival] == wall:
                action = rival
        if action == before:
            break
    return action


@compiled
def neighbours(
    normals: NDArray,
    sides: NDArray,
    loss: NDArray,
    policy: NDArray,
    jitter: NDArray,
    tie: float,
    least: float,
    enough: float,
) -> tuple[bool, NDArray, NDArray]:
    """(sure, policies, gains) across the facets that gain at least `least`, or up to one that beats `enough`.

    normals[sides[d, a, b]] is the wall that keeps a above b at datum d; -1 means that there is none.
    """
    data, actions = loss.shape
    n, count = normals.shape[1], 0
    place, ids = np.full(len(normals), -1), np.empty(data * actions, np.int64)
    gains, traded = np.zeros(data * actions), np.zeros(data * actions)
    for datum in range(data):
        for rival in range(actions):
            wall = sides[datum, policy[datum], rival]
            if wall < 0:
                continue
            if place[wall] < 0:
                place[wall], ids[count], count = count, wall, count + 1
            if _beyond(sides, datum, rival, wall) == rival:
                gains[place[wall]] += loss[datum, policy[datum]] - loss[datum, rival]
                traded[place[wall]] += loss[datum, policy[datum]] + loss[datum, rival]
    walls, inside = np.empty((count, n)), np.empty((1, n))
    wanted, final, found = np.zeros(count, np.bool_), np.zeros(count, np.bool_), np.zeros(count, np.bool_)
    for j in range(count):
        if abs(gains[j]) <= tie * traded[j]:
            gains[j] = 0.0
        wanted[j], final[j] = gains[j] >= least, gains[j] > enough
        for k in range(n):
            walls[j, k] = normals[ids[j], k]
    point, margin, _ = centre(walls)
    for k in range(n):  # off centre, so that no ray meets two walls at once by symmetry
        inside[0, k] = point[k] + 0.5 * margin * jitter[k]
    sure = margin > 0 and _facets(walls, inside, wanted, final, found)
    crossed = 0
    for j in range(count):
        if found[j] and wanted[j]:
            ids[crossed], gains[crossed], crossed = ids[j], gains[j], crossed + 1
    policies = np.empty((crossed, data), policy.dtype)
    for j in range(crossed):
        for datum in range(data):
            policies[j, datum] = _beyond(sides, datum, np.int64(policy[datum]), ids[j])
    return sure, policies, gains[:crossed]
