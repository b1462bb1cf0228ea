"""Drives: clauses over senses, hidden variables and actions, written in words."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.companions.hopfield.clauses import Clause
from evobrain.companions.hopfield.mapping import products
from evobrain.companions.hopfield.thresholds import cut_at, default_thresholds
from evobrain.encounters.cells import Intervals, Sample
from evobrain.encounters.model import Encounter
from evobrain.errors import InputError, listing, located, unknown

COMPARISONS = {">=": np.greater_equal, "<=": np.less_equal, ">": np.greater, "<": np.less}
COMPARISON = re.compile(r"(.+?) ?([<>]=?) ?([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d{1,2})?)")


@dataclass(frozen=True, eq=False)
class Drives:
    """With the senses clamped, a drive is either met already or a clause on the free nodes, actions first."""

    world: Encounter  # a continuous sense is cut at every threshold
    texts: tuple[str, ...]
    pressing: NDArray  # (data, drives): whether the senses leave it unmet
    terms: NDArray  # `products` of the drives' free parts
    nodes: int
    senses: NDArray  # (data, 1 + levels of all senses): spins, after a constant, for learning to work on

    @classmethod
    def of(cls, model: Encounter, texts: Sequence[str] | None, hidden: Sequence[str]) -> "Drives":
        """By default each action has a drive of its own, and one from each level of each sense."""
        if isinstance(model.cells, Sample):
            raise InputError(
                f"{model.name}: drives need sense data that can be listed, with at most one continuous sense"
            )
        free = [*model.actions, *hidden]
        if len(set(free)) < len(free):
            raise InputError(
                f"hidden: expected names unlike each other and the actions, got: {listing(hidden)}"
            )
        model, levels = _levels(model, texts or ())
        data = model.cells.data
        count = (len(levels) + 1) * len(model.actions) if texts is None else len(texts)
        limits.require_within("drives", count, limits.DRIVES)
        limits.require_within("data x drives", len(data) * count, limits.ARRAY_ENTRIES)
        if not count:
            raise InputError("drives: expected at least one")

        present = np.column_stack([np.ones(len(data), bool), *levels.values()])
        pressing = np.ones((len(data), count), bool)
        clauses: list[Clause] = []
        if texts is None:
            texts = [
                *model.actions,
                *(f"{level} -> {action}" for level in levels for action in model.actions),
            ]
            clauses = [(number % len(model.actions) + 1,) for number in range(count)]
            pressing = present.repeat(len(model.actions), axis=1)
        else:
            for number, text in enumerate(texts):
                with located(f"drive {text!r:.80}"):
                    clause = []
                    for atom, wanted in _literals(text):
                        if atom in free:
                            clause.append((free.index(atom) + 1) * (1 if wanted else -1))
                        else:
                            pressing[:, number] &= _sensed(atom, model, levels, free) != wanted
                    if not clause:
                        raise InputError("it names no action or hidden variable, so nothing could meet it")
                    clauses.append(tuple(clause))
        terms = products(clauses, len(free))
        nodes = max(len(free), int(np.abs(terms[:, 2:]).max(initial=0)))
        limits.require_within("actions and hidden nodes", nodes, limits.FREE_NODES)
        return cls(model, tuple(texts), pressing, terms, nodes, present.astype(np.int8) * 2 - 1)


def _levels(model: Encounter, texts: Sequence[str]) -> tuple[Encounter, dict[str, NDArray]]:
    """The world as the drives divide it, and for each level of each sense the data that have it."""
    axis, thresholds = None, []
    if isinstance(cells := model.cells, Intervals):
        axis, thresholds = cells.axis, default_thresholds(cells)
        compared = [COMPARISON.fullmatch(atom) for text in texts for atom, _ in _literals(text)]
        written = [float(found[3]) for found in compared if found and found[1] == model.channels[axis].name]
        model = cut_at(model, cells, thresholds + written)
    levels: dict[str, NDArray] = {}
    for place, (channel, column) in enumerate(zip(model.channels, model.cells.data.T, strict=True)):
        if place == axis:
            levels |= {f"{channel.name}>={threshold}": column >= threshold for threshold in thresholds}
            continue
        labels = channel.labels(column)
        distinct = dict.fromkeys(labels)
        entries = len(column) * (len(levels) + len(distinct))
        limits.require_within("data x sense levels", entries, limits.ARRAY_ENTRIES // 10)
        levels |= {f"{channel.name}={level}": labels == level for level in distinct}
    return model, levels


def _literals(text: str) -> list[tuple[str, bool]]:
    """`a and b -> c or d` is the clause `not a or not b or c or d`."""
    if not isinstance(text, str):
        raise InputError("expected a drive as text, such as 'colour=red and not full -> eat'")
    condition, arrow, outcome = " ".join(text.split()).rpartition("->")
    parts = [(part, False) for part in condition.split(" and ") if arrow]
    parts += [(part, True) for part in outcome.split(" or ")]
    return [
        (re.sub(" ?= ?", "=", part.strip().removeprefix("not ")), wanted != part.strip().startswith("not "))
        for part, wanted in parts
    ]


def _sensed(atom: str, model: Encounter, levels: dict[str, NDArray], free: list[str]) -> NDArray:
    if atom in levels:
        return levels[atom]
    numeric = {channel.name: place for place, channel in enumerate(model.channels) if channel.levels is None}
    if (found := COMPARISON.fullmatch(atom)) and found[1] in numeric:
        cells, place, sign = model.cells, numeric[found[1]], found[2]
        if (
            isinstance(cells, Intervals) and place == cells.axis
        ):  # a cell holds its lower end, and not its upper
            sign = ">=" if ">" in sign else "<"
        return COMPARISONS[sign](cells.data[:, place], float(found[3]))
    if re.search(" (and|or) |->", atom):
        raise InputError("expected the form 'A and B -> C or D'; anything else is several drives")
    raise unknown("variable", atom, [*free, *(f"{name}>NUMBER" for name in numeric), *levels])
