"""Agents that learn within one life: Legg's ladder, Freq, Q-learning, the learning brain and a user's own.

A compiled learner is a `rule`, which never changes, and a `memory`, which is all zeros at birth.
"""

import inspect
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.errors import InputError, require_between, unknown
from evobrain.foundations.compilation import compiled
from evobrain.foundations.draws import below, random_bits, uniform

Q_SETTINGS = {"epsilon": 0.04, "alpha": 0.5, "gamma": 0.6}
LEARNERS: dict[str, dict[str, float]] = {
    "random": {},
    "specialised": {},
    "table": {"epsilon": 0.1},
    "history": {"epsilon": 0.1},
    "forward": {"epsilon": 0.1},
    "freq": {"epsilon": 0.07},
    "q": Q_SETTINGS,
    "q-lambda": Q_SETTINGS | {"lambda": 0.5},
}
RANDOM, SPECIALISED, TABLE, HISTORY, FORWARD, FREQ, Q, Q_LAMBDA, BRAIN = range(9)

# The brain keeps accounts of what followed each action: (name, cycles until the reward is credited)
ACCOUNTS = (
    ("overall", 0),
    ("by observation", 0),
    ("by last action", 0),
    ("by last reward", 0),
    ("one cycle later", 1),
    ("two cycles later", 2),
)
DELAYS = tuple(delay for _, delay in ACCOUNTS)
FEATURES = (
    *(f"{figure} {name}" for name, _ in ACCOUNTS for figure in ("gain", "novelty")),
    "recent reward",
    "repeat",
    "repeat after reward",
    "noise",
    "noise after reward",
)
LEVELS, RECENCY = 5, 0.25  # of the last reward, as a context; the step of the recent reward

KIND, ACTIONS, OBSERVATIONS, SCALE, EPSILON, ALPHA, GAMMA, LAMBDA, WEIGHTS = range(9)  # in a rule
HEADER = 8  # numbers at the start of a memory, before its tables


@dataclass(frozen=True)
class Learner:
    name: str
    parameters: Mapping[str, float]  # for a brain, the weight of each feature

    @classmethod
    def named(cls, name: str, changes: Mapping[str, float] | None = None) -> "Learner":
        if name not in LEARNERS:
            raise unknown("agent", name, LEARNERS)
        for key, value in (changes or {}).items():
            if key not in LEARNERS[name]:
                raise unknown(f"parameter of {name}", key, LEARNERS[name])
            require_between(key, value, 0, 1)
        return cls(name, {**LEARNERS[name], **(changes or {})})

    @classmethod
    def brain(cls, weights: Mapping[str, float]) -> "Learner":
        for feature, weight in weights.items():
            if feature not in FEATURES:
                raise unknown("feature", feature, FEATURES)
            require_between(feature, weight, -limits.MAGNITUDE, limits.MAGNITUDE)
        return cls("brain", {feature: float(weights.get(feature, 0)) for feature in FEATURES})

    def prepare(self, actions: int, observations: int, scale: float = 1.0) -> tuple[NDArray, NDArray]:
        """The rule, and a newborn's memory. A brain measures rewards against `scale`, the largest."""
        kind = [*LEARNERS, "brain"].index(self.name)
        names = ("epsilon", "alpha", "gamma", "lambda", *FEATURES)
        rule = [kind, actions, observations, scale, *(self.parameters.get(name, 0) for name in names)]
        contexts = observations**2 * actions if kind in (HISTORY, FORWARD) else observations
        if kind == BRAIN:
            contexts = len(ACCOUNTS) * max(observations, actions, LEVELS) + 1
        limits.require_within("numbers in the agent's tables", 3 * contexts * actions, limits.ARRAY_ENTRIES)
        return np.array(rule, float), np.zeros(HEADER + 3 * contexts * actions)


def born(
    agent: Callable[..., Any], actions: int, observations: int, rng: np.random.Generator
) -> Callable[[int, float], int]:
    """A new life of a user's agent, as a function from (observation, reward) to a checked action."""
    expected = "agent: expected a class Agent(actions, observations, rng) with act(observation, reward)"
    try:
        inspect.signature(agent).bind(actions, observations, rng)
    except (TypeError, ValueError):
        raise InputError(expected) from None
    choose = getattr(agent(actions, observations, rng), "act", None)
    if not callable(choose):
        raise InputError(expected)

    def step(observation: int, reward: float) -> int:
        action = choose(observation, reward)
        if not (isinstance(action, int | np.integer) and 0 <= action < actions):
            raise InputError(f"agent: expected act to return 0 to {actions - 1}, got {action!r}")
        return operator.index(action)

    return step


# These allocate nothing, and counting references to their arrays would cost more than their work.
uncounted = compiled(_nrt=False)


@uncounted
def act(rule: NDArray, memory: NDArray, observation: int, reward: float, key: np.uint64, cycle: int) -> int:
    """Learn from the percept that followed the last action, and choose the next."""
    kind, actions = int(rule[KIND]), int(rule[ACTIONS])
    if kind == RANDOM:
        return np.int64(below(random_bits(key, cycle), actions))  # type: ignore[return-value]
    if kind == SPECIALISED:
        return actions - 1
    if kind == BRAIN:
        return _weigh(rule, memory, observation, reward / rule[SCALE] if cycle else 0.0, key, cycle)
    if kind >= Q:
        return _bootstrap(rule, memory, observation, reward, key, cycle)
    return _average(rule, memory, observation, reward, key, cycle)


