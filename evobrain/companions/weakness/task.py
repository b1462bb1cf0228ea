"""A task, its place in the hierarchy, and its correct policies (definitions 3 to 7)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from evobrain import limits
from evobrain.companions.weakness.bits import intersection, members, union, within
from evobrain.companions.weakness.collectives import splintered
from evobrain.companions.weakness.counting import Counter
from evobrain.companions.weakness.search import BUDGET, IMPOSSIBLE, Demands, Found, Weakest, search
from evobrain.companions.weakness.vocabulary import Statement, Vocabulary
from evobrain.errors import InputError, located

if TYPE_CHECKING:
    from evobrain.companions.weakness.rules import Decisions
    from evobrain.encounters.model import Encounter


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Task:
    """One of Bennett's tasks: inputs and their correct outputs.

    Parameters
    ----------
    vocabulary : dict
        {program: the states in which it is true}.
    inputs : list
        Each is a list of programs.
    outputs : list
        The correct ones, each a list of programs.
    completed : bool
        Whether every completion of a listed output is correct too.
    """

    vocabulary: Vocabulary
    given: tuple[int, ...]  # the inputs, as bit masks
    wanted: frozenset[int]  # the listed outputs
    completed: bool

    def __init__(self, vocabulary: Any, inputs: Any, outputs: Any, completed: bool = False) -> None:
        vocabulary = Vocabulary.of(vocabulary)
        given, wanted = _statements(vocabulary, "inputs", inputs), _statements(vocabulary, "outputs", outputs)
        if not isinstance(completed, bool):
            raise InputError(f"completed: expected true or false, got {completed!r:.60}")
        self._fill(vocabulary, given, wanted, completed)
        longer = sorted(self.wanted.difference(given))
        limits.require_within("inputs x outputs", len(given) * len(longer), limits.ARRAY_ENTRIES)
        for output in longer:
            if not any(one & output == one for one in given):
                raise InputError(
                    f"outputs: {vocabulary.text(output)} completes no input: it holds all the programs of none"
                )

    def _fill(
        self, vocabulary: Vocabulary, given: Iterable[int], wanted: Iterable[int], completed: bool
    ) -> Any:
        vars(self).update(vocabulary=vocabulary, completed=completed)
        vars(self).update(given=tuple(dict.fromkeys(given)), wanted=frozenset(wanted))
        return self

    @classmethod
    def of_masks(
        cls, vocabulary: Vocabulary, given: Iterable[int], wanted: Iterable[int], completed: bool
    ) -> Any:
        return cls.__new__(cls)._fill(vocabulary, given, wanted, completed)

    @classmethod
    def from_states(
        cls, vocabulary: Any, inputs: Iterable[Any], outputs: Iterable[Any], states: Iterable[Any] = ()
    ) -> "Task | None":
        """Instantiate a task on states: of the states `inputs`, the `outputs` are correct and the others wrong.

        None if no statement of this vocabulary tells the correct from the wrong. Give as `states` any in
        which no program is true.
        """
        vocabulary = Vocabulary.of(vocabulary, states)
        return instantiated(vocabulary, *state_task(vocabulary, inputs, outputs))

    @classmethod
    def from_encounter(cls, model: "Encounter", depth: int = 2, data: Any = None) -> "Decisions":
        """The task of taking the Bayes action on the numbered `data` (default all), by rules on `depth` readings."""
        from evobrain.companions.weakness.rules import Rules

        return Rules(model, depth).task(data)

    def __repr__(self) -> str:
        return f"Task(programs={len(self.vocabulary.programs)}, inputs={len(self.given)}, outputs={len(self.wanted)})"

    @property
    def inputs(self) -> list[Statement]:
        return list(map(self.vocabulary.names, self.given))

    @property
    def outputs(self) -> list[Statement]:
        """The correct outputs, as listed."""
        return list(map(self.vocabulary.names, sorted(self.wanted)))

    def possible_outputs(self) -> list[Statement]:
        """The extension of the inputs."""
        return self.vocabulary.listed(list(self.given))

    def is_correct(self, policy: Iterable[str]) -> bool:
        return self.demands.met_by(self.vocabulary, self.vocabulary.mask(policy))

    def policies(self) -> dict[Statement, int]:
        """Every correct policy, with its weakness."""
        demands, vocabulary = self.demands, self.vocabulary
        if demands.witness(vocabulary) is None:
            return {}
        candidates = [demands.forced]
        for program in members(demands.allowed & ~demands.forced):
            candidates += filter(vocabulary.truth, [policy | 1 << program for policy in candidates])
            limits.require_within("policies to try", len(candidates), limits.LISTED_STATEMENTS)
        counter, correct = Counter(), (policy for policy in candidates if demands.met_by(vocabulary, policy))
        return {vocabulary.names(policy): vocabulary.count([policy], counter) for policy in correct}

    def infer(self, policy: Iterable[str], given: Iterable[str]) -> list[Statement]:
        """The outputs that a policy leaves open for an input, which need not be one of this task's."""
        return self.vocabulary.listed([self.vocabulary.statement(policy) | self.vocabulary.statement(given)])

    def log2_probability(self, policy: Iterable[str]) -> int:
        """Proposition 1's chance that a correct policy generalises is 2 to this power."""
        vocabulary, mask = self.vocabulary, self.vocabulary.mask(policy)
        if not self.demands.met_by(vocabulary, mask):
            raise InputError(f"{vocabulary.text(mask)} is not a correct policy")
        return self.exponent(*map(vocabulary.count, ([mask], [0], self.given)))

    def is_child_of(self, parent: "Task") -> bool:
        """Whether it has fewer of the parent's inputs, and none but the parent's correct outputs."""
        _require_one_vocabulary([self, parent])
        if not set(self.given) < set(parent.given):
            return False
        if self.completed and not parent.completed:
            return sum(map(self.accepts, parent.wanted)) == self.correct_outputs
        return all(map(parent.accepts, self.wanted))

    @property
    def level(self) -> int:
        """The longest chain of children below it, each of which has one input fewer."""
        return len(self.given)

    def child(self, inputs: Iterable[Iterable[str]]) -> "Task":
        """This task, restricted to some of its inputs."""
        kept = _statements(self.vocabulary, "inputs", inputs)
        for stranger in set(kept) - set(self.given):
            raise InputError(f"inputs: {self.vocabulary.text(stranger)} is not an input of this task")
        return self.restricted(kept)

    @staticmethod
    def parent(parts: Sequence["Task"]) -> "Task":
        """The task with the inputs and correct outputs of them all."""
        vocabulary, completed = _require_one_vocabulary(parts), all(part.completed for part in parts)
        wanted = [
            map(vocabulary.mask, vocabulary.listed(list(part.wanted)))
            if part.completed > completed
            else part.wanted
            for part in parts
        ]
        given = (given for part in parts for given in part.given)
        return Task.of_masks(vocabulary, given, frozenset().union(*wanted), completed)

    @staticmethod
    def splinter(parts: Sequence["Task"], budget: int = BUDGET) -> list[tuple[int, ...]]:
        """The numbers of the parts in the largest collective that shares a policy, then in that of the rest, ..."""
        found = list(splintered(_require_one_vocabulary(parts), [part.demands for part in parts], budget))
        if any(len(collective.parts) < collective.bound for collective in found):
            raise InputError(
                "the budget ran out before the collectives were proved largest; raise it, or give the parts to weakness for the best found and a bound"
            )
        return [collective.parts for collective in found]

    # The rest works on bit masks.

    @cached_property
    def correct_outputs(self) -> int:
        return self.vocabulary.count(self.wanted) if self.completed else len(self.wanted)

    def exponent(self, weakness: int, language_size: int, possible_outputs: int) -> int:
        """Less the number of unseen outputs that a correct policy so weak leaves out."""
        return (weakness - self.correct_outputs) - (language_size - possible_outputs)

    def accepts(self, statement: int) -> bool:
        if statement in self.wanted or not self.completed:
            return statement in self.wanted
        return bool(self.vocabulary.truth(statement)) and any(within(o, statement) for o in self.wanted)

    def restricted(self, given: Sequence[int]) -> "Task":
        if self.completed:
            wanted = filter(self.vocabulary.truth, {one | output for one in given for output in self.wanted})
        else:
            wanted = filter(lambda output: any(within(one, output) for one in given), self.wanted)
        return Task.of_masks(self.vocabulary, given, wanted, self.completed)

    @cached_property
    def gap(self) -> tuple[int, int] | None:
        """A correct output with a completion that is not correct. No policy allows the one without the other."""
        vocabulary = self.vocabulary
        for output in () if self.completed else sorted(self.wanted):
            compatible = union(vocabulary.descriptions[state] for state in members(vocabulary.truth(output)))
            for program in members(compatible & ~output):
                if output | 1 << program not in self.wanted:
                    return output, output | 1 << program
        return None

    @cached_property
    def demands(self) -> Demands:
        """What makes a policy correct, found without listing the wrong outputs.

        A policy must lie within every correct output. Joined to an input it must then be either a correct
        output, and so supply all that those share and the input lacks, or else no statement at all.
        """
        if self.gap:
            return IMPOSSIBLE
        common, forced, forbidden = intersection(self.wanted, self.vocabulary.everything), 0, 0
        for given in self.given:
            if self.accepts(given | common):
                forced |= common & ~given
            else:
                forbidden |= self.vocabulary.truth(given)
        return Demands(common, forced, forbidden)

    def best(self, proxy: str, budget: int = BUDGET) -> Found | None:
        """The weakest or the shortest policy. Each proxy breaks the other's ties."""
        return search(self.vocabulary, self.demands, Weakest(self.vocabulary, PROXIES[proxy]), budget)


