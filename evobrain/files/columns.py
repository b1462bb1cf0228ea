"""From a table's columns to sense data: which are numbers, which are labels, and what is missing.

Each column is read by itself. What it leaves open is asked, and never taken from another.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evobrain import limits
from evobrain.errors import InputError, listing, unknown
from evobrain.foundations.channels import NOT_A_NUMBER, Channel, number_text, plain_text, same_name


def _number_pattern(point: str, group: str) -> re.Pattern[str]:
    whole = rf"(\d+|[1-9]\d{{0,2}}([{group} '\u00a0\u202f]\d{{3}})+)"
    return re.compile(rf"[-+\u2212]?({whole}([{point}]\d*)?|[{point}]\d+)([eE][-+]?\d+)?")


NUMBER = {".": _number_pattern(".", ","), ",": _number_pattern(",", ".")}  # by decimal mark
SAME_NUMBER = re.compile(r"^\+|^-(?=[0.]*$)|\.0*$")  # spellings that do not make another code


@dataclass(frozen=True, eq=False)
class Column:
    cells: pd.Series  # indexed by line
    missing: tuple[str, ...]  # the user's own words for no reading

    @property
    def name(self) -> str:
        return str(self.cells.name)

    @cached_property
    def is_parsed(self) -> bool:
        """Whether its cells are already numbers, all of which a float can tell apart."""
        kind = self.cells.dtype.kind
        return kind == "f" or (kind in "iu" and not (self.cells.abs() > 2**53).any())

    @cached_property
    def coded(self) -> tuple[NDArray, list[str]]:
        """Each cell's place among the distinct texts. A missing cell has the text ''."""
        codes, distinct = pd.factorize(self.cells)
        absent = {word.casefold() for word in self.missing}
        texts = (
            number_text(cell) if isinstance(cell, float) else plain_text(str(cell))
            for cell in distinct.tolist()
        )
        return codes, [*("" if text.casefold() in absent else text for text in texts), ""]

    @cached_property
    def written(self) -> list[str]:
        return [text for text in self.coded[1] if text.casefold() not in NOT_A_NUMBER]

    @cached_property
    def marks(self) -> str:
        """The decimal marks with which every cell is a number."""
        return "".join(
            mark
            for mark, pattern in NUMBER.items()
            if self.is_parsed or (self.written and all(map(pattern.fullmatch, self.written)))
        )

    def first_line(self, among: Collection[str]) -> tuple[object, str]:
        codes, texts = self.coded
        row = int(np.array([text in among for text in texts])[codes].argmax())
        return self.cells.index[row], texts[codes[row]]

    def labels(self, ignore_case: bool | None) -> tuple[Channel, NDArray]:
        texts = _one_spelling(self.name, self.coded[1], ignore_case)
        levels = sorted(set(texts) - {""})
        place = {level: float(i) for i, level in enumerate(levels)}
        values = np.array([place.get(text, np.nan) for text in texts])[self.coded[0]]
        return Channel(self.name, tuple(levels), self.missing), values

    def numbers(
        self, decimal: str | None, commas_elsewhere: bool, declared: bool
    ) -> tuple[Channel, NDArray] | None:
        """None if it holds labels. `declared` says that the user calls them numbers."""
        if self.is_parsed:
            values = self.cells.to_numpy(float, na_value=np.nan)
        elif self.marks or (not self.written and (declared or len(self.coded[1]) == 1)):
            values = self._parse(self._mark(decimal, commas_elsewhere), declared)
        else:
            self._require_labels(declared)
            return None
        if (vast := np.abs(values) > limits.MAGNITUDE).any():
            raise InputError(
                f"line {self.cells.index[vast.argmax()]}, column {self.name!r}: expected a finite number of size up to {limits.MAGNITUDE:g}"
            )
        channel = Channel(self.name, None, self.missing)
        return channel, channel.without_missing(values)

    def _mark(self, decimal: str | None, commas_elsewhere: bool) -> str:
        if len(self.marks) == 1:
            return self.marks
        doubtful = next(
            (text for text in self.written if "," in text or (commas_elsewhere and "." in text)), None
        )
        if doubtful and not decimal:
            raise InputError(
                f'column {self.name!r}: {doubtful!r} may have a decimal {"comma" if "," in doubtful else "point"} or a thousands separator; set decimal = "," or "."'
            )
        return decimal or "."

    def _parse(self, mark: str, declared: bool) -> NDArray:
        plain = str.maketrans({**dict.fromkeys("., '\u00a0\u202f"), mark: ".", "\u2212": "-"})
        numbers = {text: float(text.translate(plain)) for text in self.written}
        if not declared and len(set(numbers.values())) < len(numbers):
            first: dict[float, str] = {}
            for text, number in numbers.items():
                one, other = (
                    SAME_NUMBER.sub("", each.translate(plain)).replace("-.", "-0.")
                    for each in (first.setdefault(number, text), text)
                )
                if re.sub(r"^\.", "0.", one) != re.sub(r"^\.", "0.", other) and np.isfinite(number):
                    raise InputError(
                        f"column {self.name!r} has both {first[number]!r} and {text!r}; list it under `categorical` if they are two codes, or under `numeric` if they are one number"
                    )
        return np.array([numbers.get(text, np.nan) for text in self.coded[1]])[self.coded[0]]

    def _require_labels(self, declared: bool) -> None:
        """A slip among numbers must not turn them all into labels."""
        fitting = [set(filter(pattern.fullmatch, self.written)) for pattern in NUMBER.values()]
        if infinite := {text for text in self.written if text.lower().lstrip("+-") in ("inf", "infinity")}:
            fitting[0] |= infinite
        numerals = len(fitting[0] | fitting[1])
        if self.written and (declared or numerals > 2 * (len(self.written) - numerals)):
            line, text = self.first_line(infinite or set(self.written) - max(fitting, key=len))
            raise InputError(
                f"line {line}, column {self.name!r}: expected a {'finite ' * bool(infinite)}number like the others, got {text!r}; if that means no reading, list it under `missing`, and if the column holds labels, list the column under `categorical`"
            )


def _one_spelling(name: str, texts: list[str], ignore_case: bool | None) -> list[str]:
    if ignore_case is False:
        return texts
    spelling: dict[str, str] = {}
    for text in sorted(set(texts), reverse=True):  # lower case first
        if spelling.setdefault(text.casefold(), text) != text and not ignore_case:
            raise InputError(
                f"column {name!r} has both {spelling[text.casefold()]!r} and {text!r}; set ignore_case = true if they are one level, or false if they are two"
            )
    return [spelling[text.casefold()] for text in texts]


def named(kind: str, wanted: str | Sequence[str], names: Sequence[str]) -> list[str]:
    found = []
    for name in map(str, [wanted] if isinstance(wanted, str | int) else wanted):
        if (match := same_name(name.strip(), names)) is None:
            raise unknown(kind, name, names)
        found.append(match)
    if len(set(found)) < len(found):
        raise InputError(f"expected each {kind} once, got: {listing(found)}")
    return found
