"""Delimited text as people save it, read into named columns."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from itertools import islice

import pandas as pd

from evobrain.encounters.data import same_name
from evobrain.errors import InputError, listing

SEPARATORS = (",", ";", "\t", "|", " ")
MOST_TITLE_LINES = 200


class DelimitedTable:
    """The header is the first line that holds the wanted columns, so titles and separators need no guess.

    Given `names`, the file has no header, and its data begin at the first line with that many cells.
    """

    def __init__(self, text: str, wanted: Sequence[str], names: Sequence[str] | None = None) -> None:
        self._lines = io.StringIO(text, newline=None).readlines()
        try:
            self._start, self._separator, self.names = (
                self._find_data(names) if names else self._find_header(wanted)
            )
            self._line_numbers, self._width = self._check_rows()
        except csv.Error as error:
            raise InputError(f"expected a table of delimited text: {error}") from None

    def read(self, columns: Sequence[str], as_text: Sequence[str]) -> pd.DataFrame:
        """Indexed by line number, without empty rows. Columns of plain numbers are parsed, and an empty cell is NaN."""
        for name, count in Counter(self.names).items():
            if count > 1 and name in columns:
                raise InputError(f"{count} columns are named {name!r}; expected one")
        places = [self.names.index(name) for name in columns]
        content = (
            self._separator.join(map(str, range(self._width))) + "\n" + "".join(self._lines[self._start :])
        )
        try:
            frame = pd.read_csv(
                io.BytesIO(content.encode()),
                sep=self._separator,
                usecols=places,
                dtype={
                    str(place): object for place, name in zip(places, columns, strict=True) if name in as_text
                },
                keep_default_na=False,  # None and NA may be labels
                na_values=[""],
                skipinitialspace=True,
                skip_blank_lines=False,
                low_memory=False,
            )
        except pd.errors.ParserError as error:
            raise InputError(f"expected delimited text with every quote closed: {error}") from None
        frame = frame[list(map(str, places))].set_axis(list(columns), axis=1).set_axis(self._line_numbers)
        return frame[frame.index > 0]

    def _cells(self, line: str, separator: str) -> list[str]:
        cells = [
            cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        ]
        while cells and not cells[-1]:
            cells.pop()
        return cells

    def _candidates(self) -> list[tuple[int, str, list[str]]]:
        lines = enumerate(islice(self._lines, MOST_TITLE_LINES))
        return [
            (i, mark, self._cells(line, mark))
            for i, line in lines
            if not line.startswith("# ")
            for mark in SEPARATORS
        ]

    def _find_header(self, wanted: Sequence[str]) -> tuple[int, str, list[str]]:
        candidates = self._candidates()
        widest = {
            mark: Counter(len(c) for _, m, c in candidates if m == mark and c).most_common(1)
            for mark in SEPARATORS
        }
        usual = {mark: found[0][0] if found else 0 for mark, found in widest.items()}
        holding = [
            (i, mark, cells)
            for i, mark, cells in candidates
            if all(same_name(name, cells) for name in wanted)
        ]
        # A title may mention the columns too, but it is not as wide as the rows, or is cut only at spaces.
        holding.sort(
            key=lambda found: (found[1] == " ", usual[found[1]] < 2, len(found[2]) < usual[found[1]])
        )
        spaces_only = max(usual[mark] for mark in SEPARATORS[:-1]) < 2
        if holding and (holding[0][1] != " " or spaces_only):
            line, separator, names = holding[0]
            return line + 1, separator, names
        mark = " " if spaces_only else max(SEPARATORS[:-1], key=usual.__getitem__)
        first = next(
            (cells for _, m, cells in candidates if m == mark and len(cells) >= max(usual[mark], 1)), []
        )
        absent = [name for name in wanted if not same_name(name, first)]
        raise InputError(
            f"no column is named {listing(map(repr, absent))}; the first row has: {listing(first)}. For a file with no header, list its `columns`"
        )

    def _find_data(self, names: Sequence[str]) -> tuple[int, str, list[str]]:
        candidates = self._candidates()
        fits = Counter(mark for _, mark, cells in candidates if len(cells) == len(names))
        if not fits:
            raise InputError(f"no row has {len(names)} cells, one for each of `columns`")
        separator = fits.most_common(1)[0][0]
        line, cells = next(
            (i, cells) for i, mark, cells in candidates if mark == separator and len(cells) > 1
        )
        is_header = [cell.casefold() for cell in cells] == [name.casefold() for name in names]
        return line + is_header, separator, list(names)

    def _check_rows(self) -> tuple[list[int], int]:
        """Pandas pads a short row and may cut a long one in silence, which shifts cells into wrong columns.

        Returns each row's line number (0 for an empty row) and the greatest number of cells.
        """
        reader = csv.reader(self._lines[self._start :], delimiter=self._separator, skipinitialspace=True)
        numbers, width, expected = [], len(self.names), len(self.names)
        for row in reader:
            numbers.append(self._start + reader.line_num if any(map(str.strip, row)) else 0)
            if len(row) != expected:
                width = max(width, len(row))
                if "".join(row[expected:] if len(row) > expected else row).strip():
                    raise InputError(f"line {numbers[-1]}: expected {expected} cells, got {len(row)}")
        return numbers, width
