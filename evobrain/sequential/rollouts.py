"""Learners living in a finite environment, of which they know nothing at birth."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.foundations.compilation import compiled, in_parallel
from evobrain.foundations.draws import stream_key, uniform
from evobrain.foundations.randomness import seeded_globals
from evobrain.sequential import agents
from evobrain.sequential.model import Environment

OPTIMIST = "optimist"
BONUS, SWEEPS = 0.5, 200  # as a share of the largest reward met; of value iteration, in each plan

Agent = agents.Learner | str | Callable[..., Any]  # a built-in learner, OPTIMIST, or a user's class


def rewards_by(model: Environment, agent: Agent, marks: NDArray, lives: int, stream: int) -> NDArray:
    """The total reward after each number of cycles in `marks`, as (lives, marks).

    The environment's random numbers are the same for every agent, which sharpens comparisons.
    """
    actions, observations = len(model.actions), len(model.observations or model.states)
    first = -1 if model.observations is None else model.first_observation or 0
    world = (
        model.offsets,
        model.following,
        model.chance,
        model.observation,
        model.reward,
        model.start,
        first,
        actions,
    )
    totals, effort = np.empty((lives, len(marks))), 50 * lives * int(marks[-1])
    if isinstance(agent, agents.Learner):
        rule, memory = agent.prepare(actions, observations, scale=1.0)
        in_parallel(_learn, lives, effort, world, marks, stream, rule, memory, totals)
    elif isinstance(agent, str):
        entries = observations**2 * actions
        limits.require_within(
            "observations x actions x observations, for the optimist", entries, limits.OPTIMIST_COUNTS
        )
        in_parallel(_hope, lives, effort, world, marks, stream, observations, totals)
    else:
        for life in range(lives):
            key, total, reward = np.uint64(stream_key(stream, life)), 0.0, 0.0
            state, observation = _birth(world, key)
            with seeded_globals(int(key)):
                act = agents.born(agent, actions, observations, np.random.default_rng([stream, life]))
                for mark, (begin, end) in enumerate(zip([0, *marks], marks, strict=False)):
                    for cycle in range(begin, end):
                        state, observation, reward = _step(world, state, act(observation, reward), key, cycle)
                        total += reward
                    totals[life, mark] = total
    return totals


@compiled(inline="always")
def _pick(chances: NDArray, begin: int, end: int, draw: float) -> int:
    while begin < end - 1 and draw >= chances[begin]:
        draw, begin = draw - chances[begin], begin + 1
    return begin


@compiled
def _birth(world: Any, key: np.uint64) -> tuple[int, int]:
    state = _pick(world[5], 0, len(world[5]), uniform(key, 0))
    return state, state if world[6] < 0 else world[6]


@compiled(inline="always")
def _step(world: Any, state: int, action: int, key: np.uint64, cycle: int) -> tuple[int, int, float]:
    offsets, following, chance, observation, reward, _, _, actions = world
    row = state * actions + action
    k = _pick(chance, np.int64(offsets[row]), np.int64(offsets[row + 1]), uniform(key, cycle + 1))
    return np.int64(following[k]), np.int64(observation[k]), reward[k]  # type: ignore[return-value]


@compiled
def _learn(
    first: int,
    stop: int,
    world: Any,
    marks: NDArray,
    stream: int,
    rule: NDArray,
    blank: NDArray,
    totals: NDArray,
) -> None:
    memory = blank.copy()
    for life in range(first, stop):
        key = stream_key(stream, life)
        own_key = stream_key(stream + 1, life)
        total = 0.0
        reward = 0.0
        cycle = 0
        state, observation = _birth(world, key)
        memory[:] = 0
        for mark in range(len(marks)):
            while cycle < marks[mark]:
                action = agents.act(rule, memory, observation, reward, own_key, cycle)
                state, observation, reward = _step(world, state, action, key, cycle)
                total, cycle = total + reward, cycle + 1
            totals[life, mark] = total


@compiled
def _hope(
    first: int, stop: int, world: Any, marks: NDArray, stream: int, observations: int, totals: NDArray
) -> None:
    """The optimist takes its observations for states, and plans on their counts with a bonus for the little tried."""
    actions = world[7]
    for life in range(first, stop):
        moves, tried = np.zeros((observations, actions, observations)), np.zeros((observations, actions))
        paid, due = np.zeros((observations, actions)), np.zeros((observations, actions))
        values, policy = np.zeros(observations), np.zeros(observations, np.int64)
        key, total, scale, cycle = stream_key(stream, life), 0.0, 0.0, 0
        state, observation = _birth(world, key)
        for mark in range(len(marks)):
            while cycle < marks[mark]:
                if tried[observation, policy[observation]] >= due[observation, policy[observation]]:
                    _plan(
                        moves,
                        tried,
                        paid,
                        (scale or 1.0) * BONUS * np.sqrt(np.log(cycle + 2)),
                        values,
                        policy,
                    )
                    due = 1.1 * tried + 1
                action = policy[observation]
                state, later, reward = _step(world, state, action, key, cycle)
                moves[observation, action, later] += 1
                tried[observation, action] += 1
                paid[observation, action] += reward
                observation, total, scale, cycle = later, total + reward, max(scale, abs(reward)), cycle + 1
            totals[life, mark] = total


@compiled
def _plan(
    moves: NDArray, tried: NDArray, paid: NDArray, bonus: float, values: NDArray, policy: NDArray
) -> None:
    """Relative value iteration from the last plan's values. What is untried is taken to pay best, for ever."""
    count, actions = tried.shape
    better = np.empty(count)
    for _ in range(SWEEPS):
        low, high, top = np.inf, -np.inf, values.max()
        for here in range(count):
            best = -np.inf
            for action in range(actions):
                tries, worth = tried[here, action], 4 * bonus + top / 2
                if tries:
                    worth = paid[here, action] + bonus * np.sqrt(tries)
                    for there in range(count):
                        worth += moves[here, action, there] * values[there] / 2
                    worth /= tries
                if worth > best:
                    best, policy[here] = worth, action
            better[here] = best + values[here] / 2
            low, high = min(low, better[here] - values[here]), max(high, better[here] - values[here])
        for here in range(count):
            values[here] = better[here] - better[0]
        if high - low < 1e-3 * bonus:
            break
