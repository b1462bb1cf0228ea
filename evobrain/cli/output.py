"""Printing a result for people or programs, and saving it in a folder."""

import json
import math
import os
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click
import xarray as xr
from rich.console import Console
from rich.progress import Progress

import evobrain as eb
from evobrain.cli import summaries
from evobrain.errors import InputError
from evobrain.files.results import RESULT_NAME

FIGURE_NAME, BRAIN_NAME = "figure.png", "brain.json"


def deliver(result: xr.Dataset, as_json: bool, out: Path | None, overwrite: bool) -> None:
    claim(out, eb.provenance(result), overwrite)
    if as_json:
        print_json(_record(result))
    else:
        Console(markup=False, highlight=False, emoji=False).print(summaries.summary(result))
    if out is None:
        return
    saved = [eb.save(result, out / RESULT_NAME, overwrite=True)]
    if "brain" in result.attrs:
        saved.append(eb.save(eb.load_brain(result), out / BRAIN_NAME, overwrite=True))
    eb.plot(result, out / FIGURE_NAME)
    if not as_json:
        click.echo(f"\nSaved {', '.join(map(str, saved))} and {out / FIGURE_NAME}")


def claim(out: Path | None, request: Mapping[str, Any], overwrite: bool) -> None:
    """Refuse a folder that cannot be written, or whose contents this result would destroy."""
    if out is None:
        return
    taken = [name for name in (RESULT_NAME, BRAIN_NAME, FIGURE_NAME) if os.path.exists(out / name)]
    if taken and not overwrite and not _holds(out, request):
        raise InputError(f"{out}: it holds a different {taken[0]}; choose another folder, or add --overwrite")
    try:
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()
    except OSError as error:
        raise InputError(f"{out}: cannot write there: {error.strerror}") from None


def _holds(out: Path, request: Mapping[str, Any]) -> bool:
    try:
        return request.items() <= eb.provenance(eb.load_result(out)).items()
    except InputError:
        return False


def print_json(record: Mapping[str, Any]) -> None:
    click.echo(json.dumps(record, allow_nan=False))


def inert(cell: str) -> str:
    """A label that a spreadsheet will not run as a formula."""
    try:
        float(cell)
    except ValueError:
        return "'" + cell if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell
    return cell


@contextmanager
def progress_bar(total: int) -> Iterator[Callable[[int, float], None] | None]:
    console = Console(stderr=True)
    if not console.is_terminal:
        yield None
        return
    with Progress(console=console, transient=True) as bar:
        task, due = bar.add_task("Starting", total=total), 0.0

        def show(generation: int, regret: float) -> None:
            nonlocal due
            if time.monotonic() >= due:
                due = time.monotonic() + 0.1
                bar.update(
                    task, completed=generation, description=f"Generation {generation:,}, regret {regret:.3g}"
                )

        yield show


def _record(result: xr.Dataset) -> dict[str, Any]:
    record = {name: result.attrs[name] for name in ("model", "basis") if name in result.attrs}
    for name, variable in result.data_vars.items():
        if not variable.dims:
            value = variable.item()
            record[str(name)] = None if isinstance(value, float) and math.isnan(value) else value
    record |= {name: int(record[name]) for name in ("seed", "converged_at") if record.get(name) is not None}
    if "policy" in result:
        record["policy"] = dict(
            zip(result["rule"].values.tolist(), result["policy"].values.tolist(), strict=True)
        )
    return record | {
        name: result.attrs[name].splitlines() for name in ("policy_in_words", "notes") if name in result.attrs
    }
