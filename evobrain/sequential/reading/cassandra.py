"""Cassandra's .POMDP format."""

import math
import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.errors import InputError, located, unknown
from evobrain.files.places import Places
from evobrain.foundations.probability import normalised
from evobrain.sequential.model import Environment, observed, require_few_outcomes, runs

HEADINGS = ("discount", "values", "states", "actions", "observations", "start")
STARTS = ("start include", "start exclude")
AXES = {
    "t": ("actions", "states", "states"),
    "o": ("actions", "states", "observations"),
    "r": ("actions", "states", "states", "observations"),
}
NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)

Word = tuple[str, int]  # with its line


def read_pomdp(text: str, name: str, **details: Any) -> Environment:
    """Later entries replace earlier ones. A file with no observations is an MDP."""
    file = _File()
    for keyword, line, fields in _statements(text):
        try:  # not `located`, which would cost as much as a short line's work
            file.take(keyword, line, fields)
        except InputError as error:
            raise InputError(f"line {line}: {error}") from None
    return file.environment(name, details)


def _statements(text: str) -> Iterator[tuple[str, int, list[list[Word]]]]:
    """Each keyword with its line, and the words between the colons that follow."""
    words: list[str] = []
    lines: list[int] = []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        own = line.partition("#")[0].replace(":", " : ").replace("*", " * ").split()
        words += own
        lines += [number] * len(own)
    if "-" in words or "+" in words:
        words, lines = _with_signs_joined(words, lines)

    def field(stop: int) -> list[Word]:
        return list(zip(words[begin:stop], lines[begin:stop], strict=True))

    keyword, line_number, begin = "", 0, 0
    fields: list[list[Word]] = []
    for colon in (at for at, word in enumerate(words) if word == ":"):
        if keyword and colon - begin < 2:  # straight after a colon, a word such as R is a name
            fields.append(field(colon))
            if len(fields) > len(AXES["r"]):
                raise InputError(f"line {lines[colon]}: there is a colon too many")
        else:
            first = colon - 1 - (" ".join(words[max(colon - 2, 0) : colon]).lower() in STARTS)
            if keyword:
                yield keyword, line_number, [*fields, field(first)]
            elif first:
                break
            keyword, line_number, fields = " ".join(words[first:colon]).lower(), lines[first], []
            if keyword not in (*HEADINGS, *STARTS, *AXES):
                raise InputError(
                    f"line {line_number}: {unknown('keyword', words[first], [*HEADINGS, 'T', 'O', 'R'])}"
                )
        begin = colon + 1
    if keyword:
        yield keyword, line_number, [*fields, field(len(words))]
    elif words:
        raise InputError(f"line {lines[0]}: expected a keyword such as 'discount:', got {words[0]!r:.40}")


def _with_signs_joined(words: list[str], lines: list[int]) -> tuple[list[str], list[int]]:
    """In the grammar a sign is a word of its own, so a space may follow it."""
    joined: list[Word] = []
    for word, line in zip(words, lines, strict=True):
        if joined and joined[-1][0] in ("-", "+") and NUMBER.fullmatch(joined[-1][0] + word):
            word = joined.pop()[0] + word
        joined.append((word, line))
    return [word for word, _ in joined], [line for _, line in joined]


class _Entry(NamedTuple):
    """A T, O or R statement. Wildcards multiply, so none is applied until the work of all is known."""

    line: int | list[int]  # or that of each row of a matrix
    place: tuple[Any, ...]  # an index or a slice for each of the first axes
    values: NDArray | str  # or identity, or reset


