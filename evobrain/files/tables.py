"""A table as people save it, as delimited text or in a workbook, read into named columns."""

import csv
import hashlib
import io
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from evobrain import limits
from evobrain.errors import InputError
from evobrain.files import workbooks
from evobrain.files.disk import read_text
from evobrain.files.headers import LINES_SEEN, Layout, find_layout

FILLER = " \t\n\0\N{NO-BREAK SPACE}-=:"  # a row of nothing else is empty, or a rule
TOTAL = re.compile(r"\W*((?:grand )?totals?|sum)\W+\d[\W\d]*", re.IGNORECASE)
SAMPLE = 2_000  # rows


class TableFile:
    """`wanted` are some of its columns, if any are known. Given all their `names`, it needs no header."""

    def __init__(
        self,
        path: Path,
        wanted: Sequence[str] = (),
        names: Sequence[str] | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
    ) -> None:
        self.in_workbook = workbooks.is_workbook(path)
        if sheet is not None and not self.in_workbook:
            raise InputError("sheet: only a workbook has sheets; leave it out")
        try:
            if self.in_workbook:
                text = workbooks.sheet_text(
                    path, sheet, lambda text: find_layout(text.split("\n", LINES_SEEN), wanted, names)
                )
            else:
                text = read_text(path, limits.DATA_FILE_BYTES, encoding)
            self.digest = hashlib.sha256(text.encode()).hexdigest()
            lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
            del text  # a large table would otherwise be held three times over
            self._layout = layout = find_layout(lines, wanted, names)
            rows, self._line_numbers, blank = _check_rows(lines, layout)
        except csv.Error as error:
            raise InputError(f"expected a table of delimited text: {error}") from None
        self.names = [name for place, name in enumerate(layout.names) if place not in blank]
        self._body = "\n".join(
            [layout.separator.join(map(str, range(len(layout.names)))), *rows, ""]
        ).encode()

    def read(self, columns: Sequence[str], as_text: Sequence[str | None]) -> pd.DataFrame:
        """Indexed by line number, without empty rows. An empty cell is NaN.

        Cells stay text wherever they repeat, since they may be codes. Only a long column of measurements is parsed.
        """
        places = {str(self._layout.names.index(name)): name for name in columns}
        kinds: dict[str, Any] = dict.fromkeys(places, object)
        if len(self._line_numbers) > SAMPLE:
            repeats = self._parse(list(places), kinds, SAMPLE).nunique() <= SAMPLE / 2
            kinds = {place: object for place, name in places.items() if repeats[place] or name in as_text}
        return self._parse(list(places), kinds).set_axis(list(columns), axis=1).set_axis(self._line_numbers)

    def _parse(self, places: list[str], kinds: dict[str, Any], rows: int | None = None) -> pd.DataFrame:
        try:
            frame = pd.read_csv(
                io.BytesIO(self._body),
                sep=self._layout.separator,
                usecols=places,
                index_col=False,  # cells past the last column are known to be empty
                nrows=rows,
                dtype=kinds,
                keep_default_na=False,  # None and NA may be labels
                na_values=[""],
                skipinitialspace=True,
                skip_blank_lines=False,
                low_memory=False,
            )
        except pd.errors.ParserError as error:
            raise InputError(f"expected delimited text with every quote closed: {error}") from None
        return frame[places]


def _check_rows(lines: list[str], layout: Layout) -> tuple[list[str], list[int], set[int]]:
    """Pandas pads a short row and may cut a long one in silence, which shifts cells into wrong columns.

    Returns the rows that hold anything, their line numbers, and the columns with no name and no content.
    """
    mark, width, rows, numbers = layout.separator, len(layout.names), [], []
    blank = {place for place, name in enumerate(layout.names) if not name}
    numbered, unusual = islice(enumerate(lines, 1), layout.start, None), FILLER + mark
    for number, line in numbered:
        # Most lines need no parsing to be seen to be whole.
        if blank or mark == " " or '"' in line or line[:1] in unusual or line.count(mark) != width - 1:
            taken = [line]
            cells = next(csv.reader(_continued(taken, numbered), delimiter=mark, skipinitialspace=True))
            if not "".join(cells).strip(FILLER):
                continue
            if len(cells) < width or "".join(cells[width:]).strip():
                raise InputError(f"line {number}: expected {width} cells, got {len(cells)}")
            line, blank = "\n".join(taken), {place for place in blank if not cells[place].strip()}
        rows.append(line)
        numbers.append(number)
    total = rows and TOTAL.fullmatch(rows[-1])
    if total and not any(total[1] in row for row in rows[:-1]):
        raise InputError(
            f"line {numbers[-1]} looks like a row of totals; delete it, or move it up if it is data"
        )
    return rows, numbers, blank


def _continued(taken: list[str], numbered: Iterator[tuple[int, str]]) -> Iterator[str]:
    """A line, and any more that the reader asks for because a quoted cell runs on. Those join `taken`."""
    yield taken[0] + "\n"
    for _, line in numbered:
        taken.append(line)
        yield line + "\n"
