"""Printing a result for people or programs, and saving it in a folder."""

import json
import math
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import xarray as xr
from rich.console import Console, Group
from rich.progress import Progress

import evobrain as eb
from evobrain.cli import options
from evobrain.files.checkpoints import Checkpoint
from evobrain.files.folders import BRAIN_NAME, CHECKPOINT_NAME, FIGURE_NAME, claim, clear_beside_result
from evobrain.files.results import RESULT_NAME

if TYPE_CHECKING:
    from evobrain.studies.runs import Run

# Modules with summary(result) for people and record(result) for JSON, each loaded only for its own studies
PRINTERS = {
    "check_tables": ["verify"],
    "contest_tables": ["ess", "contest", "replicator", "fixation"],
    "intelligence_tables": ["intelligence", "evolve_learner"],
    "landscape_tables": ["landscape", "rays", "scan"],
    "lifetime_tables": ["lifetime", "lifelong", "summits", "classify", "compare"],
    "network_tables": ["hopfield", "control"],
    "sweep_tables": ["sweep"],
}


def _printer(result: xr.Dataset) -> Any:
    name = next((name for name, studies in PRINTERS.items() if result.attrs["study"] in studies), "summaries")
    return import_module(f"evobrain.cli.{name}")


def show(result: xr.Dataset, as_json: bool) -> None:
    if as_json:
        print_json(record(result))
        return
    parts = _printer(result).summary(result)
    notes = [f"\nNote: {note}" for note in result.attrs["notes"].splitlines()]
    Console(markup=False, highlight=False, emoji=False).print(Group(*parts, *notes))


def deliver(
    result: xr.Dataset, as_json: bool, out: Path | None, overwrite: bool, resuming: bool = False
) -> None:
    if out:
        claim(out, eb.provenance(result), overwrite, resuming)
    show(result, as_json)
    if out is None:
        return
    saved = [eb.save(result, out / RESULT_NAME, overwrite=True)]
    clear_beside_result(out)
    if "brain" in result.attrs:
        saved.append(eb.save(eb.load_brain(result), out / BRAIN_NAME, overwrite=True))
    eb.plot(result, out / FIGURE_NAME)
    if not as_json:
        click.echo(f"\nSaved {', '.join(map(str, saved))} and {out / FIGURE_NAME}")


def deliver_run(
    plan: Callable[..., "Run"], settings: dict[str, Any], as_json: bool, out: Path | None, overwrite: bool
) -> None:
    """Make an evolution from the settings, and run it with a progress bar and, in `out`, a checkpoint."""
    checkpoint = Checkpoint(out / CHECKPOINT_NAME, overwrite=overwrite) if out else None
    run = plan(**({"seed": checkpoint.seed} if checkpoint else {}) | options.given(settings))
    if out:
        claim(out, run.request, overwrite, resuming=True)
    with progress_bar() as bar:
        words = "Generation {:,}, {:.3g} to go"
        result = run.run(
            bar
            and (
                lambda now, left: bar(
                    now, run.last_generation, words if math.isfinite(left) else "Generation {:,}", now, left
                )
            ),
            checkpoint,
        )
    deliver(result, as_json, out, overwrite, resuming=True)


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
    own = _printer(result).record(result)
    return fields | own | {"notes": result.attrs["notes"].splitlines()}
