"""Cassandra's .POMDP format."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.data import same_name
from evobrain.encounters.probability import normalised
from evobrain.errors import InputError, located, unknown
from evobrain.lifetimes.model import Environment

HEADINGS = ("discount", "values", "states", "actions", "observations", "start")
AXES = {
    "t": ("actions", "states", "states"),
    "o": ("actions", "states", "observations"),
    "r": ("actions", "states", "states", "observations"),
}
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)

Word = tuple[str, int]  # with its line


def read_pomdp(text: str, name: str, **details: Any) -> Environment:
    """Later entries replace earlier ones. A file with no observations is an MDP."""
    file = _File()
    for keyword, line, fields in _statements(text):
        with located(f"line {line}"):
            file.take(keyword, line, fields)
    return file.environment(name, details)


def _statements(text: str) -> list[tuple[str, int, list[list[Word]]]]:
    """Each keyword with its line, and the words between the colons that follow."""
    words = [
        (word, number)
        for number, line in enumerate(re.split(r"\r\n?|\n", text), 1)
        for word in re.findall(r":|[^\s:]+", line.partition("#")[0])
    ]
    lowered = [word.lower() for word, _ in words] + ["", ""]
    statements: list[tuple[str, int, list[list[Word]]]] = []
    at = 0
    while at < len(words):
        (word, line), keyword = words[at], lowered[at]
        if keyword == "start" and lowered[at + 1] in ("include", "exclude") and lowered[at + 2] == ":":
            statements.append((f"start {lowered[at + 1]}", line, [[]]))
            at += 2
        # Straight after a colon, a word such as R is a name.
        elif lowered[at + 1] == ":" and lowered[at - 1] != ":":
            if keyword not in (*HEADINGS, *AXES):
                raise InputError(f"line {line}: {unknown('keyword', word, [*HEADINGS, 'T', 'O', 'R'])}")
            statements.append((keyword, line, [[]]))
            at += 1
        elif not statements:
            raise InputError(f"line {line}: expected a keyword such as 'discount:', got {word!r:.40}")
        elif word == ":":
            statements[-1][2].append([])
        else:
            statements[-1][2][-1].append((word, line))
        at += 1
    return statements


class _File:
    def __init__(self) -> None:
        self.names: dict[str, dict[str, int]] = {}
        self.given: dict[str, Any] = {}
        self.tables: dict[str, NDArray] = {}
        self.lines: dict[str, NDArray] = {}  # where each row of T and O was last written
        self.rewards: list[tuple[tuple[Any, ...], NDArray]] = []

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
            self.given[heading] = " ".join(words).lower()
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
        transitions = self._chances("t")
        observations = self._chances("o") if hidden else np.ones((len(actions), len(states), 1))
        action, state, following = np.nonzero(transitions)
        limits.require_within("outcomes", len(action) * observations.shape[2], limits.OUTCOMES)
        move, shown = np.nonzero(observations[action, following])
        action, state, following = action[move], state[move], following[move]
        chance = transitions[action, state, following] * observations[action, following, shown]

        # Outcomes are in order of action and state, so a reward entry need look only at its own.
        reward, rows = np.zeros(len(chance)), np.arange(len(actions) * len(states)).reshape(len(actions), -1)
        offsets = np.searchsorted(rows[action, state], np.arange(rows.size + 1))
        for place, values in self.rewards:
            named = np.ravel(rows[place[:2]])
            own = np.arange(offsets[named[0]], offsets[named[-1] + 1])
            columns = action, state, following, shown
            for index, column in zip(place, columns, strict=False):
                own = own if isinstance(index, slice) else own[column[own] == index]
            reward[own] = values[tuple(column[own] for column in columns[len(place) :][: values.ndim])]
        if self.given.get("values") == "cost":
            reward = 0 - reward
        return Environment.of(
            name,
            list(states),
            list(actions),
            list(self.names["observations"]) if hidden else None,
            self.given.get("start", np.full(len(states), 1 / len(states))),
            (state * len(actions) + action, chance, following, shown if hidden else following, reward),
            **{"discount": self.given["discount"], **details},
        )

    def _declare(self, heading: str, words: list[str]) -> None:
        if self.tables or self.rewards:
            raise InputError(f"{heading} must come before T, O and R")
        if len(words) == 1 and words[0].isdecimal():
            if len(words[0]) > 5 or not int(words[0]):
                raise InputError(f"expected from 1 to 99,999 {heading}")
            words = list(map(str, range(int(words[0]))))
        self.names[heading] = {word: index for index, word in enumerate(words)}
        if len(self.names[heading]) < len(words):
            raise InputError(f"{heading}: a name is given twice")

    def _named(self, kind: str) -> dict[str, int]:
        if kind not in self.names:
            raise InputError(f"expected '{kind}:' before this")
        return self.names[kind]

    def _index(self, kind: str, word: str) -> Any:
        names = self._named(kind)
        if word == "*":
            return slice(None)
        if word not in names and word.isdecimal() and len(word) < 9 and int(word) < len(names):
            return int(word)
        if (name := same_name(word, names)) is None:
            raise unknown(kind[:-1], word, names)
        return names[name]

    def _start(self, keyword: str, words: list[Word], line: int) -> NDArray:
        start, first = np.zeros(len(self._named("states"))), words[0][0]
        if (
            keyword == "start"
            and NUMBER.fullmatch(first)
            and (len(words) > 1 or len(start) == float(first) == 1)
        ):
            return normalised(_numbers(words, start.shape, line))
        for word, _ in words:
            start[slice(None) if word.lower() == "uniform" else self._index("states", word)] = 1
        start = 1 - start if keyword == "start exclude" else start
        if not start.any():
            raise InputError("no state is left to start in")
        return start / start.sum()

    def _entry(self, keyword: str, line: int, fields: list[list[Word]]) -> None:
        axes = AXES[keyword]
        if keyword == "r" and "observations" not in self.names:
            axes = axes[:3]
            if len(fields) == 4 and fields[3] and fields[3][0][0] == "*":
                fields = [*fields[:2], fields[2] + fields[3][1:]]
        if len(fields) > len(axes) or not fields[-1] or any(len(field) != 1 for field in fields[:-1]):
            raise InputError(
                f"expected {keyword.upper()}: {' : '.join(axis[:-1] for axis in axes)}, then numbers"
            )
        place = tuple(self._index(axis, field[0][0]) for axis, field in zip(axes, fields, strict=False))
        shape, words = tuple(len(self._named(axis)) for axis in axes), fields[-1][1:]
        if keyword == "r":
            if len(shape) - len(place) > 2:
                raise InputError("expected a state after the action")
            self.rewards.append((place, _numbers(words, shape[len(place) :], line)))
            return
        if keyword not in self.tables:
            limits.require_within(f"entries of {keyword.upper()}", int(np.prod(shape)), limits.OUTCOMES)
            self.tables[keyword], self.lines[keyword] = np.zeros(shape), np.zeros(shape[:2], int)
        rest, alone = shape[len(place) :], words[0][0].lower() if len(words) == 1 else ""
        self.lines[keyword][place[:2]] = line
        if alone == "uniform" and rest:
            values = np.array(1 / rest[-1])
        elif alone == "identity" and len(rest) == 2 and rest[0] == rest[1]:
            values = np.eye(rest[0])
        elif alone == "reset" and keyword == "t" and len(rest) == 1:
            values = self.given.get("start", 1 / rest[0])
        else:
            values = _numbers(words, rest, line)
            if len(rest) == 2:
                self.lines[keyword][place] = [number for _, number in words[:: rest[1]]]
        self.tables[keyword][place] = values

    def _chances(self, keyword: str) -> NDArray:
        if keyword not in self.tables:
            raise InputError(f"expected entries that begin '{keyword.upper()}:'")
        table = self.tables[keyword]
        for action, state in np.argwhere((np.abs(table.sum(axis=2) - 1) > 1e-9) | (table < 0).any(axis=2)):
            row = f"{keyword.upper()}: {list(self.names['actions'])[action]} : {list(self.names['states'])[state]}"
            if not (line := self.lines[keyword][action, state]):
                raise InputError(f"no line gives {row}")
            with located(f"line {line}: {row}"):
                table[action, state] = normalised(table[action, state])
        return table


def _numbers(words: list[Word], shape: tuple[int, ...], line: int) -> NDArray:
    for word, number in words:
        if not NUMBER.fullmatch(word) or abs(float(word)) > limits.MAGNITUDE:
            raise InputError(f"expected a number, got {word!r:.40}" + f" on line {number}" * (number != line))
    if len(words) != np.prod(shape):
        raise InputError(f"expected {int(np.prod(shape))} number{'s' * bool(shape)}, got {len(words)}")
    return np.array([float(word) for word, _ in words]).reshape(shape)
