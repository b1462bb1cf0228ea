"""From a command's options to the function of the same name, and on to the output."""

from collections.abc import Callable
from inspect import signature
from pathlib import Path
from typing import TYPE_CHECKING, Any

import evobrain as eb

if TYPE_CHECKING:
    import xarray as xr

    from evobrain.evolution.run import Run


def keywords(options: dict[str, Any]) -> dict[str, Any]:
    """Only the options that the user gave, so that each study keeps its defaults, and any --set applied."""
    given = {name: value for name, value in options.items() if value not in (None, (), {})}
    if "parameters" in given:
        given["model"] = eb.load(given["model"], **given.pop("parameters"))
    return given


def run_study(
    name: str, as_json: bool, out: Path | None, overwrite: bool, **options: Any
) -> "tuple[xr.Dataset, Path | None]":
    from evobrain.cli import output

    destination = output.Destination(out, overwrite)
    study, given = getattr(eb, name), keywords(options)
    with output.progress_bar(lambda done, total: f"{done:,} of {total:,}") as progress:
        result = study(
            **given, **({"progress": progress} if "progress" in signature(study).parameters else {})
        )
    destination.deliver(result, as_json)
    return result, destination.out


def run_evolution(
    assemble: Callable[..., "Run"], as_json: bool, out: Path | None, overwrite: bool, **options: Any
) -> None:
    """An evolution may be long, so it claims its folder first and keeps a checkpoint there."""
    from evobrain.cli import output
    from evobrain.evolution.assembly import assembled
    from evobrain.evolution.checkpoints import Checkpoint
    from evobrain.results.folders import CHECKPOINT_NAME, claim

    destination = output.Destination(out, overwrite, resuming=True)
    checkpoint = Checkpoint(out / CHECKPOINT_NAME, overwrite=overwrite) if out else None
    run = assembled(assemble, keywords(options), checkpoint)
    if out:
        claim(out, run.request, overwrite, resuming=True)
    with output.progress_bar(
        lambda now, _: f"Generation {now:,}, {run.verdict.regret:.3g} to go"
    ) as progress:
        result = run.run(progress, checkpoint)
    destination.deliver(result, as_json)
    if checkpoint:
        checkpoint.discard(run.request)
