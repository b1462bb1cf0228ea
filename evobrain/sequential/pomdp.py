"""The optimal informed agent where the state is hidden: a search over beliefs, between two bounds.

This is Smith and Simmons's heuristic search value iteration. The lower bound is a set of plans, each
with its value in every state. The upper bound interpolates between beliefs that have been searched.
With a horizon each cycle has a layer of both, and they meet. Without one, a single layer serves all.
Values scale with a belief, so beliefs are left unnormalised where that saves a division.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.foundations.compilation import compiled
from evobrain.sequential import mdp
from evobrain.sequential.model import Environment

SHARED = 12  # beliefs of each path
EFFORT = 4e9  # multiplications, after which the bounds are reported as they stand
MOST_KEPT, ENTRIES, DEEPEST = 20_000, 40_000_000, 2_000  # plans or beliefs in a layer; numbers in all; cycles


def search(model: Environment, precision: float) -> tuple[NDArray, NDArray]:
    """The lower and upper bounds on Q* of each first action."""
    low, high = _attempt(model, precision, shared=0)
    if model.horizon and not met(low.max(), high.max(), precision):
        # Over a long horizon the same beliefs recur in many cycles, so it pays to search each in all.
        other_low, other_high = _attempt(model, precision, shared=SHARED)
        return np.maximum(low, other_low), np.minimum(high, other_high)
    return low, high


def met(lower: float, upper: float, precision: float) -> bool:
    """Whether the bounds are as close as was asked, or agree to ten digits."""
    return upper - lower <= precision + 1e-10 * abs(upper)


def _attempt(model: Environment, precision: float, shared: int) -> tuple[NDArray, NDArray]:
    states, actions = model.expected.shape
    percept, names = model.perceived
    limits.require_within("hidden states", states, limits.HIDDEN_STATES)
    limits.require_within("states x actions x percepts", states * actions * len(names), limits.OUTCOMES)
    layers = model.horizon or 1
    limits.require_within("the horizon, with a hidden state", layers, limits.HIDDEN_HORIZON)
    limits.require_within("horizon x states x actions", layers * states * actions, limits.HIDDEN_BOUNDS)
    limits.require_within("horizon x outcomes", layers * len(percept) * actions, limits.HORIZON_STEPS)
    room, ends = min(MOST_KEPT, ENTRIES // (layers * states)) + actions, model.horizon is not None

    # A life that ends has a last layer of zeros.
    plans, corners = np.zeros((layers + ends, room, states)), np.zeros((layers + ends, states, actions))
    world = (*model.moves, percept, len(names), float(model.discount), int(ends))
    if ends:
        _first_bounds(world, plans, corners, layers)
    else:
        corners[0] = mdp.discounted(model.moves, float(model.discount))[0]
        plans[0, :actions] = model.expected.min() / (1 - model.discount)
        rounds = min(30 / (1 - model.discount), EFFORT / 10 / (len(percept) * actions))
        _first_bounds(world, plans, corners, int(rounds) + 1)
    lower = plans, np.full(layers + ends, actions)
    points = np.zeros((layers + ends, room, states))
    upper = corners, points, np.zeros((layers + ends, room)), np.zeros(layers + ends, np.int64)
    return _search(world, lower, upper, model.start, precision, model.horizon or DEEPEST, shared, EFFORT)


@compiled
def _first_bounds(world: Any, plans: NDArray, corners: NDArray, rounds: int) -> None:
    """Below, repeating one action. Above, knowing the state one cycle late (Hauskrecht's informed bound)."""
    offsets, following, chance, rewards, percept, percepts, discount, step = world
    states, actions = rewards.shape
    ahead = np.zeros((percepts, actions))
    for count in range(rounds):
        layer = (rounds - 1 - count) * step
        for row in range(states * actions):
            state, action = divmod(row, actions)
            repeated = informed = 0.0
            for k in range(offsets[row], offsets[row + 1]):
                repeated += chance[k] * plans[layer + step, action, following[k]]
                for later in range(actions):
                    ahead[percept[k], later] += chance[k] * corners[layer + step, following[k], later]
            for k in range(offsets[row], offsets[row + 1]):
                informed += ahead[percept[k]].max()
                ahead[percept[k]] = 0
            plans[layer, action, state] = rewards[state, action] + discount * repeated
            corners[layer, state, action] = rewards[state, action] + discount * informed


@compiled
def _dot(first: NDArray, second: NDArray) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@compiled
def _best_plan(lower: Any, layer: int, belief: NDArray) -> tuple[int, float]:
    plans, chosen, best = lower[0][layer], 0, -np.inf
    for plan in range(lower[1][layer]):
        value = 0.0
        for state in range(len(belief)):
            value += plans[plan, state] * belief[state]
        if value > best:
            chosen, best = plan, value
    return chosen, best


@compiled(inline="always")
def _portion(points: NDArray, point: int, belief: NDArray) -> float:
    """How much of a point fits within a belief."""
    portion = np.inf
    for state in range(len(belief)):
        if points[point, state] > 0:
            portion = min(portion, belief[state] / points[point, state])
    return portion


@compiled
def _plane(corners: NDArray, belief: NDArray) -> float:
    total = 0.0
    for state in range(len(belief)):
        total += belief[state] * corners[state].max()
    return total


@compiled
def _ceiling(upper: Any, layer: int, belief: NDArray) -> float:
    """The value is convex, so each point pulls the plane through the corners down by a portion of its dip."""
    corners, points, dips = upper[0][layer], upper[1][layer], upper[2][layer]
    dip, informed = 0.0, -np.inf
    for point in range(upper[3][layer]):
        dip = max(dip, dips[point] * _portion(points, point, belief))
    for action in range(corners.shape[1]):
        informed = max(informed, _dot(corners[:, action], belief))
    return min(_plane(corners, belief) - dip, informed)


@compiled
def _expand(world: Any, lower: Any, upper: Any, layer: int, belief: NDArray, scratch: Any) -> float:
    """Fill in the beliefs that can follow, the bounds on each, and those on each action. Returns the work."""
    offsets, following, chance, rewards, percept, percepts, discount, step = world
    after, chosen, gaps, low, high = scratch
    states, actions = rewards.shape
    after[:], chosen[:], gaps[:], work = 0, 0, 0, 3.0 * after.size
    for action in range(actions):
        for state in range(states):
            row = state * actions + action
            if belief[state] > 0:
                work += offsets[row + 1] - offsets[row]
                for k in range(offsets[row], offsets[row + 1]):
                    after[action, percept[k], following[k]] += belief[state] * chance[k]
        low[action] = high[action] = _dot(rewards[:, action], belief)
        for seen_next in range(percepts):
            successor = after[action, seen_next]
            if successor.sum() > 0:
                chosen[action, seen_next], floor = _best_plan(lower, layer + step, successor)
                ceiling = _ceiling(upper, layer + step, successor)
                low[action] += discount * floor
                high[action] += discount * ceiling
                gaps[action, seen_next] = ceiling - floor
                work += 200 + states * (lower[1][layer + step] + 2 * upper[3][layer + step] + 2 * actions)
    return work


@compiled
def _tighten(world: Any, lower: Any, upper: Any, layer: int, belief: NDArray, scratch: Any) -> bool:
    """Keep what an expansion showed, in place of whatever it outdoes. Returns whether that was anything."""
    offsets, following, chance, rewards, percept, _, discount, step = world
    _, chosen, _, low, high = scratch
    (plans, plan_counts), (corners, points, dips, point_counts) = lower, upper
    states, actions = rewards.shape
    action, improved, room = low.argmax(), False, plans.shape[1]
    if low[action] > _best_plan(lower, layer, belief)[1] + 1e-15 * abs(low[action]):
        plan, kept = rewards[:, action].copy(), 0
        for state in range(states):
            for k in range(offsets[state * actions + action], offsets[state * actions + action + 1]):
                plan[state] += (
                    discount * chance[k] * plans[layer + step, chosen[action, percept[k]], following[k]]
                )
        for old in range(plan_counts[layer]):
            outdone = True
            for state in range(states):
                outdone &= plans[layer, old, state] <= plan[state]
                plans[layer, kept, state] = plans[layer, old, state]
            kept += not outdone
        if kept < room:
            for state in range(states):
                plans[layer, kept, state] = plan[state]
            plan_counts[layer], improved = kept + 1, True

    value, count = high.max(), point_counts[layer]
    if value >= _ceiling(upper, layer, belief) - 1e-15 * abs(value) or count == room:
        return improved
    own, dip, kept = points[layer], _plane(corners[layer], belief) - value, 0
    if (belief > 0).sum() == 1:  # a corner: the whole plane sinks, and the points keep their values
        state = int(belief.argmax())
        for later in range(actions):
            corners[layer, state, later] = min(corners[layer, state, later], high[later])
        dip -= _plane(corners[layer], belief) - value
        for old in range(count):
            dips[layer, old] -= dip * own[old, state]
        return True
    for state in range(states):
        own[count, state] = belief[state]
    dips[layer, count] = dip
    for old in range(count + 1):
        if old == count or dips[layer, old] > dip * _portion(own, count, own[old]):
            for state in range(states):
                own[kept, state] = own[old, state]
            dips[layer, kept] = dips[layer, old]
            kept += 1
    point_counts[layer] = kept
    return True


@compiled
def _search(
    world: Any,
    lower: Any,
    upper: Any,
    start: NDArray,
    precision: float,
    deepest: int,
    shared: int,
    effort: float,
) -> tuple[NDArray, NDArray]:
    rewards, percepts, discount, step = world[3], world[5], world[6], world[7]
    states, actions = rewards.shape
    after, gaps = np.zeros((actions, percepts, states)), np.zeros((actions, percepts))
    low, high, path = np.zeros(actions), np.zeros(actions), np.zeros((deepest + 1, states))
    scratch = after, np.zeros((actions, percepts), np.int64), gaps, low, high
    for state in range(states):
        path[0, state] = start[state]
    improved, top, trial = True, np.int64(0), 0
    while True:
        effort -= _expand(world, lower, upper, top, path[0], scratch)
        gap = high.max() - low.max()
        if gap <= precision or effort <= 0 or not improved:
            return low, high
        # Follow the most hopeful action to the percept whose gap most exceeds its share of the allowance.
        depth, allowed, improved = top, max(precision, gap / 2), False
        while depth + 1 < deepest:
            action, widest, excess, allowed = high.argmax(), -1, 0.0, allowed / discount
            for percept in range(percepts):
                beyond = gaps[action, percept] - allowed * after[action, percept].sum()
                if beyond > excess:
                    widest, excess = percept, beyond
            if widest < 0:
                break
            depth, total = depth + 1, after[action, widest].sum()
            for state in range(states):
                path[depth, state] = after[action, widest, state] / total
            effort -= _expand(world, lower, upper, depth * step, path[depth], scratch)
        for back in range(depth, -1, -1):
            effort -= _expand(world, lower, upper, back * step, path[back], scratch)
            improved |= _tighten(world, lower, upper, back * step, path[back], scratch)
        for layer in range(deepest - 1 if shared else -1, -1, -1):
            for back in range(min(int(depth) + 1, shared)):
                effort -= _expand(world, lower, upper, layer, path[back], scratch)
                improved |= _tighten(world, lower, upper, layer, path[back], scratch)
        if not step:  # one corner in turn, since every point leans on them
            corner, trial = path[deepest], trial + 1
            corner[:] = 0
            corner[trial % states] = 1
            effort -= _expand(world, lower, upper, top, corner, scratch)
            improved |= _tighten(world, lower, upper, top, corner, scratch)
