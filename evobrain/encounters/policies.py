"""Data and policies in words."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.cells import Intervals, Sample
from evobrain.encounters.model import Encounter
from evobrain.foundations import channels as sense_data

MOST_NAMED = 100_000  # data; more have numbers only
MOST_SPOKEN = 12  # conditions in one sentence


@dataclass(frozen=True)
class Policy:
    rules: dict[str, str]  # a datum or a range of data -> the action
    sentences: list[str]


def datum_labels(model: Encounter) -> list[str] | None:
    cells = model.cells
    if isinstance(cells, Sample) or len(cells.data) > MOST_NAMED:
        return None
    texts = [channel.labels(column) for channel, column in zip(model.channels, cells.data.T, strict=True)]
    if isinstance(cells, Intervals):
        ends = zip(cells.lower.tolist(), cells.upper.tolist(), strict=True)
        texts[cells.axis] = np.array([f"[{low}, {high})" for low, high in ends], object)
    return sense_data.labels(model.channels, texts)


def describe(model: Encounter, choice: NDArray) -> Policy:
    """The optimal policy `choice`, as rules and as a sentence for each action."""
    occurring = np.flatnonzero(model.chances > 0)
    if isinstance(model.cells, Intervals):
        conditions, actions = _ranges(model, model.cells, occurring, choice)
    elif labels := datum_labels(model):
        conditions, actions = [labels[i] for i in occurring], choice[occurring]
    else:
        actions = np.unique(choice[occurring])
        conditions = [
            f"the posterior expected value of {model.actions[action]} is highest" for action in actions
        ]
        return Policy(_rules(model, conditions, actions), _sentences(model, choice, conditions, actions))

    rules = _rules(model, conditions, actions)
    if len(model.channels) == 1 and not isinstance(model.cells, Intervals):
        conditions, actions = _levels(model, occurring, choice)
    return Policy(rules, _sentences(model, choice, conditions, actions))


def _rules(model: Encounter, conditions: list[str], actions: NDArray) -> dict[str, str]:
    return {
        condition: model.actions[action]
        for condition, action in zip(conditions, actions.tolist(), strict=True)
    }


def _sentences(model: Encounter, choice: NDArray, conditions: list[str], actions: NDArray) -> list[str]:
    if len(taken := np.unique(actions)) == 1:
        return [f"Always {model.actions[taken[0]]}."]
    sentences = []
    for action in taken:
        name = model.actions[action]
        share = f"{100 * model.chances[choice == action].sum():.3g}% of encounters"
        mine = [conditions[i] for i in np.flatnonzero(actions == action)]
        if len(mine) <= MOST_SPOKEN:
            sentences.append(f"{name} when {'; or '.join(mine)} ({share}).")
        else:
            sentences.append(f"{name} in {len(mine):,} of the {len(conditions):,} cases ({share}).")
    return sentences


def _runs(*keys: NDArray) -> list[tuple[int, int]]:
    """(first, last) of each stretch over which no key changes."""
    cuts = np.flatnonzero(np.diff(np.column_stack(keys), axis=0).any(axis=1)).tolist()
    return list(zip([0, *(cut + 1 for cut in cuts)], [*cuts, len(keys[0]) - 1], strict=True))


def _levels(model: Encounter, occurring: NDArray, choice: NDArray) -> tuple[list[str], NDArray]:
    """One discrete sense: each action's levels together, and runs of numbers as ranges."""
    channel, values = model.channels[0], model.cells.data[occurring, 0]
    order = np.argsort(values)
    texts, chosen = channel.labels(values[order]), choice[occurring][order]
    alone = np.arange(len(order)) * (np.isnan(values[order]) | (channel.levels is not None))
    spans: dict[int, list[str]] = {}
    for first, last in _runs(chosen, alone):
        if last - first < 2:
            words = list(texts[first : last + 1])
        elif last == len(order) - 1 or first == 0:
            words = [f"{texts[first]} or more" if first else f"{texts[last]} or less"]
        else:
            words = [f"{texts[first]} to {texts[last]}"]
        spans.setdefault(int(chosen[first]), []).extend(words)
    if max(map(len, spans.values())) > MOST_SPOKEN:
        return [f"{channel.name} is {text}" for text in texts], chosen
    joined = [" or ".join(filter(None, [", ".join(words[:-1]), words[-1]])) for words in spans.values()]
    return [f"{channel.name} is {words}" for words in joined], np.array(list(spans))


def _ranges(
    model: Encounter, cells: Intervals, occurring: NDArray, choice: NDArray
) -> tuple[list[str], NDArray]:
    narrowest = min(float(np.diff(law.at_scores(np.array([-1.0, 1.0])))[0]) for law in cells.sense.laws)
    decimals = 5 - int(np.floor(np.log10(max(narrowest, 1e-300))))
    name = model.channels[cells.axis].name
    others = np.delete(cells.data[occurring], cells.axis, axis=1)
    channels = model.channels[: cells.axis] + model.channels[cells.axis + 1 :]

    def text(x: float) -> str:
        """Rounded, unless that would pass over a pile of probability."""
        rounded = round(float(x), decimals) + 0.0
        passed = cells.sense.masses(np.array([min(x, rounded)]), np.array([max(x, rounded)])).max()
        return sense_data.number_text(rounded if passed < 1e-4 else x)

    conditions, actions = [], []
    runs = _runs(choice[occurring], others)
    for first, last in runs:
        opens = first > 0 and np.array_equal(others[first], others[first - 1])
        closes = last + 1 < len(others) and np.array_equal(others[last], others[last + 1])
        low = text(cells.lower[occurring[first]]) if opens else ""
        high = text(cells.upper[occurring[last]]) if closes else ""
        words = [
            f"{channel.name}={channel.labels(others[first, [i]])[0]}" for i, channel in enumerate(channels)
        ]
        if opens and closes:
            words.append(f"{low} <= {name} < {high}")
        elif opens or closes:
            words.append(f"{name} >= {low}" if opens else f"{name} < {high}")
        if not (opens and closes and low == high):  # a sliver narrower than the digits shown
            conditions.append(", ".join(words) or "any")
            actions.append(choice[occurring[first]])
    return conditions, np.array(actions)
