"""The one renderer of a result's description: for the terminal, as HTML, and as JSON."""

import io
from typing import Any

import rich.table
import rich.text
import xarray as xr
from rich.console import Console

from evobrain.files.json import jsonable
from evobrain.results.description import Table, Text
from evobrain.results.topics import module_for

STYLES = {
    "": "",
    "heading": "bold",
    "good": "bold green",
    "doubtful": "bold yellow",
    "bad": "bold red",
    "aside": "dim",
}
COUNTS = ("seed", "converged_at", "peak_count")  # floats only so that they can be NaN


def show(result: xr.Dataset, console: Console | None = None) -> None:
    """Users' text is never read as markup."""
    notes = [f"\nNote: {note}" for note in result.attrs["notes"].splitlines()]
    for part in (*module_for(result, "description").summary(result), *notes):
        (console or Console()).print(_table(part) if isinstance(part, Table) else _text(part))


def as_html(result: xr.Dataset) -> str:
    show(result, console := Console(record=True, file=io.StringIO(), width=100))
    return console.export_html(inline_styles=True, code_format="<pre>{code}</pre>")


def as_record(result: xr.Dataset) -> dict[str, Any]:
    """Every single number of a result, with its notes and whatever its study adds. NaN and infinity are None."""
    fields = {name: result.attrs[name] for name in ("model", "basis") if name in result.attrs}
    fields |= {str(name): variable.item() for name, variable in result.data_vars.items() if not variable.dims}
    fields |= {name: int(fields[name]) for name in COUNTS if name in fields and result[name].notnull()}
    own = module_for(result, "description").record(result)
    return jsonable(fields | own | {"notes": result.attrs["notes"].splitlines()}, "null")


def _text(part: Text | str) -> rich.text.Text:
    return rich.text.Text(part) if isinstance(part, str) else rich.text.Text(part.words, STYLES[part.tone])


def _table(part: Table) -> rich.table.Table:
    caption = f"and {part.omitted:,} more" if part.omitted else None
    made = rich.table.Table(
        box=None, pad_edge=False, show_header=any(part.headings), caption=caption, caption_justify="left"
    )
    for place, words in enumerate(part.headings):
        made.add_column(_text(words), justify="right" if place in part.right else "left", overflow="fold")
    for row in part.rows:
        made.add_row(*map(_text, row))
    return made
