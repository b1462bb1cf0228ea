"""An encounter as a task, and a policy as a brain.

A policy is one conjunction, so it cannot choose among actions by naming readings and actions alone. As in
Bennett's experiments its programs are clauses: rules of the form `condition -> not action`.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.companions.weakness.bits import from_rows, members, to_rows
from evobrain.companions.weakness.covers import chosen, exclusions
from evobrain.companions.weakness.search import Demands, Found
from evobrain.companions.weakness.task import Task
from evobrain.companions.weakness.vocabulary import Vocabulary
from evobrain.encounters.bases.fitting import Basis
from evobrain.encounters.bases.indicators import MISSING, Indicators
from evobrain.encounters.brains import Brain
from evobrain.encounters.cells import Cells
from evobrain.encounters.model import Encounter
from evobrain.errors import InputError, require_whole
from evobrain.foundations.channels import Channel, number_text

MOST_CUTS = 15  # thresholds on a numeric sense
MEASURES = (
    "regret",
    "holdout_regret",
    "holdout_regret_guessing",
    "holdout_regret_blind",
    "extent",
    "false_positives",
    "weakness",
    "length",
)


class Rules:
    """Every condition on up to `depth` readings that picks out a different set of the model's data."""

    def __init__(self, model: Encounter, depth: int) -> None:
        if not isinstance(model, Encounter):
            raise InputError(f"expected an encounter, as load gives, got {type(model).__name__}")
        if type(model.cells) is not Cells:
            raise InputError(
                f"{model.name}: a task needs sense data that can be listed, so no continuous sense; give it levels, or use a table"
            )
        require_whole("depth", depth, 1, limits.RULE_DEPTH)
        self.model, data = model, model.cells.data
        self.occurring = np.flatnonzero(model.chances > 0)
        self.literals = literals = _literals(model.channels, data)
        truths = from_rows(literals.holds(data))
        found: dict[int, tuple[int, ...]] = {(1 << len(data)) - 1: ()}
        for length in range(depth):
            for truth, condition in [item for item in found.items() if len(item[1]) == length]:
                for literal, own in enumerate(truths):
                    if truth & own:
                        found.setdefault(truth & own, (*condition, literal))
                most = min(limits.RULE_CONDITIONS, limits.ARRAY_ENTRIES // len(data))
                limits.require_within("conditions on these data", len(found), most, "use a smaller depth")
        self.conditions, self.applies = list(found.values()), to_rows(list(found), len(data))

    def name(self, condition: int) -> str:
        return (
            " & ".join(self.literals.names[part] for part in sorted(self.conditions[condition])) or "always"
        )

    def task(self, data: Any) -> "Decisions":
        """A state is a datum with an action. Where several actions are best, the first is correct and none is wrong."""
        model, seen, (conditions, count) = self.model, self._seen(data), self.applies.shape
        actions = len(model.actions)
        limits.require_within("rules", conditions * actions, limits.VOCABULARY, "use a smaller depth")
        limits.require_within("data x actions", count * actions, limits.TASK_STATES)
        limits.require_within("rules x data x actions", self.applies.size * actions**2, limits.ARRAY_ENTRIES)
        vocabulary = Vocabulary(
            tuple(f"{self.name(c)} -> not {action}" for c in range(conditions) for action in model.actions),
            tuple(f"{datum}: {action}" for datum in range(count) for action in model.actions),
            from_rows(~np.kron(self.applies, np.eye(actions, dtype=bool))),
        )
        states = seen[:, None] * actions + np.arange(actions)
        correct, wrong = (
            [vocabulary.descriptions[state] for state in some]
            for some in (seen * actions + model.solution.choice[seen], states[model.solution.loss[seen] > 0])
        )
        if set(correct) & set(wrong):
            raise InputError(
                f"{model.name}: {MOST_CUTS} thresholds on each sense cannot tell apart two data that need different actions"
            )
        task = Decisions.of_masks(vocabulary, correct + wrong, correct, False)
        vars(task).update(rules=self, seen=seen)
        return task

    def learn(self, seen: NDArray, budget: int, rng: np.random.Generator) -> tuple[list[list[Found]], int]:
        """For each proxy, the conditions that exclude each action; and how many wrong choices no rule can exclude."""
        vocabulary, solution, found, forgotten = self._exclusions, self.model.solution, [], 0
        learned = np.isin(np.arange(len(solution.loss)), seen)
        for action, loss in enumerate(solution.loss.T):
            right, wrong = (m << 1 for m in from_rows(learned & [solution.choice == action, loss > 0]))
            allowed = vocabulary.shared(right)
            hopeless = wrong & vocabulary.truth(allowed)
            forgotten += hopeless.bit_count()
            found.append(chosen(vocabulary, Demands(allowed, 0, wrong ^ hopeless), budget, rng))
        return [list(policy) for policy in zip(*found, strict=True)], forgotten

    def measures(self, excluding: Sequence[int], seen: NDArray) -> list[float]:
        """The MEASURES of a policy, given as a mask of the conditions that exclude each action."""
        loss, reluctance = self.model.solution.loss, self.reluctance(seen)
        objections = np.column_stack([self.applies[list(members(mask))].sum(axis=0) for mask in excluding])
        losses = loss[np.arange(len(loss)), (objections + reluctance).argmin(axis=1)]
        guesses = np.mean(loss, axis=1, where=objections == objections.min(axis=1, keepdims=True))
        allowed, held = objections == 0, np.setdiff1d(self.occurring, seen)
        on_held_out = [losses, guesses, loss[:, reluctance.argmin()]] + [
            self.model.chances * (allowed & some).any(axis=1) for some in (loss == 0, loss > 0)
        ]
        means = [values[held].sum() / self.model.chances[held].sum() for values in on_held_out]
        return [losses.sum(), *means, allowed.sum(), sum(map(int.bit_count, excluding))]

    def reluctance(self, seen: NDArray) -> NDArray:
        """Below 1 for each action, and least for the best single action on the data seen."""
        order = self.model.solution.loss[seen].sum(axis=0).argsort(kind="stable")
        return order.argsort() / len(order)

    def brain(self, excluding: Sequence[int], seen: NDArray) -> Brain:
        """It takes the action with fewest objections, and settles ties by reluctance."""
        used = sorted({0}.union(*map(members, excluding)))
        weights = 0.0 - to_rows(excluding, len(self.conditions))[:, used]
        weights[:, 0] -= self.reluctance(seen)
        parts = [list(self.conditions[condition]) for condition in used]
        basis = Indicators(
            tuple(map(self.name, used)),
            np.array([self.literals.low[part].max(axis=0, initial=MISSING) for part in parts]),
            np.array([self.literals.high[part].min(axis=0, initial=np.inf) for part in parts]),
        )
        return Brain(self.model.channels, Basis(self.model.actions, (basis,)), weights)

    @cached_property
    def _exclusions(self) -> Vocabulary:
        return exclusions(self.applies)

    def _seen(self, data: Any) -> NDArray:
        if data is None:
            return self.occurring
        numbers = list(data) if isinstance(data, Iterable) else [data]
        for number in numbers:
            require_whole("data", number, 0, len(self.model.chances) - 1)
        seen = np.intersect1d(numbers, self.occurring).astype(int)
        if not len(seen):
            raise InputError("data: expected at least one datum that occurs")
        return seen


class Decisions(Task):
    """The task of taking the Bayes action."""

    rules: Rules
    seen: NDArray

    def brain(self, policy: Iterable[str]) -> Brain:
        """A brain that obeys the policy. Where that leaves a choice, it prefers the best blind action on the data seen."""
        actions = len(self.rules.model.actions)
        rules = to_rows([self.vocabulary.mask(policy)], len(self.vocabulary.programs))
        return self.rules.brain(from_rows(rules.reshape(-1, actions).T), self.seen)


def _literals(channels: Sequence[Channel], data: NDArray) -> Indicators:
    found = [(i, *literal) for i, channel in enumerate(channels) for literal in _ranges(channel, data[:, i])]
    limits.require_within("levels and thresholds x data", len(found) * len(data), limits.ARRAY_ENTRIES)
    low, high = (np.full((len(found), len(channels)), end) for end in (MISSING, np.inf))
    for literal, (channel, _, first, last) in enumerate(found):
        low[literal, channel], high[literal, channel] = first, last
    return Indicators(tuple(name for _, name, _, _ in found), low, high)


def _ranges(channel: Channel, readings: NDArray) -> Iterator[tuple[str, float, float]]:
    values = np.unique(readings)
    for value, label in zip(values.tolist(), channel.labels(values), strict=True):
        if np.isnan(value) or channel.levels is not None:
            place = MISSING if np.isnan(value) else value
            yield f"{channel.name}={label}", place, place
    cuts = values[~np.isnan(values)][:-1] if channel.levels is None else values[:0]
    if len(cuts) > MOST_CUTS:
        cuts = cuts[np.arange(1, MOST_CUTS + 1) * len(cuts) // (MOST_CUTS + 1)]
    for cut in cuts.tolist():
        yield f"{channel.name}<={number_text(cut)}", float(np.finfo(float).min), cut
        yield f"{channel.name}>{number_text(cut)}", float(np.nextafter(cut, np.inf)), np.inf
