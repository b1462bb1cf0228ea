"""The paper's claims, tried case by case on a small vocabulary. Here, sets of statements are bit masks too."""

import collections
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from random import Random

from evobrain import limits
from evobrain.companions.weakness.bits import members, union, within
from evobrain.companions.weakness.task import Task, instantiated
from evobrain.companions.weakness.vocabulary import Vocabulary
from evobrain.errors import listing

MOST_UNSEEN = 20  # outputs of one policy, for its parents to be counted
MOST_INPUTS = 4  # of a task drawn at random
READINGS = {
    "coverage": "to cover a uniformly drawn set of unseen outputs",
    "parents": "to be correct for a uniformly drawn parent",
    "classes": "to be correct for a parent drawn uniformly up to equal outputs",
}
# name: (the claim, a control that the same cases should refute)
CLAIMS = {
    **{
        f"1 {name}": (f"Every weakest policy is a likeliest {words}", "every strongest is")
        for name, words in READINGS.items()
    },
    **{
        f"2 {name}": (f"Only a weakest policy is a likeliest {words}", "only a strongest is")
        for name, words in READINGS.items()
    },
    "3 as stated": ("Greater utility in the next layer needs a weaker policy", "a stronger one"),
    "3 utility rises": ("A larger next vocabulary gives greater utility", "less"),
    "3 utility never falls": ("A larger next vocabulary gives at least as much utility", "at most"),
    "3 larger is weaker": ("A larger next vocabulary comes from a weaker policy", "a stronger one"),
    "3 subsets": ("Dropping programs from a policy keeps all of its next vocabulary", "adding them does"),
    "children restricted": (
        "A parent's policies are those shared by its restrictions to some inputs",
        "those of one alone",
    ),
    "children any": (
        "A parent's policies are those shared by any children that make it up",
        "those of one alone",
    ),
}


@dataclass
class Tally:
    cases: int = 0
    failures: int = 0
    control_failures: int = 0
    complete: bool = True  # whether every case was tried
    counter_example: str = ""

    @property
    def verdict(self) -> str:
        if self.failures or not self.cases:
            return "fails" if self.failures else "untested"
        return "holds" if self.complete else "not refuted"

    def add(self, holds: bool, control_holds: bool) -> bool:
        """Whether this is the first counter-example."""
        self.cases += 1
        self.failures += not holds
        self.control_failures += not control_holds
        return not holds and self.failures == 1


