"""Printing a result for people or programs, and saving it in a folder."""

import json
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
from evobrain.files.json import jsonable
from evobrain.results import rendering
from evobrain.results.folders import (
    BRAIN_NAME,
    CHECKPOINT_NAME,
    FIGURE_NAME,
    claim,
    clear_beside_result,
    is_free,
    reserve,
)
from evobrain.results.saving import RESULT_NAME


def show(result: xr.Dataset, as_json: bool) -> None:
    if as_json:
        print_json(rendering.as_record(result))
    else:
        rendering.show(result)


class Destination:
    """Where a result will go, as the folder was before the work began."""

    def __init__(self, out: Path | None, overwrite: bool, resuming: bool = False) -> None:
        self.out, self.overwrite, self.resuming = out, overwrite, resuming
        self._was_free = (
            out is not None and is_free(out) and (resuming or not (out / CHECKPOINT_NAME).exists())
        )

    def deliver(self, result: xr.Dataset, as_json: bool) -> None:
        asked = self.out
        if asked and self._was_free:
            self.out = reserve(asked, eb.provenance(result))
        elif asked:
            claim(asked, eb.provenance(result), self.overwrite, self.resuming)
        try:
            show(result, as_json)
        finally:  # a closed pipe must not cost the result
            if self.out:
                self._save(result, self.out, as_json)
        if self.out != asked:
            click.echo(f"Another run finished in {asked} meanwhile, so this one is in {self.out}", err=True)

    def _save(self, result: xr.Dataset, out: Path, as_json: bool) -> None:
        try:
            saved = [eb.save(result, out / RESULT_NAME, overwrite=True)]
        except eb.InputError:
            if self._was_free and not (out / RESULT_NAME).stat().st_size:
                (out / RESULT_NAME).unlink()
            raise
        clear_beside_result(out)
        if "brain" in result.attrs:
            saved.append(eb.save(eb.load_brain(result), out / BRAIN_NAME, overwrite=True))
        eb.plot(result, out / FIGURE_NAME)
        if not as_json:
            click.echo(f"\nSaved {', '.join(map(str, saved))} and {out / FIGURE_NAME}")


def print_json(record: Mapping[str, Any]) -> None:
    click.echo(json.dumps(jsonable(record, "null")))


@contextmanager
def progress_bar(words: Callable[[int, int], str]) -> Iterator[Callable[[int, int], None] | None]:
    """Yields a study's `progress`, or None if nobody is watching."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield None
        return
    # With no thread to refresh it, a sweep can still fork its workers.
    with Progress(console=console, transient=True, auto_refresh=False) as bar:
        task, due = bar.add_task("Working", total=None), 0.0

        def show(done: int, total: int) -> None:
            nonlocal due
            if time.monotonic() >= due:
                due = time.monotonic() + 0.1
                bar.update(task, completed=done, total=total, description=words(done, total), refresh=True)

        yield show
