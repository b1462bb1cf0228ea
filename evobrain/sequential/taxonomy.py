"""Where an environment stands in Legg's taxonomy.

The classes say what the next perception may depend on, so they are tested on behaviour, however the
states are written. The beliefs that a set of histories leads to span a space, and those histories all
predict alike exactly when the predictions over that space have rank 1.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.sequential.mdp import closed_classes
from evobrain.sequential.model import Bandit, Environment, Lifetime

LONGEST_ORDER, LONGEST_GAME = 4, 12
MOST_ENTRIES = 2_000_000  # actions x perceptions x states x states
MOST_SUFFIXES = 2_000  # histories of one length
ZERO = 1e-10


@dataclass(frozen=True)
class Structure:
    """Of the states that can be reached, under a policy that tries everything."""

    label: NDArray  # each state's communicating class, or -1 if it cannot be reached
    closed: NDArray  # for each class
    period: NDArray  # for each class; 0 if there is no return

    @property
    def ergodic(self) -> bool:
        """Whether some policy makes the chain irreducible and aperiodic."""
        return len(self.closed) == 1 and bool(self.period[0] == 1)


def structure(model: Environment) -> Structure:
    graph = model.graph[model.reachable][:, model.reachable]
    label, closed = closed_classes(graph)
    labels = np.full(len(model.states), -1)
    labels[model.reachable] = label
    return Structure(labels, closed, periods(graph, label))


def periods(graph: Any, label: NDArray) -> NDArray:
    """Of each communicating class."""
    from scipy import sparse
    from scipy.sparse.csgraph import dijkstra

    source, target = graph.nonzero()
    source, target = (end[label[source] == label[target]] for end in (source, target))
    inner = sparse.csr_matrix((np.ones(len(source)), (source, target)), shape=graph.shape)
    depth = dijkstra(inner, indices=np.unique(label, return_index=True)[1], min_only=True).astype(np.int64)
    period = np.zeros(label.max() + 1, np.int64)
    np.gcd.at(period, label[source], depth[source] + 1 - depth[target])
    return period


def examinable(model: Lifetime) -> bool:
    """Whether it is small enough for every test."""
    if isinstance(model, Bandit):
        return True
    entries = len(model.actions) * len(model.states) ** 2
    return entries <= MOST_ENTRIES and entries * len(_perceptions(model)[0]) <= MOST_ENTRIES


def classes(model: Lifetime) -> list[str]:
    """Those that it belongs to, the narrowest first."""
    if isinstance(model, Bandit):
        return ["bandit"]
    if not examinable(model):
        return ["MDP", "POMDP"] if model.observations is None else ["POMDP"]
    world = _Behaviour(model)
    order, passive, inert = world.order(), _passive(world, world.by_observation), _passive(world, world.steps)
    tests = {
        "Bernoulli scheme": inert and order == 0,
        "Markov chain": inert and order <= 1,
        "totally passive": inert,
        "bandit": order == 0,
        "sequence prediction": passive and world.pays_for_guesses(),
        "classification": passive and order <= 1 and world.draws_afresh(),
        "passive": passive,
        "function maximisation": _maximises(model),
        "MDP": order <= 1,
        "repeated game": world.restarts(),
        f"MDP of order {order}": 1 < order <= LONGEST_ORDER,
        "POMDP": True,
    }
    return [name for name, holds in tests.items() if holds]


def single_peak(model: Lifetime) -> bool:
    """Whether actions affect neither later percepts nor later payoffs, so that each choice is an encounter."""
    if model.horizon == 1 or model.discount == 0:
        return True
    if isinstance(model, Bandit):
        return False
    from scipy import sparse

    percept, names = model.perceived
    column = np.unique(model.following.astype(np.int64) * len(names) + percept, return_inverse=True)[1]
    moves, actions = sparse.csr_array((model.chance, (model.row, column))), len(model.actions)
    rows = np.flatnonzero(np.repeat(model.reachable, actions))
    return bool(abs(moves[rows] - moves[rows - rows % actions]).max() <= ZERO)


def _perceptions(model: Environment) -> tuple[NDArray, NDArray]:
    """The distinct (observation, reward), and each outcome's. Legg's agent perceives both."""
    pairs, index = np.unique(model.observation + 1j * model.felt, return_inverse=True)
    return pairs.real.astype(int), index


class _Behaviour:
    def __init__(self, model: Environment) -> None:
        (states, actions), (self.shown, perception) = model.expected.shape, _perceptions(model)
        self.steps = np.zeros((actions, len(self.shown), states, states))
        place = model.row % actions, perception, model.row // actions, model.following
        np.add.at(self.steps, place, model.chance)
        self.groups = {int(shown): self.shown == shown for shown in np.unique(self.shown)}
        self.by_observation = np.stack(
            [self.steps[:, group].sum(axis=1) for group in self.groups.values()], 1
        )
        self.predictions = self.steps.sum(axis=3).transpose(2, 0, 1)  # (states, actions, perceptions)
        self.state_seen, self.first_observation = model.observations is None, model.first_observation
        self.starts = np.eye(states)[model.start > 0] if self.state_seen else model.start[None]

    @cached_property
    def beliefs(self) -> NDArray:
        return _closure(self.starts, self.steps)

    def order(self) -> int:
        """How many of the latest observations, with the actions between them, fix what comes next."""
        if self._alike(self.beliefs):
            return 0
        if self.state_seen:
            return 1
        after = {shown: _after(self.beliefs, self.steps[:, group]) for shown, group in self.groups.items()}
        if (first := self.first_observation) in after:
            after[first] = _span(np.vstack([after[first], self.starts]))
        spaces = list(after.values())
        young = [_after(self.starts, step[group]) for step in self.steps for group in self.groups.values()]
        for order in range(1, LONGEST_ORDER + 1):
            if all(map(self._alike, spaces)):
                return order
            if len(spaces) * len(self.steps) * len(self.groups) > MOST_SUFFIXES or not all(
                map(self._alike, young)
            ):
                break
            spaces, young = self._extended(spaces), self._extended(young)
        return LONGEST_ORDER + 1

    def pays_for_guesses(self) -> bool:
        """Whether the reward depends only on the action and the observation that follows it."""
        by_action = self.predictions.transpose(1, 0, 2)
        return all(
            len(_span(self.beliefs @ predicted[:, group])) <= 1
            for predicted in by_action
            for group in self.groups.values()
        )

    def draws_afresh(self) -> bool:
        return len(_span(self.beliefs @ self.by_observation[0].sum(axis=2).T)) == 1

    def restarts(self) -> bool:
        """Whether every history of some one length leaves the future as it was at the start."""
        futures, beliefs = _futures(self.steps), self.starts
        for _ in range(LONGEST_GAME):
            beliefs = _after(beliefs, self.steps)
            if len(_span(np.vstack([self.starts, beliefs]) @ futures.T)) == 1:
                return True
        return False

    def _extended(self, spaces: list[NDArray]) -> list[NDArray]:
        longer = (
            _after(space, step[group])
            for space in spaces
            for step in self.steps
            for group in self.groups.values()
        )
        return [space for space in longer if len(space)]

    def _alike(self, beliefs: NDArray) -> bool:
        return len(_span(beliefs @ self.predictions.reshape(len(self.predictions), -1))) <= 1


def _span(vectors: NDArray) -> NDArray:
    """An orthonormal basis of the rows."""
    vectors = vectors[np.abs(vectors).max(axis=1, initial=0) > ZERO / 100]
    if not len(vectors):
        return vectors
    _, sizes, directions = np.linalg.svd(vectors, full_matrices=False)
    return directions[sizes > ZERO]


def _after(beliefs: NDArray, steps: NDArray) -> NDArray:
    return _span((beliefs @ steps).reshape(-1, steps.shape[-1]))


def _closure(vectors: NDArray, steps: NDArray) -> NDArray:
    basis = fresh = _span(vectors)
    while len(fresh) and len(basis) < steps.shape[-1]:
        fresh = _after(fresh, steps)
        fresh = _span(fresh - fresh @ basis.T @ basis)
        basis = np.vstack([basis, fresh])
    return basis


def _futures(steps: NDArray) -> NDArray:
    """A basis of the chances, state by state, of whatever may come."""
    return _closure(np.ones((1, steps.shape[-1])), steps.swapaxes(2, 3))


def _passive(world: _Behaviour, steps: NDArray) -> bool:
    """Whether no action changes the chance of any sequence of the symbols that index `steps`."""
    difference = steps - steps[0]
    if np.abs(world.starts @ difference.sum(axis=3)[..., None]).max() > ZERO:
        return False
    return bool(np.abs(_closure(world.starts, steps) @ difference @ _futures(steps).T).max() <= 10 * ZERO)


def _maximises(model: Environment) -> bool:
    """Whether each action shows its own value, and the reward is the highest value so far."""
    actions, starts = len(model.actions), np.flatnonzero(model.start)
    if len(model.chance) > model.expected.size or len(starts) > 1:
        return False
    following, shown = (column.reshape(-1, actions) for column in (model.following, model.observation))
    values, met = model.expected[starts[0]], [(starts[0], -np.inf)]
    if len(set(zip(shown[starts[0]], values, strict=True))) != len(set(shown[starts[0]])):
        return False
    for state, best in met:
        paid = np.maximum(values, best)
        if (shown[state] != shown[starts[0]]).any() or (model.expected[state] != paid).any():
            return False
        met += set(zip(following[state], paid, strict=True)).difference(met)
    return True