class _File:
    def __init__(self) -> None:
        self.names: dict[str, Places] = {}
        self.by_position: set[str] = set()
        self.given: dict[str, Any] = {}
        self._index = cache(self._look_up)
        self.entries: dict[str, list[_Entry]] = {keyword: [] for keyword in AXES}

    def take(self, keyword: str, line: int, fields: list[list[Word]]) -> None:
        if keyword in AXES:
            self._entry(keyword, line, fields)
            return
        heading, words = keyword.split()[0], [word for word, _ in fields[0]]
        if heading in self.given or heading in self.names:
            raise InputError(f"{heading} is given twice")
        if len(fields) > 1 or not words:
            raise InputError(f"expected a value after '{keyword}:', and no further colon")
        if heading == "discount":
            self.given[heading] = float(_numbers(fields[0], (), line))
            if not 0 <= self.given[heading] <= 1:
                raise InputError(f"expected a discount from 0 to 1, got {words[0]}")
        elif heading == "values":
            self.given[heading] = " ".join(words).lower().removesuffix("s")
            if self.given[heading] not in ("reward", "cost"):
                raise unknown("values", " ".join(words), ("reward", "cost"))
        elif heading == "start":
            self.given[heading] = self._start(keyword, fields[0], line)
        else:
            self._declare(heading, words)

    def environment(self, name: str, details: dict[str, Any]) -> Environment:
        for heading in ("discount", "states", "actions"):
            if heading not in self.given | self.names:
                raise InputError(f"expected a line that begins '{heading}:'")
        (states, actions), hidden = map(self._named, ("states", "actions")), "observations" in self.names
        start = self.given.get("start", np.full(len(states), 1 / len(states)))
        transitions = self._chances("t", start)
        observations = self._chances("o", start) if hidden else np.ones((len(actions), len(states), 1))
        require_few_outcomes(np.count_nonzero(transitions, axis=1), observations)
        state, action, following = np.nonzero(transitions.swapaxes(0, 1))
        move, shown, likelihood = observed(action, following, observations)
        chance = transitions[action, state, following][move] * likelihood
        row, following = (state * len(actions) + action)[move], following[move]
        del transitions, state, action, move, likelihood  # each can take 400 MB
        reward = self._rewards(row, following, shown)
        return Environment.of(
            name,
            states.names,
            actions.names,
            self.names["observations"].names if hidden else None,
            start,
            (
                row,
                chance,
                following,
                shown if hidden else following,
                0 - reward if self.given.get("values") == "cost" else reward,
            ),
            **{"discount": self.given["discount"], **details},
        )

    def _rewards(self, row: NDArray, following: NDArray, shown: NDArray) -> NDArray:
        """Outcomes are in order of their rows, so an entry need look only at those of its own."""
        actions, states = len(self.names["actions"]), len(self.names["states"])
        offsets = np.searchsorted(row, np.arange(states * actions + 1))
        begins, sizes = (each.reshape(states, actions).T for each in (offsets[:-1], np.diff(offsets)))
        _require_few_writes(int(sizes[entry.place[:2]].sum()) for entry in self.entries["r"])
        reward, columns = np.zeros(len(row)), (row // actions, following, shown)
        for entry in self.entries["r"]:
            own = runs(np.ravel(begins[entry.place[:2]]), np.ravel(sizes[entry.place[:2]]))
            for index, column in zip(entry.place[2:], columns[1:], strict=False):
                own = own if isinstance(index, slice) else own[column[own] == index]
            values = np.asarray(entry.values)
            reward[own] = values[
                tuple(column[own] for column in columns[len(entry.place) - 1 :][: values.ndim])
            ]
        return reward

    def _declare(self, heading: str, words: list[str]) -> None:
        if any(self.entries.values()):
            raise InputError(f"{heading} must come before T, O and R")
        if len(words) == 1 and NUMBER.fullmatch(words[0]):
            if not words[0].isdecimal() or len(words[0]) > 5 or not int(words[0]):
                raise InputError(f"expected from 1 to 99,999 {heading}")
            words = list(map(str, range(int(words[0]))))
        if "*" in words:
            raise InputError(f"{heading}: * stands for all, so it cannot be a name")
        if heading == "actions":
            limits.require_within(heading, len(words), limits.ACTIONS)
        self.names[heading] = Places(heading[:-1], words)
        # Among states named 1 2 3, a 0 is a slip, and not another way to say 1.
        if all(word == str(place) or not word.isdecimal() for place, word in enumerate(words)):
            self.by_position.add(heading)

    def _named(self, kind: str) -> Places:
        if kind not in self.names:
            raise InputError(f"expected '{kind}:' before this")
        return self.names[kind]

    def _look_up(self, kind: str, word: str) -> Any:
        names = self._named(kind)
        if word == "*":
            return slice(None)
        if kind in self.by_position and word.isdecimal() and len(word) < 9 and int(word) < len(names):
            return int(word)
        return names.of(word)

    def _start(self, keyword: str, words: list[Word], line: int) -> NDArray:
        start, first = np.zeros(len(self._named("states"))), words[0][0]
        if (
            keyword == "start"
            and NUMBER.fullmatch(first)
            and (len(words) > 1 or len(start) == float(first) == 1)
        ):
            return normalised(_numbers(words, start.shape, line))
        for word in dict.fromkeys(word for word, _ in words):
            named = word in self.names["states"].names and (word, keyword, len(words)) != (
                "uniform",
                "start",
                1,
            )
            start[slice(None) if word.lower() == "uniform" and not named else self._index("states", word)] = 1
        start = 1 - start if keyword == "start exclude" else start
        if not start.any():
            raise InputError("no state is left to start in")
        return start / start.sum()

    def _entry(self, keyword: str, line: int, fields: list[list[Word]]) -> None:
        axes = AXES[keyword]
        if (
            len(fields) == len(axes) + 1 and len(fields[-2]) == len(fields[-1]) == 1
        ):  # some tools put a colon before the number
            fields = [*fields[:-2], fields[-2] + fields[-1]]
        if keyword == "r" and "observations" not in self.names:
            axes = axes[:3]
            if len(fields) == 4 and len(fields[2]) == 1 and fields[3] and fields[3][0][0] == "*":
                fields = [*fields[:2], fields[2] + fields[3][1:]]
            elif len(fields) == 4 and len(fields[2]) == len(fields[3]) == 1:
                fields = [*fields[:2], fields[2] + fields[3]]
        if len(fields) > len(axes) or not fields[-1] or any(len(field) != 1 for field in fields[:-1]):
            raise InputError(
                f"expected {keyword.upper()}: {' : '.join(axis[:-1] for axis in axes)}, then numbers"
            )
        place = tuple(map(self._index, axes, [field[0][0] for field in fields]))
        rest, words = tuple(len(self._named(axis)) for axis in axes[len(place) :]), fields[-1][1:]
        alone = words[0][0].lower() if len(words) == 1 and keyword != "r" else ""
        if len(rest) > 2:
            raise InputError("expected a state after the action")
        square = (len(self.names["states"]),) * 2
        if alone == "uniform" and rest:
            entry = _Entry(line, place, np.array(1 / rest[-1]))
        elif (alone == "identity" and rest == square) or (
            alone == "reset" and keyword == "t" and len(rest) == 1
        ):
            entry = _Entry(line, place, alone)
        else:
            values = _numbers(words, rest, line)
            entry = _Entry(
                [number for _, number in words[:: rest[1]]] if len(rest) == 2 else line, place, values
            )
        self.entries[keyword].append(entry)

    def _chances(self, keyword: str, start: NDArray) -> NDArray:
        if not (entries := self.entries[keyword]):
            raise InputError(f"expected entries that begin '{keyword.upper()}:'")
        shape = tuple(len(self.names[axis]) for axis in AXES[keyword])
        limits.require_within(f"entries of {keyword.upper()}", math.prod(shape), limits.OUTCOMES)
        table, lines = np.zeros(shape), np.zeros(shape[:2], int)  # where each row was last written
        _require_few_writes(table[entry.place].size for entry in entries)
        for entry in entries:
            values = entry.values
            if isinstance(values, str):
                values = start if values == "reset" else np.eye(shape[1], dtype=bool)
            table[entry.place], lines[entry.place[:2]] = values, entry.line
        checked: dict[bytes, NDArray] = {}
        for action, state in np.argwhere((np.abs(table.sum(axis=2) - 1) > 1e-9) | (table < 0).any(axis=2)):
            if (written := table[action, state].tobytes()) not in checked:
                row = f"{keyword.upper()}: {self.names['actions'].names[action]} : {self.names['states'].names[state]}"
                if not lines[action, state]:
                    raise InputError(f"no line gives {row}")
                with located(f"line {lines[action, state]}: {row}"):
                    checked = {written: normalised(table[action, state])}  # a wildcard repeats one row
            table[action, state] = checked[written]
        return table


def _require_few_writes(sizes: Iterable[int]) -> None:
    for total in accumulate(sizes):
        limits.require_within(
            "entries that its lines write", total, limits.WILDCARD_WRITES, "use fewer wildcards"
        )


def _numbers(words: list[Word], shape: tuple[int, ...], line: int) -> NDArray:
    for word, number in words[: math.prod(shape) + 1]:
        if not NUMBER.fullmatch(word) or abs(float(word)) > limits.MAGNITUDE:
            raise InputError(f"expected a number, got {word!r:.40}" + f" on line {number}" * (number != line))
    if len(words) != math.prod(shape):
        raise InputError(f"expected {math.prod(shape)} number{'s' * bool(shape)}, got {len(words)}")
    return np.array([float(word) for word, _ in words]).reshape(shape)