@uncounted
def _choose(values: NDArray, row: int, actions: int, epsilon: float, key: np.uint64, cycle: int) -> tuple:
    """(an epsilon-greedy action with ties broken at random, the highest value)"""
    best, ties, action = values[row], 1, 0
    for other in range(1, actions):
        if values[row + other] > best:
            best, ties, action = values[row + other], 1, other
        elif values[row + other] == best:
            ties += 1
    if uniform(key, 2 * cycle) < epsilon:
        return np.int64(below(random_bits(key, 2 * cycle + 1), actions)), best
    if ties > 1:
        for _ in range(below(random_bits(key, 2 * cycle + 1), ties)):
            action += 1
            while values[row + action] != best:
                action += 1
    return action, best


@uncounted
def _average(
    rule: NDArray, memory: NDArray, observation: int, reward: float, key: np.uint64, cycle: int
) -> int:
    """Tables of the mean, total and count of the rewards that followed each context and action."""
    kind, actions, size = int(rule[KIND]), int(rule[ACTIONS]), (len(memory) - HEADER) // 3
    last, before, last_reward, last_pair = int(memory[0]), int(memory[1]), memory[2], int(memory[3])
    cell, gain = (before, last_reward + reward) if kind == FORWARD else (last, reward)
    if cell:
        memory[cell + size] += gain
        memory[cell + 2 * size] += 1
        memory[cell] = memory[cell + size] / (memory[cell + 2 * size] + 1)  # counts begin at 1
    context = 0 if kind == FREQ else observation
    if kind in (HISTORY, FORWARD):
        context += last_pair * int(rule[OBSERVATIONS])
    row = HEADER + context * actions
    action, _ = _choose(memory, row, actions, rule[EPSILON], key, cycle)
    memory[0], memory[1], memory[2], memory[3] = row + action, last, reward, observation * actions + action
    return action


@uncounted
def _bootstrap(
    rule: NDArray, memory: NDArray, observation: int, reward: float, key: np.uint64, cycle: int
) -> int:
    """Watkins's Q(lambda): tables of the values and their accumulating traces."""
    actions, size, last = int(rule[ACTIONS]), (len(memory) - HEADER) // 3, int(memory[0])
    row = HEADER + observation * actions
    action, best = _choose(memory, row, actions, rule[EPSILON], key, cycle)
    memory[0] = row + action
    if not last:
        return action
    step = rule[ALPHA] * (reward + rule[GAMMA] * best - memory[last])
    if not rule[LAMBDA]:
        memory[last] += step
        return action
    decay = rule[GAMMA] * rule[LAMBDA] if memory[row + action] == best else 0.0  # exploring cuts the traces
    memory[last + size] += 1
    values, traces = memory[HEADER : HEADER + size], memory[HEADER + size :]
    for cell in range(size):
        values[cell] += step * traces[cell]
        traces[cell] *= decay
    return action


@uncounted
def _weigh(
    rule: NDArray, memory: NDArray, observation: int, reward: float, key: np.uint64, cycle: int
) -> int:
    """The action with the highest weighted sum of FEATURES.

    A cell of an account holds its weighted features, its total gain and its count, so a cycle
    changes one cell of each account. The recent rewards come after the accounts.
    """
    actions = int(rule[ACTIONS])
    span = 3 * actions * max(int(rule[OBSERVATIONS]), actions, LEVELS)
    recent, rest = HEADER + len(DELAYS) * span, WEIGHTS + 2 * len(DELAYS)
    past, contexts = (int(memory[0]), int(memory[1]), int(memory[2])), (memory[3], memory[4], memory[5])
    gain = reward - memory[6] / max(cycle, 1)  # over the mean reward so far
    memory[6] += reward
    memory[7] += RECENCY * (reward - memory[7])
    for account in range(len(DELAYS)):
        if cycle > DELAYS[account]:
            context = int(contexts[account - 1]) if 1 <= account <= 3 else 0
            cell = HEADER + account * span + 3 * (context * actions + past[DELAYS[account]])
            memory[cell + 1] += gain
            memory[cell + 2] += 1
            share, weight = 1 / (memory[cell + 2] + 1), WEIGHTS + 2 * account
            memory[cell] = rule[weight] * memory[cell + 1] * share + rule[weight + 1] * (np.sqrt(share) - 1)
    if cycle:
        memory[recent + past[0]] += RECENCY * (reward - memory[recent + past[0]])

    level = min(max(int((reward + 1) * (LEVELS - 1) / 2 + 0.5), 0), LEVELS - 1)
    rows = (0, observation, past[0], level, 0, 0)
    repeat, noise = rule[rest + 1] + rule[rest + 2] * reward, rule[rest + 3] + rule[rest + 4] * memory[7]
    best, choice = -np.inf, 0
    for action in range(actions):
        # Small units, since a little of either outweighs the gains.
        value = 0.1 * (repeat * (action == past[0]) + noise * uniform(key, cycle * actions + action))
        value += rule[rest] * memory[recent + action]
        for account in range(len(DELAYS)):
            value += memory[HEADER + account * span + 3 * (rows[account] * actions + action)]
        if value > best:
            best, choice = value, action
    memory[0], memory[1], memory[2] = choice, past[0], past[1]
    memory[3], memory[4], memory[5] = observation, past[0], level
    return choice
