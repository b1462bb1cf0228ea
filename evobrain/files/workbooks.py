"""The sheets of an .xlsx workbook, as comma-separated text for the readers of tables and matrices."""

import csv
import io
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from evobrain import limits
from evobrain.errors import InputError, listing, unknown
from evobrain.foundations.channels import same_name

SUFFIXES = (".xlsx", ".xlsm")
CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>/]*>')  # one that holds something
FORMULA = re.compile(
    rb'<(?:\w+:)?c r="(\w+)"([^>]*)><(?:\w+:)?f\b[^<]*(?:</(?:\w+:)?f>)?(?:<(?:\w+:)?v>([^<]*)<)?'
)


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES


def sheet_text(path: Path, sheet: str | None, suits: Callable[[str], object]) -> str:
    """The sheet so named, or else the only one that `suits`, which raises InputError for any other."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        uncalculated = _check_contents(path)
        with CalamineWorkbook.from_path(path) as book:
            if sheet is not None and not same_name(sheet, book.sheet_names):
                raise unknown("sheet", sheet, book.sheet_names)
            names = book.sheet_names if sheet is None else [str(same_name(sheet, book.sheet_names))]
            texts = {name: _text(book.get_sheet_by_name(name, load_merged_cells=True)) for name in names}
    except OSError as error:
        raise InputError(f"cannot read it: {error.strerror or error}") from None
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        RuntimeError,
        EOFError,
        UnicodeError,
        KeyError,
        SyntaxError,
    ):
        raise InputError("expected an .xlsx workbook; this is something else, damaged or locked") from None
    texts = {name: text for name, text in texts.items() if text or name in uncalculated}
    fitting = [name for name, text in texts.items() if _passes(suits, text)] if len(texts) > 1 else []
    if len(fitting) > 1:
        raise InputError(
            f"several sheets could be meant: {listing(fitting)}; choose one as `sheet`, or save it alone"
        )
    chosen = next(iter(fitting or texts), "")
    if chosen in uncalculated:
        raise InputError(
            f"cell {uncalculated[chosen]} holds a formula that was never calculated; open the workbook in a spreadsheet, recalculate it and save it"
        )
    return texts.get(chosen, "")


def _check_contents(path: Path) -> dict[str, str]:
    """A sheet is read as one rectangle out to its furthest cell, and a formula only by its saved value.

    Returns a cell that has none, for each sheet with such a formula.
    """
    uncalculated: dict[str, str] = {}
    with zipfile.ZipFile(path) as archive:
        limits.require_within(
            "bytes in the workbook, unpacked",
            sum(part.file_size for part in archive.infolist()),
            limits.DATA_FILE_BYTES,
        )
        sheets, stale = _sheets(archive)
        for name in archive.namelist():
            content = archive.read(name) if name.endswith(".xml") and "worksheets/" in name else b""
            rows = columns = 0
            for letters, row in map(re.Match.groups, CELL.finditer(content)):
                rows, columns = max(rows, int(row[:12])), max(columns, _column_number(letters[:12]))
            limits.require_within(
                "rows x columns in a sheet", rows * columns, limits.SHEET_CELLS, "delete any stray cells"
            )
            formulas = FORMULA.findall(content) if re.search(rb"[<:]f\b", content) else []
            # Some writers save no value, and others a 0 for every formula, with a request to calculate them.
            placeholders = stale and all(value in (b"", b"0") for _, _, value in formulas)
            for cell, attributes, value in formulas:
                if placeholders or not (value or b't="str"' in attributes):
                    uncalculated.setdefault(sheets.get(name.rpartition("/")[2], ""), cell.decode())
    return uncalculated


def _sheets(archive: zipfile.ZipFile) -> tuple[dict[str, str], bool]:
    """Each sheet's name by its file's, and whether the workbook asks to be calculated when it is opened."""
    book, links = (
        ElementTree.fromstring(archive.read(f"xl/{name}"))
        for name in ("workbook.xml", "_rels/workbook.xml.rels")
    )
    files = {link.get("Id"): link.get("Target", "").rpartition("/")[2] for link in links}
    names = {
        files[value]: sheet.get("name", "")
        for sheet in book.iterfind(".//{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id")
    }
    return names, any(part.get("fullCalcOnLoad") in ("1", "true") for part in book.iterfind("{*}calcPr"))


@cache
def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))


def _text(sheet: Any) -> str:
    """From cell A1, so that lines are numbered as the sheet's rows."""
    written = io.StringIO()
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True) if sheet.height else []
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right and top < len(rows) and left < len(rows[top]):  # one label for several rows
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]
    csv.writer(written, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return unicodedata.normalize("NFC", written.getvalue())


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return (
        str(value).upper() if isinstance(value, bool) else str(getattr(value, "value", value))
    )  # an error has one


def _passes(check: Callable[[str], object], text: str) -> bool:
    try:
        check(text)
    except InputError:
        return False
    return True
