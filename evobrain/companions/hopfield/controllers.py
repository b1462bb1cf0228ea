"""A network as a controller: clamp the senses, relax, act."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evobrain.companions.hopfield.drives import Drives
from evobrain.encounters.model import Encounter
from evobrain.foundations.compilation import compiled, in_parallel
from evobrain.foundations.draws import below, random_bits, stream_key, uniform

LEARNING = ("none", "habit", "reward")
TIE = 1e-12  # of the total weight; a smaller field is rounding


@dataclass(frozen=True, eq=False)
class Controller:
    drives: Drives
    learning: str
    encounters: int  # in a youth spent learning
    rate: float

    @property
    def model(self) -> Encounter:
        return self.drives.world

    def choices(self, weights: NDArray, stream: int) -> NDArray:
        """The action that each row of drive weights takes on each datum, after a youth of its own."""
        return self._by_percept(weights, stream)[:, self._percepts[1]]

    def regrets(self, weights: NDArray, stream: int) -> NDArray:
        return self._loss[np.arange(len(self._loss)), self._by_percept(weights, stream)].sum(axis=1)

    def _by_percept(self, weights: NDArray, stream: int) -> NDArray:
        drives, (examples, _) = self.drives, self._percepts
        encounters = self.encounters * (self.learning != "none")
        step = self.rate / (self.encounters * drives.senses.shape[1])
        choices = np.empty((len(weights), len(examples)), np.int16)
        work = len(weights) * (len(examples) + encounters) * (3 * len(drives.terms) + 50)
        brain = drives.terms, drives.pressing[examples], drives.senses[examples], drives.nodes
        youth = *self._experience, encounters, step, self.learning == "reward"
        in_parallel(_live, len(weights), work, np.asarray(weights, float), *brain, *youth, stream, choices)
        return choices

    @cached_property
    def _percepts(self) -> tuple[NDArray, NDArray]:
        """Data that the network cannot tell apart are one percept: an example of each, and each datum's."""
        seen = np.packbits(np.hstack([self.drives.pressing, self.drives.senses > 0]), axis=1)
        _, first, kind = np.unique(seen, axis=0, return_index=True, return_inverse=True)
        return np.unique(first[kind.ravel()], return_inverse=True)

    def _pooled(self, by_datum: NDArray) -> NDArray:
        return np.transpose([np.bincount(self._percepts[1], column) for column in by_datum.T])

    @cached_property
    def _loss(self) -> NDArray:
        return self._pooled(self.model.solution.loss)

    @cached_property
    def _experience(self) -> tuple[NDArray, NDArray]:
        """The cumulative chances of (state, percept), and the payoffs standardised over random actions."""
        model = self.model
        centred = model.payoff - model.prior @ model.payoff.mean(axis=1)
        spread = np.sqrt(model.prior @ (centred**2).mean(axis=1)) or 1.0
        return np.cumsum(self._pooled(model.prior * model.cells.likelihood.T).T), centred / spread


@compiled
def _live(
    start: int,
    stop: int,
    weights: NDArray,
    terms: NDArray,
    pressing: NDArray,
    senses: NDArray,
    nodes: int,
    cumulative: NDArray,
    reward: NDArray,
    encounters: int,
    step: float,
    rewarded: bool,
    stream: int,
    choices: NDArray,
) -> None:
    data, actions = len(pressing), reward.shape[1]
    W, field, on = np.empty((nodes, nodes)), np.empty(nodes), np.empty(nodes, np.bool_)
    learned = np.empty((actions, senses.shape[1]))
    for brain in range(start, stop):
        key, learned[:] = stream_key(stream, brain), 0.0
        for moment in range(encounters + data):
            young = moment < encounters
            state, datum = 0, moment - encounters
            if young:
                state, datum = divmod(
                    np.searchsorted(cumulative, uniform(key, 2 * moment) * cumulative[-1]), data
                )
            if young and rewarded:  # a reset, which tries an action at random
                action = np.int64(below(random_bits(key, 2 * moment + 1), actions))
            else:
                tie = _clamp(weights[brain], terms, pressing[datum], W, field)
                for node in range(actions if encounters else 0):
                    for sense in range(senses.shape[1]):
                        field[node] += learned[node, sense] * senses[datum, sense]
                action = _relax(W, field, on, actions, tie)
            if not young:
                choices[brain, datum] = action
                continue
            lesson = step * reward[state, action] if rewarded else step
            for node in range(actions):
                for sense in range(senses.shape[1]):
                    learned[node, sense] += (lesson if node == action else -lesson) * senses[datum, sense]


@compiled(inline="always")
def _clamp(weights: NDArray, terms: NDArray, pressing: NDArray, W: NDArray, field: NDArray) -> float:
    """At rest, `field` is the weight that each node would relieve by turning on; W is what that does to others."""
    W[:], field[:], total = 0.0, 0.0, 0.0
    for term in range(len(terms)):
        drive, one, other = terms[term, 0], terms[term, 2], terms[term, 3]
        if pressing[drive]:
            weight, i, j = terms[term, 1] * weights[drive], abs(one) - 1, abs(other) - 1
            total += weights[drive]
            if other >= 0:
                field[i] += weight * np.sign(one)
            if other:
                if one > 0:
                    field[j] += weight * np.sign(other)
                W[i, j] -= weight * np.sign(one * other)
                W[j, i] = W[i, j]
    return TIE * total


@compiled(inline="always")
def _relax(W: NDArray, field: NDArray, on: NDArray, actions: int, tie: float) -> int:
    """From rest, make the flip that relieves most, until none does. An action that is on shuts out the rest."""
    on[:], acting = False, -1
    while True:
        chosen, most = -1, 0.0
        for node in range(len(on)):
            relief = -field[node] if on[node] else field[node]
            if relief > most + tie and (node >= actions or acting in (-1, node)):
                chosen, most = node, relief
        if chosen < 0:
            break
        on[chosen] = not on[chosen]
        for node in range(len(on)):
            field[node] += W[chosen, node] if on[chosen] else -W[chosen, node]
        if chosen < actions:
            acting = chosen if on[chosen] else -1
    if acting < 0:  # something must be done, so take what is least opposed
        acting = 0
        for node in range(actions):
            if field[node] > field[acting] + tie:
                acting = node
    return acting


@compiled
def serve_needs(growth: NDArray, relief: float, feedback: bool, levels: NDArray, served: NDArray) -> None:
    """Each need is a drive to its own action, weighed by its level, or without feedback by its rate of growth."""
    needs = len(growth)
    terms, pressing = np.zeros((needs, 4), np.int64), np.ones(needs, np.bool_)
    for need in range(needs):
        terms[need, 0], terms[need, 1], terms[need, 2] = need, 1, need + 1
    W = np.empty((needs, needs))
    field = np.empty(needs)
    on = np.empty(needs, np.bool_)
    level = np.zeros(needs)
    for time in range(len(served)):
        for need in range(needs):
            levels[time, need] = level[need] = level[need] + growth[need]
        tie = _clamp(level if feedback else growth, terms, pressing, W, field)
        served[time] = need = _relax(W, field, on, needs, tie)
        level[need] = max(0.0, level[need] - relief)
