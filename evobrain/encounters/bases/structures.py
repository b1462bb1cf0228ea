"""Bases read from the structure of the senses: `factors` and `synergy`."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.bases.formulas import Formula
from evobrain.encounters.bases.symbols import Alphabet, world_rows
from evobrain.encounters.model import Encounter
from evobrain.encounters.terms import Terms
from evobrain.errors import InputError
from evobrain.foundations.channels import positions
from evobrain.information.partitions import dense, size, vote


@dataclass(frozen=True, eq=False)
class Node:
    """A restored node: an indicator for each value, on which the senses that share it vote."""

    senses: tuple[int, ...]
    values: tuple[NDArray, ...]  # at each symbol of each of them

    def terms(self, codes: list[NDArray]) -> Terms:
        pairs = zip(self.senses, self.values, strict=True)
        readings = np.array([np.append(values, -1)[codes[sense]] for sense, values in pairs], int)
        return Terms.indicators(vote(readings), size(self.values[0]))

    def labels(self, alphabets: tuple[Alphabet, ...]) -> list[str]:
        names = ", ".join(alphabets[sense].channel.name for sense in self.senses)
        return [f"{{{names}}}={value}" for value in range(size(self.values[0]))]


@dataclass(frozen=True, eq=False)
class Conjunction:
    """An indicator for each combination of some senses' symbols that occurs."""

    senses: tuple[int, ...]
    known: NDArray  # (combinations, senses)

    def terms(self, codes: list[NDArray]) -> Terms:
        symbols = np.column_stack([codes[sense] for sense in self.senses])
        return Terms.indicators(positions(symbols, self.known), len(self.known))

    def labels(self, alphabets: tuple[Alphabet, ...]) -> list[str]:
        names = [
            [f"{alphabets[i].channel.name}={text}" for text in alphabets[i].labels()] for i in self.senses
        ]
        return [
            " * ".join(texts[int(symbol)] for texts, symbol in zip(names, symbols, strict=True))
            for symbols in self.known
        ]


@dataclass(frozen=True, eq=False)
class Structure:
    name: str
    formula: Formula  # linear, or just the constant
    alphabets: tuple[Alphabet, ...]
    features: tuple[Node | Conjunction, ...]

    def terms(self, data: NDArray) -> Terms:
        codes = self._codes(data)
        return Terms.joined([self.formula.terms(data), *(each.terms(codes) for each in self.features)])

    def labels(self) -> list[str]:
        return self.formula.labels() + [
            text for each in self.features for text in each.labels(self.alphabets)
        ]

    def unread(self, data: NDArray) -> NDArray:
        """Which data give a feature a reading that is new. As in `pairs`, a new combination is not unseen."""
        codes, used = self._codes(data), {sense for feature in self.features for sense in feature.senses}
        return np.any([np.zeros(len(data), bool), *(codes[sense] < 0 for sense in used)], axis=0)

    def _codes(self, data: NDArray) -> list[NDArray]:
        return [alphabet.codes(column) for alphabet, column in zip(self.alphabets, data.T, strict=True)]


def fit_structure(model: Encounter, form: str, order: int, linear: Formula) -> Structure:
    """`factors:N` keeps the nodes that N or more senses share, and `synergy:N` at most N conjunctions."""
    from evobrain.information.conjunctions import conjunctions
    from evobrain.information.hierarchy import estimate

    name = f"{form}:{order}" if order else form
    alphabets, rows, state = world_rows(model, model.cells)
    if form == "synergy":
        # States that call for the same action need not be told apart.
        target = dense(model.payoff.argmax(axis=1)[state])
        picked = conjunctions(rows, target if target.any() else dense(state))[: order or len(alphabets)]
        known = (np.argwhere(rows.table(*(rows.codes[i] for i in senses))) for senses in picked)
        return Structure(name, linear, alphabets, tuple(map(Conjunction, picked, known)))
    factors = estimate(rows, any(alphabet.binned for alphabet in alphabets)).factors
    nodes = tuple(
        Node(tuple(factor.restored), tuple(factor.restored.values()))
        for factor in factors
        if len(factor.restored) >= max(order, 2)
    )
    if order < 2:  # a sense is the restored node of its own factor
        return Structure(name, linear, alphabets, nodes)
    if not nodes:
        raise InputError(f"basis {name}: no factor is shared by {order} or more senses; `factors` shows them")
    return Structure(name, Formula("constant", 0, ()), alphabets, nodes)