class Examination:
    """Tries every case of each claim if there are at most `most`, and otherwise draws that many."""

    def __init__(self, vocabulary: Vocabulary, own: Task | None, most: int, seed: int) -> None:
        limits.require_within("states, for the propositions", len(vocabulary.states), limits.CHECKED_STATES)
        limits.require_within(
            "statements, for the propositions", vocabulary.count([0]), limits.CHECKED_LANGUAGE
        )
        self.vocabulary, self.most, self.rng = vocabulary, most, Random(seed)
        self.language = language = sorted(vocabulary.completions(0))
        self.extensions = [union(1 << i for i, y in enumerate(language) if x & y == x) for x in language]
        self.weakness = [extension.bit_count() for extension in self.extensions]
        self.tallies = {name: Tally() for name in CLAIMS}
        for inputs, outputs in dict.fromkeys(self._tasks(own)):
            self._proxies(inputs, outputs)
            self._children(inputs, outputs)
        self._layers()

    def _tasks(self, own: Task | None) -> Iterator[tuple[int, int]]:
        """The file's own, and then tasks that have a correct policy."""
        size, rng = len(self.language), self.rng
        if own:
            inputs = union(1 << self.language.index(given) for given in own.given)
            yield inputs, union(1 << i for i, output in enumerate(self.language) if own.accepts(output))
        every = size << size <= self.most
        for name in CLAIMS:
            self.tallies[name].complete = every
        for number in range(size << size if every else self.most):
            inputs, policy = divmod(number, size)
            if not every:
                inputs = union(1 << rng.randrange(size) for _ in range(rng.randint(1, MOST_INPUTS)))
            if inputs:
                yield (
                    inputs,
                    self._extension(inputs) & self.extensions[policy if every else rng.randrange(size)],
                )

    def _proxies(self, inputs: int, outputs: int) -> None:
        """Propositions 1 and 2, on tasks that offer a choice of policy and have a parent."""
        policies = self._policies(inputs, outputs)
        if len(policies) < 2 or inputs.bit_count() == len(self.language):
            return
        unseen = [self.extensions[policy] & ~outputs for policy in policies]
        successes: dict[str, list[int]] = {"coverage": [1 << some.bit_count() for some in unseen]}
        if max(map(int.bit_count, unseen)) <= MOST_UNSEEN:
            parents = [self._parents(inputs, some) for some in unseen]
            successes |= {"parents": [found.total() for found in parents], "classes": list(map(len, parents))}
        weakness = [self.weakness[policy] for policy in policies]
        weakest, strongest = _where(weakness, max(weakness)), _where(weakness, min(weakness))
        for reading in READINGS:
            first, second = self.tallies[f"1 {reading}"], self.tallies[f"2 {reading}"]
            if reading not in successes:
                first.complete = second.complete = False
                continue
            counts = successes[reading]
            likeliest = _where(counts, max(counts))
            for tally, fresh, pair in (
                (
                    first,
                    first.add(weakest <= likeliest, strongest <= likeliest),
                    (weakest - likeliest, likeliest),
                ),
                (
                    second,
                    second.add(likeliest <= weakest, likeliest <= strongest),
                    (likeliest - weakest, weakest),
                ),
            ):
                if fresh:
                    scores = (
                        f"{self._policy(policies[i])} succeeds in {counts[i]:,}" for i in map(min, pair)
                    )
                    tally.counter_example = f"For {self._task(inputs, outputs)}: {' and '.join(scores)}."

    def _parents(self, inputs: int, unseen: int) -> collections.Counter[int]:
        """The parents for which a policy is correct, counted by the outputs that they add to the task's."""
        others = (extension & unseen for i, extension in enumerate(self.extensions) if not inputs >> i & 1)
        ways = collections.Counter([0])
        for added, alike in collections.Counter(others).items():
            for outputs, count in list(ways.items()):
                ways[outputs | added] += count * (2**alike - 1)
        return ways - collections.Counter([0])  # the task is not its own parent

    def _children(self, inputs: int, outputs: int) -> None:
        """Section 4's claim, on one division of the task at random."""
        if inputs.bit_count() < 2:
            return
        every = list(members(inputs))
        first = union(1 << given for given in self.rng.sample(every, self.rng.randrange(1, len(every))))
        ours, theirs = outputs & self._extension(first), outputs & self._extension(inputs ^ first)
        parent, one = set(self._policies(inputs, outputs)), set(self._policies(first, ours))
        fewer = theirs & ~(ours & self.rng.getrandbits(len(self.language)))
        for name, rest in (("children restricted", theirs), ("children any", fewer)):
            tally, shared = self.tallies[name], one.intersection(self._policies(inputs ^ first, rest))
            tally.complete = False
            if tally.add(parent == shared, parent == one):
                tally.counter_example = f"{self._policy(min(parent - shared))} is correct for the parent of ({self._task(first, ours)}) and ({self._task(inputs ^ first, rest)}), but not for both."

    def _layers(self) -> None:
        """Proposition 3, on two policies and a task on states that both of their next vocabularies can meet."""
        vocabulary, weakness, tallies = self.vocabulary, self.weakness, self.tallies
        truths = list(map(vocabulary.truth, self.language))
        induced = [{truths[output] for output in members(extension)} for extension in self.extensions]
        above = cache(lambda p: vocabulary.above(self.language[p]))

        @cache
        def utility(p: int, correct: int, wrong: int) -> int | None:
            masks = (
                above(p).state_mask("", vocabulary.states_of(some & truths[p])) for some in (correct, wrong)
            )
            task = instantiated(above(p), *masks) if within(correct, truths[p]) else None
            found = task and task.best("weakest")
            return found.value - task.correct_outputs if task and found and found.proved else None

        def both(p: int, q: int) -> str:
            return f"{self._policy(p)} induces {len(induced[p])} programs and {self._policy(q)} induces {len(induced[q])}"

        for p, q in self._some(("3 larger is weaker", "3 subsets"), len(truths), len(truths)):
            larger, subset = tallies["3 larger is weaker"], tallies["3 subsets"]
            if induced[p] > induced[q] and larger.add(weakness[p] > weakness[q], weakness[p] < weakness[q]):
                larger.counter_example = f"{both(p, q)}."
            nested = p != q and self.extensions[p] >> q & 1
            if nested and subset.add(induced[p] >= induced[q], induced[p] <= induced[q]):
                subset.counter_example = f"{both(p, q)}."

        names, targets = ("3 as stated", "3 utility rises", "3 utility never falls"), sorted(set(truths))
        for p, q, target, met in self._some(
            names, len(truths), len(truths), len(targets), 2 ** len(vocabulary.states)
        ):
            met &= truths[p] | truths[q]
            correct = met & targets[target] & truths[p] & truths[q]
            if not correct or truths[p] == truths[q]:
                continue
            ours, theirs = utility(p, correct, met ^ correct), utility(q, correct, met ^ correct)
            if ours is None or theirs is None:
                continue
            outcomes = (
                {names[0]: (weakness[p] > weakness[q], weakness[p] < weakness[q])} if ours > theirs else {}
            )
            if induced[p] > induced[q]:
                outcomes |= {
                    names[1]: (ours > theirs, ours < theirs),
                    names[2]: (ours >= theirs, ours <= theirs),
                }
            for name, outcome in outcomes.items():
                if tallies[name].add(*outcome):
                    given, wanted = (listing(vocabulary.states_of(some)) for some in (met, correct))
                    tallies[
                        name
                    ].counter_example = f"{both(p, q)}. Their utilities are {ours:,} and {theirs:,} for the input states [{given}] with the correct states [{wanted}]."

    def _some(self, names: tuple[str, ...], *sizes: int) -> Iterator[tuple[int, ...]]:
        every = math.prod(sizes) <= self.most
        for name in names:
            self.tallies[name].complete = every
        drawn = (tuple(map(self.rng.randrange, sizes)) for _ in range(self.most))
        return product(*map(range, sizes)) if every else drawn

    def _extension(self, statements: int) -> int:
        return union(self.extensions[statement] for statement in members(statements))

    def _policies(self, inputs: int, outputs: int) -> list[int]:
        possible = self._extension(inputs)
        return [policy for policy, extension in enumerate(self.extensions) if extension & possible == outputs]

    def _policy(self, policy: int) -> str:
        return f"{self.vocabulary.text(self.language[policy])} (weakness {self.weakness[policy]})"

    def _task(self, inputs: int, outputs: int) -> str:
        given, wanted = (
            listing((self.vocabulary.text(self.language[i]) for i in members(some)), limits.CHECKED_LANGUAGE)
            for some in (inputs, outputs)
        )
        return f"inputs {given}; outputs {wanted}"


def _where(values: list[int], value: int) -> set[int]:
    return {place for place, other in enumerate(values) if other == value}
