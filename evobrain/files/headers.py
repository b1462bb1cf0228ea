"""Where a table begins in delimited text, what separates its cells, and what its columns are called."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, pairwise, zip_longest

from evobrain import limits
from evobrain.errors import InputError, listing
from evobrain.files.columns import NUMBER
from evobrain.foundations.channels import NOT_A_NUMBER, plain_text, same_name

SEPARATORS = ("\t", ";", "|", ",", " ")  # a comma comes late, since it may be a decimal mark
LINES_SEEN = 2 * limits.TITLE_LINES
RULE = re.compile(r"[\s|:+]*+[-=]{3}[-=\s|:+]*|\s*+\|[-\s|:]*")  # as under the header of a Markdown table
NAME_THEM = "list its `columns`. A first row that equals them is the header"

Row = tuple[int, list[str]]  # its place among the lines, and its cells


@dataclass(frozen=True)
class Layout:
    start: int  # the first line of data
    separator: str
    names: list[str]


def find_layout(lines: Sequence[str], wanted: Sequence[str], names: Sequence[str] | None) -> Layout:
    """By the `names` of all the columns, by some that are `wanted`, or else by the shape of the rows."""
    rows = {mark: _rows(lines[:LINES_SEEN], mark) for mark in SEPARATORS}
    if names:
        return _given_names(rows, names)
    mark = max(SEPARATORS, key=lambda mark: _evenness(_rows(lines[:LINES_SEEN], mark), mark))
    layout = _holding(rows, wanted, mark) if wanted else _by_shape(rows[mark], mark)
    return _with_row_numbers(layout, rows[layout.separator])


def _rows(lines: Sequence[str], mark: str) -> list[Row]:
    """Those that hold anything."""
    cut = (next(csv.reader([line], delimiter=mark, skipinitialspace=True), []) for line in lines)
    rows = [(i, list(map(plain_text, cells))) for i, cells in enumerate(cut)]
    return [
        (i, cells)
        for i, cells in rows
        if any(cells) and not _is_comment(lines[i], mark) and not RULE.fullmatch(lines[i])
    ]


def _is_comment(line: str, mark: str) -> bool:
    return line.startswith("# ") and not line.startswith("# " + mark)


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max(i for i, cell in enumerate(cells) if cell) + 1]


def _usual_width(rows: list[Row]) -> int:
    """Of equally common widths the greatest, since titles are narrow."""
    widths = Counter(len(_trimmed(cells)) for _, cells in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _evenness(rows: list[Row], mark: str) -> tuple[bool, bool, int]:
    """The separator cuts most rows alike. Spaces count only where nothing else does."""
    widths = Counter(len(cells) for _, cells in rows if len(cells) > 1)
    alike = max(widths.values(), default=0)
    cuts = 2 * alike >= len(rows) > 0
    return (
        cuts and (mark != " " or alike >= len(rows) - alike // 10),
        cuts and mark != " ",
        alike if cuts else -(mark == " "),
    )


def _holding(rows: dict[str, list[Row]], wanted: Sequence[str], likeliest: str) -> Layout:
    """The header is the first line that holds the wanted columns."""
    usual = {mark: _usual_width(found) for mark, found in rows.items()}
    holding = [
        Layout(i + 1, mark, _trimmed(cells))
        for mark in (SEPARATORS if likeliest == " " or usual[likeliest] < 2 else SEPARATORS[:-1])
        for i, cells in rows[mark]
        if i < limits.TITLE_LINES and all(same_name(name, cells) for name in wanted)
    ]
    if holding:  # a title may mention the columns too, but it is not as wide as the rows
        return min(
            holding,
            key=lambda found: (
                usual[found.separator] < 2,
                max(0, usual[found.separator] - len(found.names)),
                found.start,
            ),
        )
    first = next(
        (_trimmed(cells) for _, cells in rows[likeliest] if len(_trimmed(cells)) >= usual[likeliest]), []
    )
    absent = [name for name in wanted if not same_name(name, first)]
    raise InputError(
        f"no column is named {listing(map(repr, absent))}; the first row has: {listing(first)}. For a file with no header, list its `columns`"
    )


def _given_names(rows: dict[str, list[Row]], names: Sequence[str]) -> Layout:
    fits = {
        mark: sum(len(names) in (len(cells), len(_trimmed(cells))) for _, cells in rows[mark])
        for mark in rows
    }
    mark = max(SEPARATORS, key=fits.__getitem__)
    if not fits[mark]:
        raise InputError(f"no row has {len(names)} cells, one for each of `columns`")
    line, cells = _body(rows[mark])[0]
    is_header = [cell.casefold() for cell in _trimmed(cells)] == [name.casefold() for name in names]
    return Layout(line + is_header, mark, list(names))


def _body(rows: list[Row]) -> list[Row]:
    """Without the titles above: lines of one cell, or of fewer than half as many as the rest."""
    usual, widths = _usual_width(rows), Counter(len(cells) for _, cells in rows)
    full = max(widths, key=lambda width: (widths[width], width), default=0)

    def is_title(cells: list[str]) -> bool:
        sparse = sum(map(bool, cells)) < max(2, usual / 2) and len(_trimmed(cells)) < usual
        return sparse or len(cells) < min(usual, full) - 1

    return list(dropwhile(lambda row: is_title(row[1]), rows))


def _by_shape(rows: list[Row], mark: str) -> Layout:
    """The first full row is the header, unless its cells are like those below. Columns then go by number."""
    if not (body := _body(rows)):
        raise InputError("expected a table, got nothing")
    (line, first), rest = body[0], [cells for _, cells in body[1:]]
    if rest and len(first) == len(rest[0]) - 1:  # R leaves out the name of its row numbers
        return Layout(line + 1, mark, _trimmed(first))
    if not _is_header(first, rest, line):
        width = max(len(_trimmed(cells)) for _, cells in body)
        return Layout(line, mark, [str(place + 1) for place in range(width)])
    if len(rest) > 2 and _words_above_numbers(rest[0], rest[1:]) == _numeric_columns(rest[1:]) != []:
        raise InputError(f"lines {line + 1} and {body[1][0] + 1} both look like a header; delete one")
    return Layout(line + 1, mark, _trimmed(first))


def _is_header(first: list[str], rest: list[list[str]], line: int) -> bool:
    named = [cell for cell in first if cell]
    counts_up = len(named) > 2 and all(len(cell) < 4 for cell in named) and _steps(named) == {1}
    if not rest or _words_above_numbers(first, rest) or counts_up:
        return True
    below, numeric = list(map(set, zip_longest(*rest))), _numeric_columns(rest)
    recurs = [cell in column for cell, column in zip(first, below, strict=False) if cell]
    if not any(recurs) and not any(first[place] for place in numeric if place < len(first)):
        return True
    like_data = [
        cell in column or place in numeric
        for place, (cell, column) in enumerate(zip(first, below, strict=False))
        if cell
    ]
    fractions = any(not first[place].isdecimal() for place in numeric if place < len(first) and first[place])
    if (len(set(named)) < len(named) and any(like_data)) or (
        all(like_data) and (all(recurs) or fractions) and _steps(named) != {1}
    ):
        return False
    raise InputError(
        f"line {line + 1} could be a header or data: {listing(first, 8)}. To settle it, {NAME_THEM}"
    )


def _steps(cells: list[str]) -> set[int]:
    """Between each cell and the next, where they are whole numbers or single letters."""
    if all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return {int(b) - int(a) for a, b in pairwise(cells)}
    return {ord(b) - ord(a) for a, b in pairwise(cells)} if all(len(cell) == 1 for cell in cells) else set()


def _is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in NUMBER.values())


def _numeric_columns(rows: list[list[str]]) -> list[int]:
    columns = (
        {cell for cell in column if cell.casefold() not in NOT_A_NUMBER}
        for column in zip_longest(*rows, fillvalue="")
    )
    return [place for place, cells in enumerate(columns) if cells and all(map(_is_number, cells))]


def _words_above_numbers(row: list[str], rest: list[list[str]]) -> list[int]:
    above = {place: row[place] for place in _numeric_columns(rest) if place < len(row)}
    return [
        place for place, cell in above.items() if cell.casefold() not in NOT_A_NUMBER and not _is_number(cell)
    ]


def _with_row_numbers(layout: Layout, rows: list[Row]) -> Layout:
    """R's write.table starts each row with its number, and gives those no place in the header."""
    data = [cells for i, cells in rows if i >= layout.start]
    numbered = all(len(cells) == len(layout.names) + 1 and cells[0].isdecimal() for cells in data)
    if (
        data
        and numbered
        and any(cells[-1] for cells in data)
        and _steps([cells[0] for cells in data]) <= {1}
        and data[0][0] == "1"
    ):
        return replace(layout, names=["", *layout.names])
    return layout
