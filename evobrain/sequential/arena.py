"""Every situation that a brain can meet, a state together with a memory, and each brain's exact value."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.errors import InputError, unknown
from evobrain.foundations.compilation import compiled, in_parallel
from evobrain.sequential.bandits import horizon_of
from evobrain.sequential.mdp import as_matrix
from evobrain.sequential.memories import Memory, memory_for
from evobrain.sequential.model import Bandit, Environment, Lifetime
from evobrain.sequential.moves import Moves

NEGLIGIBLE = 1e-15  # the discount at which an endless life is cut off
FEWEST_TO_SETTLE = 100  # cycles
MOST_FACTORISED = 1_000  # situations
OPTIMISM = ("mean", "sd", "sd x share of life left")


@dataclass(frozen=True)
class Arena:
    """Action a at memory m scores the sum of values[m, a] * genome[columns[m, a]]. Ties go to the first."""

    basis: str
    moves: Moves  # between situations
    start: NDArray
    memory: NDArray  # each situation's
    columns: NDArray
    values: NDArray
    functions: tuple[str, ...]
    labels: tuple[str, ...] | None  # of the memories; None for a bandit, whose arms share their weights
    discount: float
    horizon: int  # 0: none
    substitutes: NDArray | None = None  # (memories, actions), as Environment.taken

    @property
    def genes(self) -> int:
        return int(self.columns.max()) + 1

    @property
    def is_table(self) -> bool:
        return self.functions == self.labels

    def fitness(self, genomes: NDArray, rewards: NDArray | None = None) -> NDArray:
        return self._value(genomes, self.columns, self.values, rewards)

    def scores(self, genomes: NDArray) -> NDArray:
        """(brains, memories, actions)"""
        scores = np.zeros((len(genomes), *self.columns.shape[:2]))
        for term in range(self.columns.shape[2]):  # in the kernel's order, so that rounding agrees
            scores += self.values[..., term] * genomes[:, self.columns[..., term]]
        return scores

    def choices(self, genome: NDArray) -> NDArray:
        return self.taken(self.scores(genome[None])[0].argmax(axis=1))

    def taken(self, choices: NDArray) -> NDArray:
        """What these choices at each memory come to, where some actions are forbidden."""
        return (
            choices
            if self.substitutes is None
            else self.substitutes[np.arange(len(self.substitutes)), choices]
        )

    def blind(self) -> float:
        """The value of always taking the same action, at best."""
        memories, actions, _ = self.columns.shape
        columns = np.tile(np.arange(actions)[:, None], (memories, 1, 1))
        return float(self._value(np.eye(actions), columns, np.ones(columns.shape), None).max())

    def greedy(self) -> float:
        """The value, over the horizon, of taking the best immediate reward, with ties split evenly."""
        matrix, rewards, values = as_matrix(self.moves), self.moves.rewards, np.zeros(len(self.start))
        best = rewards >= rewards.max(axis=1, keepdims=True) - 1e-12
        for _ in range(self.horizon):
            values = (rewards + self.discount * (matrix @ values).reshape(best.shape)).mean(
                axis=1, where=best
            )
        return float(self.start @ values)

    def _value(self, genomes: NDArray, columns: NDArray, values: NDArray, rewards: NDArray | None) -> NDArray:
        moves = self.moves if rewards is None else self.moves._replace(rewards=rewards)
        brain, found = (self.memory, columns, values), np.empty(len(genomes))
        terms = self.start, self.discount, cycles_in(self.discount, self.horizon), not self.horizon
        genomes, effort = (
            np.ascontiguousarray(genomes, np.float32),
            20 * len(genomes) * len(self.moves.following),
        )
        in_parallel(_evaluate, len(genomes), effort, genomes, brain, moves, terms, found)
        return found


def arena_for(model: Lifetime, basis: Any) -> Arena:
    if isinstance(model, Bandit):
        if basis is not None and str(basis).lower() != "optimism":
            raise unknown("basis", basis, ["optimism"])
        return _bandit(model)
    if model.horizon is None and model.discount == 1:
        raise InputError("brains are scored over a horizon, or with a discount below 1; give one")
    arena = _remembering(model, memory_for(model, basis))
    if model.horizon or len(arena.start) > MOST_FACTORISED:
        steps = cycles_in(arena.discount, arena.horizon) * len(arena.moves.following)
        limits.require_within("cycles x outcomes, for one brain", steps, limits.HORIZON_STEPS // 10)
    return arena


def cycles_in(discount: float, horizon: int, negligible: float = NEGLIGIBLE) -> int:
    return horizon or int(np.log(negligible) / np.log(max(discount, negligible))) + 1


def _explore(
    starts: dict[Any, float],
    actions: int,
    follow: Callable[[Any, int], Iterable[tuple[Hashable, float]]],
    horizon: int | None,
) -> tuple[list[Any], tuple[NDArray, NDArray, NDArray], NDArray]:
    """The situations that can be met within the horizon, the moves between them, and the chances at birth."""
    met, depths = list(starts), [1] * len(starts)
    numbers = {situation: number for number, situation in enumerate(met)}
    offsets, following, chances = [0], [], []
    for situation, depth in zip(met, depths, strict=True):
        for action in range(actions):
            for later, chance in () if depth == horizon else follow(situation, action):
                if later not in numbers:
                    numbers[later] = len(met)
                    met.append(later)
                    depths.append(depth + 1)
                following.append(numbers[later])
                chances.append(chance)
            offsets.append(len(following))
        if len(met) > limits.SITUATIONS or len(following) > 25 * limits.SITUATIONS:
            raise InputError(
                f"a brain could meet more pairs of a state and a memory than the limit of {limits.SITUATIONS:,}, or over 25 times as many moves; use a shorter memory"
            )
    links = np.array(offsets, np.uint32), np.array(following, np.uint32), np.array(chances, float)
    return met, links, np.r_[list(starts.values()), np.zeros(len(met) - len(starts))]


def _remembering(model: Environment, memory: Memory) -> Arena:
    actions, offsets = len(model.actions), model.offsets.tolist()
    outcomes = list(
        zip(model.following.tolist(), model.perceived[0].tolist(), model.chance.tolist(), strict=True)
    )

    def follow(situation: Any, action: int) -> list[tuple[Hashable, float]]:
        row = situation[0] * actions + action
        return [
            ((state, memory.update(situation[1], action, percept)), chance)
            for state, percept, chance in outcomes[offsets[row] : offsets[row + 1]]
        ]

    shown = None if model.sees_reward else model.first_observation  # no reward comes with it
    starts = {
        (state, memory.first(state if model.observations is None else shown)): model.start[state]
        for state in np.flatnonzero(model.start).tolist()
    }
    met, links, start = _explore(starts, actions, follow, model.horizon)
    kept = {value: number for number, value in enumerate(sorted({value for _, value in met}))}
    labels, state_at = tuple(map(memory.label, kept)), {value: state for state, value in met}
    if memory.features:
        features = memory.features(list(kept))
        functions, terms = tuple(features), np.arange(len(features))[None, None]
        values = np.transpose(list(features.values()))[:, None]
    else:
        functions, terms, values = labels, np.arange(len(kept))[:, None, None], np.ones((len(kept), 1, 1))
    columns, values = np.broadcast_arrays(terms + len(functions) * np.arange(actions)[:, None], values)
    return Arena(
        memory.name,
        Moves(*links, model.expected[[state for state, _ in met]]),
        start,
        np.array([kept[value] for _, value in met]),
        columns.copy(),
        values.copy(),
        functions,
        labels,
        float(model.discount),
        int(model.horizon or 0),
        None if model.taken is None else model.taken[[state_at[value] for value in kept]],
    )


def _bandit(model: Bandit) -> Arena:
    """A situation is a record of wins and losses. Each arm is scored by the same three weights."""
    horizon, priors = horizon_of(model, limits.SITUATIONS), model.priors.ravel().tolist()

    def follow(record: Any, arm: int) -> list[tuple[Hashable, float]]:
        sides = {i: priors[i] + record[i] for i in (2 * arm, 2 * arm + 1)}
        total = sum(sides.values())
        return [((*record[:i], record[i] + 1, *record[i + 1 :]), count / total) for i, count in sides.items()]

    met, links, start = _explore({(0,) * len(priors): 1.0}, len(model.actions), follow, horizon)
    records = np.array(met).reshape(len(met), -1, 2)
    counts = (records + model.priors).sum(axis=2)
    mean = (records + model.priors)[..., 0] / counts
    sd, left = np.sqrt(mean * (1 - mean) / (counts + 1)), 1 - (records.sum(axis=(1, 2)) + 1) / horizon
    values = np.stack([mean, sd, sd * left[:, None]], axis=2)
    columns = np.broadcast_to(np.arange(3), values.shape).copy()
    memory, terms = np.arange(len(met)), (float(model.discount), int(horizon))
    return Arena("optimism", Moves(*links, mean), start, memory, columns, values, OPTIMISM, None, *terms)


@compiled
def _evaluate(
    first: int, stop: int, genomes: NDArray, brain: Any, moves: Any, terms: Any, found: NDArray
) -> None:
    (memory, columns, values), (offsets, following, _, rewards) = brain, moves
    start, discount, cycles, endless = terms
    count, actions = rewards.shape
    births, place = np.flatnonzero(start), np.full(count, -1)
    met, rows = np.empty(count, np.int64), np.empty(count, np.int64)
    for individual in range(first, stop):
        # A brain meets few of the situations, so its choices are made only as they come up.
        size, done, links = 0, 0, 0
        for situation in births:
            met[size], place[situation], size = situation, size, size + 1
        while done < size:
            kept, choice, best = memory[met[done]], 0, -np.inf
            for action in range(actions):
                score = 0.0
                for term in range(columns.shape[2]):
                    score += values[kept, action, term] * genomes[individual, columns[kept, action, term]]
                if score > best:
                    choice, best = action, score
            row = rows[done] = met[done] * actions + choice
            for k in range(offsets[row], offsets[row + 1]):
                links += 1
                if place[following[k]] < 0:
                    met[size], place[following[k]], size = following[k], size, size + 1
            done += 1
        chances = np.empty(size)
        for i in range(size):
            chances[i] = start[met[i]]
        # Following a chain that mixes fast beats factorising it, so that gets as long as factorising would take.
        worth_trying = (
            min(cycles, int(size**3 / (20.0 * links + 1))) if endless and size <= MOST_FACTORISED else cycles
        )
        value = np.nan
        if worth_trying >= min(cycles, FEWEST_TO_SETTLE):
            value = _followed(moves, rows, place, chances.copy(), terms, worth_trying)
        found[individual] = _factorised(moves, rows, place, chances, discount) if np.isnan(value) else value
        for i in range(size):
            place[met[i]] = -1


@compiled
def _factorised(moves: Any, rows: NDArray, place: NDArray, chances: NDArray, discount: float) -> float:
    """Solve (I - discount P) v = r. The matrix is diagonally dominant, so it needs no pivots."""
    offsets, following, chance, rewards = moves
    size, total = len(chances), 0.0
    system, worth = np.zeros((size, size)), np.empty(size)
    for i in range(size):
        system[i, i], worth[i] = 1.0, rewards.reshape(-1)[rows[i]]
        for k in range(offsets[rows[i]], offsets[rows[i] + 1]):
            system[i, place[following[k]]] -= discount * chance[k]
    for pivot in range(size - 1, 0, -1):
        for i in range(pivot):
            if system[i, pivot]:
                factor = system[i, pivot] / system[pivot, pivot]
                worth[i] -= factor * worth[pivot]
                for j in range(pivot):
                    system[i, j] -= factor * system[pivot, j]
    for i in range(size):
        for j in range(i):
            worth[i] -= system[i, j] * worth[j]
        worth[i] /= system[i, i]
        total += chances[i] * worth[i]
    return total


@compiled
def _followed(moves: Any, rows: NDArray, place: NDArray, now: NDArray, terms: Any, most: int) -> float:
    """Carry the discounted chances forward, over only the stretch of situations that has any.

    NaN if `most` cycles are too few. An endless life is summed early once its chances have settled,
    since no later cycle changes them by more than the last did.
    """
    (offsets, following, chance, rewards), (_, discount, cycles, endless) = moves, terms
    later, total, low, high = np.zeros(len(now)), 0.0, 0, len(now)
    starts, paid = np.zeros(len(now) + 1, np.uint32), np.empty(len(now))
    for i in range(len(now)):
        starts[i + 1], paid[i] = starts[i] + offsets[rows[i] + 1] - offsets[rows[i]], rewards.flat[rows[i]]
    targets, shares = np.empty(starts[-1], np.uint32), np.empty(starts[-1])  # this brain's moves alone
    for i in range(len(now)):
        for k in range(starts[i + 1] - starts[i]):
            move = offsets[rows[i]] + k
            targets[starts[i] + k], shares[starts[i] + k] = place[following[move]], discount * chance[move]
    for cycle in range(most):
        lowest, highest, checking = len(now), 0, endless and cycle % 8 == 7
        before = now.copy() if checking else now
        for i in range(low, high):
            weight, now[i] = now[i], 0.0
            if weight > 1e-200:
                total += weight * paid[i]
                for k in range(starts[i], starts[i + 1]):
                    later[targets[k]] += weight * shares[k]
                    lowest, highest = min(lowest, targets[k]), max(highest, targets[k] + 1)
        now, later, low, high = later, now, lowest, highest
        if checking:
            change = rate = 0.0
            for i in range(len(now)):
                change, rate = change + abs(now[i] - discount * before[i]), rate + now[i] * paid[i]
            if change <= NEGLIGIBLE * (1 - discount):
                return total + rate / (1 - discount)
    return total if most == cycles else np.nan
