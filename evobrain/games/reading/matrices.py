"""A payoff matrix as delimited text, with or without the actions' names above and beside it."""

import csv
import io
import re
from collections import Counter
from itertools import islice
from typing import Any

from evobrain import limits
from evobrain.errors import InputError, listing
from evobrain.files.headers import SEPARATORS
from evobrain.files.schema import ROLES
from evobrain.foundations.channels import same_name

NUMERAL = re.compile(r"[-+\u2212]?[.,]*+\d[\d.,]*+([eE][-+]?\d+)?(\s*/\s*\d+)?")
GROUPED = re.compile(r"[-+\u2212]?[1-9]\d{0,2}([.,])\d{3}")  # 1,500 is two numbers, by country

Row = tuple[int, list[str]]  # its line, and its cells


def read_matrix(text: str) -> dict[str, Any]:
    """The game, laid out like a model file."""
    rows = _rows(text)
    numeric = [place for place, (_, cells) in enumerate(rows) if _is_payoffs(cells)]
    if not numeric:
        raise InputError("expected rows of payoffs")
    header = rows[numeric[0] - 1][1] if numeric[0] else []
    header, beside, body = _names_apart(header, rows[numeric[0] : numeric[-1] + 1])
    size = len(body)
    for line, cells in body:
        if len(cells) != size:
            raise InputError(
                f"line {line}: expected {size} payoffs in each of {size} rows, got {len(cells)}. {ROLES}"
            )
        for cell in cells:
            if not NUMERAL.fullmatch(cell):
                raise InputError(f"line {line}: expected a number, got {cell!r:.60}")

    above = header[-size:] if len(header) in (size, size + 1) and all(header[-size:]) else []
    actions = beside or above or [str(i + 1) for i in range(size)]
    order = _column_order(actions, above or actions)
    payoff = _with_decimal_points([cells for _, cells in body])
    return {"contest": {"actions": actions, "payoff": [[row[j] for j in order] for row in payoff]}}


def _names_apart(header: list[str], body: list[Row]) -> tuple[list[str], list[str], list[Row]]:
    """The header, the names of the rows if they have any, and the payoffs."""
    first, beside = body[0][1], [cells[0] for _, cells in body]
    rest = [(line, cells[1:]) for line, cells in body]
    if not NUMERAL.fullmatch(first[0]) and sorted(first[1:]) == sorted(beside[1:]):  # numbers as names
        return first, beside[1:], rest[1:]
    if not any(map(NUMERAL.fullmatch, beside)):
        return header, beside, rest
    counts = [[str(start + i) for i in range(len(body))] for start in (0, 1)]
    numbered = beside in counts and header[:1] == [""]  # as R and pandas save a matrix
    return header, [], rest if numbered else body


def _is_payoffs(cells: list[str]) -> bool:
    """Titles and notes may hold a number, but not mostly numbers."""
    numbers = sum(bool(NUMERAL.fullmatch(cell)) for cell in cells)
    return numbers >= 2 and 2 * numbers >= len(cells)


def _rows(text: str) -> list[Row]:
    """The rows that hold anything, without empty columns at either side.

    A matrix may have fewer rows than its title, so its separator is the first that gives rows of payoffs.
    """
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
        try:
            filled = (
                cells for cells in reader if "".join(cells).strip() and not cells[0].strip().startswith("# ")
            )
            rows = [
                (reader.line_num, [cell.strip() for cell in cells])
                for cells in islice(filled, limits.MATRIX_LINES + 1)
            ]
        except csv.Error as error:
            raise InputError(f"expected delimited text: {error}") from None
        if len(rows) > limits.MATRIX_LINES:
            raise InputError(f"it has more rows than the limit of {limits.MATRIX_LINES:,}")
        for _, cells in rows:
            while not cells[-1]:
                cells.pop()
        limits.require_within("cells", sum(len(cells) for _, cells in rows), 2 * limits.CONTEST_PAYOFFS)
        margins = Counter(next(i for i, cell in enumerate(c) if cell) for _, c in rows if _is_payoffs(c))
        if margins.total() >= 2:
            return [(line, cells[min(margins) :] or [""]) for line, cells in rows]
    return []


def _column_order(actions: list[str], above: list[str]) -> list[int]:
    names = [same_name(action, above) for action in actions]
    if None in names:
        raise InputError(
            f"expected the same actions in the rows ({listing(actions)}) and the columns ({listing(above)}). {ROLES}"
        )
    return [above.index(str(name)) for name in names]


def _with_decimal_points(rows: list[list[str]]) -> list[list[str]]:
    cells = [cell for row in rows for cell in row]
    commas = [cell for cell in cells if "," in cell]
    if not commas:
        return rows
    if any("." in cell for cell in cells) or all(map(GROUPED.fullmatch, commas)):
        raise InputError(
            f"{commas[0]!r} may have a decimal comma or a thousands separator; write decimal points, and no separators"
        )
    mirrored = [",".join(cell.split(",")[::-1]) for column in zip(*rows, strict=True) for cell in column]
    if len(commas) == len(cells) and mirrored == cells:
        raise InputError(f"{cells[1]!r} looks like both players' payoffs; give the row player's alone")
    return [[cell.replace(",", ".") for cell in row] for row in rows]
