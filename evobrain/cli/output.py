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
from rich.console import Console, Group
from rich.progress import Progress

import evobrain as eb
from evobrain.cli import contest_tables, summaries, sweep_tables
from evobrain.errors import InputError
from evobrain.files.results import RESULT_NAME, SWEEP_NAME

FIGURE_NAME, BRAIN_NAME, CHECKPOINT_NAME = "figure.png", "brain.json", "checkpoint.npz"

# By study: a module with summary(result) for people and record(result) for JSON
PRINTERS: dict[str, Any] = {
    "sweep": sweep_tables,
    **dict.fromkeys(("ess", "contest", "replicator", "fixation"), contest_tables),
}


def show(result: xr.Dataset, as_json: bool) -> None:
    if as_json:
        print_json(record(result))
        return
    parts = PRINTERS.get(result.attrs["study"], summaries).summary(result)
    notes = [f"\nNote: {note}" for note in result.attrs["notes"].splitlines()]
    Console(markup=False, highlight=False, emoji=False).print(Group(*parts, *notes))


def deliver(
    result: xr.Dataset, as_json: bool, out: Path | None, overwrite: bool, resuming: bool = False
) -> None:
    claim(out, eb.provenance(result), overwrite, resuming)
    show(result, as_json)
    if out is None:
        return
    saved = [eb.save(result, out / RESULT_NAME, overwrite=True)]
    for stale in (CHECKPOINT_NAME, BRAIN_NAME):
        (out / stale).unlink(missing_ok=True)
    if "brain" in result.attrs:
        saved.append(eb.save(eb.load_brain(result), out / BRAIN_NAME, overwrite=True))
    eb.plot(result, out / FIGURE_NAME)
    if not as_json:
        click.echo(f"\nSaved {', '.join(map(str, saved))} and {out / FIGURE_NAME}")


def claim(out: Path | None, request: Mapping[str, Any], overwrite: bool, resuming: bool = False) -> None:
    """Refuse a folder that cannot be written, or whose contents this result would destroy."""
    if out is None:
        return
    if os.path.exists(out / SWEEP_NAME):
        raise InputError(f"{out}: it holds a sweep; choose another folder")
    names = [RESULT_NAME, BRAIN_NAME, FIGURE_NAME, *[CHECKPOINT_NAME] * (not resuming)]
    taken = [name for name in names if os.path.exists(out / name)]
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


@contextmanager
def progress_bar() -> Iterator[Callable[..., None] | None]:
    """Yields show(done, total, a format, its values), or None if nobody is watching."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield None
        return
    # With no thread to refresh it, a sweep can still fork its workers.
    with Progress(console=console, transient=True, auto_refresh=False) as bar:
        task, due = bar.add_task("Starting", total=None), 0.0

        def show(done: int, total: int, words: str, *values: Any) -> None:
            nonlocal due
            if time.monotonic() >= due:
                due = time.monotonic() + 0.1
                bar.update(task, completed=done, total=total, description=words.format(*values), refresh=True)

        yield show


def record(result: xr.Dataset) -> dict[str, Any]:
    """Every single number of a result, with its notes and whatever its study adds."""
    fields = {name: result.attrs[name] for name in ("model", "basis") if name in result.attrs}
    for name, variable in result.data_vars.items():
        if not variable.dims:
            value = variable.item()
            fields[str(name)] = None if isinstance(value, float) and not math.isfinite(value) else value
    fields |= {name: int(fields[name]) for name in ("seed", "converged_at") if fields.get(name) is not None}
    own = PRINTERS.get(result.attrs["study"], summaries).record(result)
    return fields | own | {"notes": result.attrs["notes"].splitlines()}