PROXIES = {"weakest": 1, "shortest": -1}


def state_task(vocabulary: Vocabulary, inputs: Any, outputs: Any) -> tuple[int, int]:
    """The correct states and the wrong ones."""
    met, correct = vocabulary.state_mask("inputs", inputs), vocabulary.state_mask("outputs", outputs)
    if not correct:
        raise InputError("outputs: expected at least one correct state")
    for state in vocabulary.states_of(correct & ~met):
        raise InputError(f"outputs: the state {state} is not among the inputs")
    return correct, met & ~correct


def instantiated(vocabulary: Vocabulary, correct: int, wrong: int) -> Task | None:
    """Inputs are the states' descriptions. A completion is correct if it says all that the correct states share."""
    common = vocabulary.shared(correct)
    if vocabulary.truth(common) & wrong:
        return None
    given = [vocabulary.descriptions[state] for state in members(correct | wrong)]
    return Task.of_masks(vocabulary, given, filter(vocabulary.truth, {one | common for one in given}), True)


def _statements(vocabulary: Vocabulary, place: str, written: Any) -> list[int]:
    if not isinstance(written, Iterable) or isinstance(written, str | Mapping):
        raise InputError(
            f"{place}: expected a list of statements, each a list of programs, got {written!r:.60}"
        )
    written = list(written)
    limits.require_within(place, len(written), limits.TASK_STATEMENTS)
    if sum(isinstance(names, str) for names in written) > 1:
        raise InputError(
            f'{place}: expected a list of lists; write [["a", "b"]] for one statement, or [["a"], ["b"]] for two'
        )
    with located(place):
        return list(map(vocabulary.statement, written))


def _require_one_vocabulary(tasks: Sequence[Task]) -> Vocabulary:
    if not tasks or not all(
        isinstance(task, Task) and task.vocabulary == tasks[0].vocabulary for task in tasks
    ):
        raise InputError("expected tasks that share one vocabulary")
    return tasks[0].vocabulary
