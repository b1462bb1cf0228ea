"""CSV that is safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TextIO

from evobrain.files.disk import replacing


def save_csv(path: Path, rows: Iterable[Iterable[Any]]) -> None:
    """Without a byte-order mark, Excel takes UTF-8 for a Windows encoding."""
    write_csv(written := io.StringIO(), rows)
    text = written.getvalue()
    with replacing(path) as draft:
        draft.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig"))


def write_csv(file: TextIO, rows: Iterable[Iterable[Any]]) -> None:
    csv.writer(file, lineterminator="\n").writerows(map(_inert, row) for row in rows)


def _inert(cell: Any) -> Any:
    """A label that would run as a formula gets a quote before it. Truth is spelt as R, pandas and Excel all read it."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if not isinstance(cell, str) or not cell.startswith(("=", "+", "-", "@", "\t", "\r")):
        return cell
    try:
        float(cell)
    except ValueError:
        return "'" + cell
    return cell
