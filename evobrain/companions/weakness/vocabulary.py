"""A vocabulary and its language (Bennett's definitions 1 and 2).

Users name a statement by its programs. Inside, it is a bit mask over the programs, and what it is true in
is a bit mask over the states.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from typing import Any

from evobrain import limits
from evobrain.companions.weakness.bits import from_rows, intersection, members, to_rows, union
from evobrain.companions.weakness.counting import Counter
from evobrain.errors import InputError, listing, located, unknown

Statement = tuple[str, ...]


@dataclass(frozen=True)
class Vocabulary:
    programs: tuple[str, ...]
    states: tuple[str, ...] = field(repr=False)
    truths: tuple[int, ...] = field(repr=False)  # for each program, its states

    @classmethod
    def of(cls, programs: "Vocabulary | Mapping[str, Any]", states: Iterable[Any] = ()) -> "Vocabulary":
        """From {program: its states}. Any `states` come first, and no program need be true in them."""
        if isinstance(programs, Vocabulary):
            return programs
        if not isinstance(programs, Mapping) or not programs:
            raise InputError("vocabulary: expected at least one program, as name = [its states]")
        limits.require_within("programs", len(programs), limits.VOCABULARY)
        sets = {str(name): state_names(f"vocabulary.{name}", given) for name, given in programs.items()}
        if len(sets) < len(programs):
            raise InputError(f"vocabulary: two programs have the same name: {listing(programs)}")
        rest = sorted(set().union(*sets.values()), key=lambda name: (len(name) * name.isdigit(), name))
        names = list(dict.fromkeys(state_names("states", states) + rest)) or ["0"]
        limits.require_within("states", len(names), limits.TASK_STATES)
        limits.require_within("programs x states", len(names) * len(sets), limits.ARRAY_ENTRIES)
        place = {name: number for number, name in enumerate(names)}
        truths = (union(1 << place[state] for state in held) for held in sets.values())
        return cls(tuple(sets), tuple(names), tuple(truths))

    def to_dict(self) -> dict[str, list[str]]:
        return {name: self.states_of(truth) for name, truth in zip(self.programs, self.truths, strict=True)}

    def true_in(self, statement: Iterable[str]) -> list[str]:
        """The states in which all of these programs are true. With none, they are no statement."""
        return self.states_of(self.truth(self.mask(statement)))

    def weakness(self, statement: Iterable[str] = ()) -> int:
        """The number of a statement's completions. That of the empty statement is the size of the language."""
        return self.count([self.statement(statement)])

    def extension(self, statement: Iterable[str] = ()) -> list[Statement]:
        """A statement's completions, listed. Those of the empty statement are the language."""
        return self.listed([self.statement(statement)])

    def induced(self, policy: Iterable[str]) -> "Vocabulary":
        """The next layer's vocabulary: what each of the policy's completions is true in (definition 8)."""
        return self.above(self.statement(policy))

    # The rest works on bit masks.

    @cached_property
    def descriptions(self) -> tuple[int, ...]:
        """For each state, all the programs that are true in it."""
        return from_rows(to_rows(self.truths, len(self.states)).T)

    @cached_property
    def everything(self) -> int:
        return (1 << len(self.programs)) - 1

    @cached_property
    def everywhere(self) -> int:
        return (1 << len(self.states)) - 1

    def truth(self, mask: int) -> int:
        return intersection([self.truths[program] for program in members(mask)], self.everywhere)

    def shared(self, states: int) -> int:
        """The programs that are true in all of these states."""
        return intersection([self.descriptions[state] for state in members(states)], self.everything)

    def names(self, mask: int) -> Statement:
        return tuple(self.programs[program] for program in members(mask))

    def text(self, mask: int) -> str:
        return "{" + listing(self.names(mask) or [""]) + "}"

    def states_of(self, truth: int) -> list[str]:
        return [self.states[state] for state in members(truth)]

    def mask(self, names: Any) -> int:
        """A lone name stands for the statement of that one program."""
        names = [names] if isinstance(names, str) else names
        if not isinstance(names, Iterable) or isinstance(names, Mapping):
            raise InputError(f"expected a list of programs, got {names!r:.60}")
        return _mask("program", names, self._places[0])

    def state_mask(self, place: str, states: Any) -> int:
        names = state_names(place, states)
        with located(place):
            return _mask("state", names, self._places[1])

    def statement(self, names: Any) -> int:
        mask = self.mask(names)
        if not self.truth(mask):
            raise InputError(
                f"{self.text(mask)} is no statement: there is no state in which all of it is true"
            )
        return mask

    def count(self, stems: Iterable[int], counter: Counter | None = None) -> int:
        """The size of the extension of a set of statements."""
        stems = frozenset(stems)
        if stems not in self._counts:
            tops = {self.descriptions[state] for state in members(union(map(self.truth, stems)))}
            self._counts[stems] = (counter or Counter()).count(tops, stems)
        return self._counts[stems]

    def completions(self, stem: int) -> Iterator[int]:
        waiting = [(stem, self.truth(stem), self.everything & ~stem)]
        while waiting:
            statement, truth, rest = waiting.pop()
            if truth:
                yield statement
                for program in members(rest):
                    rest ^= 1 << program
                    waiting.append((statement | 1 << program, truth & self.truths[program], rest))

    def listed(self, stems: list[int]) -> list[Statement]:
        limits.require_within("statements to list", self.count(stems), limits.LISTED_STATEMENTS)
        return [self.names(mask) for mask in sorted({m for stem in stems for m in self.completions(stem)})]

    def above(self, policy: int) -> "Vocabulary":
        """Each new program is named for a completion that gives it. Only the policy's states remain."""
        kept = self.truth(policy)
        found = {kept: policy}
        for program, truth in enumerate(self.truths):
            for old, statement in list(found.items()):
                if old & truth:
                    found.setdefault(old & truth, statement | 1 << program)
            limits.require_within("programs in the next vocabulary", len(found), limits.VOCABULARY)
        names: dict[str, None] = {}
        for statement in found.values():
            name = "&".join(dict.fromkeys("&".join(self.names(statement)).split("&"))) or "true"
            while name in names:  # only where users' own names hold an &
                name += "'"
            names[name] = None
        truths = from_rows(to_rows(list(found), len(self.states))[:, list(members(kept))])
        return Vocabulary(tuple(names), tuple(self.states_of(kept)), truths)

    @cached_property
    def _counts(self) -> dict[frozenset[int], int]:
        return {}

    @cached_property
    def _places(self) -> list[dict[str, int]]:
        return [{name: i for i, name in enumerate(names)} for names in (self.programs, self.states)]


def state_names(place: str, given: Any) -> list[str]:
    """States are names or whole numbers, and 3 is the same state as "3"."""
    if not isinstance(given, Iterable) or isinstance(given, str | Mapping):
        raise InputError(f"{place}: expected a list of states, got {given!r:.60}")
    states = list(given)
    for state in states:
        if isinstance(state, bool) or not isinstance(state, str | Integral):
            raise InputError(f"{place}: expected a state's name or whole number, got {state!r:.60}")
    return list(map(str, states))


def _mask(kind: str, names: Iterable[Any], places: Mapping[str, int]) -> int:
    mask = 0
    for name in map(str, names):
        if name not in places:
            raise unknown(kind, name, places)
        mask |= 1 << places[name]
    return mask
