"""The commands that run many studies, or one again: sweep, replay and verify."""

from pathlib import Path
from typing import Any

import click

import evobrain as eb
from evobrain.cli import options
from evobrain.cli.running import keywords


def _value(text: str) -> Any:
    """A number, true or false, arithmetic such as 1/3, or else a name."""
    from evobrain.files.expressions import number

    if text.lower() in ("true", "false", "on", "off"):
        return text.lower() in ("true", "on")
    try:
        value = number(text, {})
    except eb.InputError:
        return text
    return int(value) if text.lstrip("-").isdecimal() else value


@click.command()
@click.argument("model")
@options.parameters
@click.option(
    "--vary",
    multiple=True,
    callback=options.assignments,
    metavar="NAME=V1,V2,...",
    help="A parameter or setting, and its values.",
)
@click.option(
    "--study", default="evolve", metavar="NAME", show_default=True, help="evolve, solve, landscape or ess."
)
@click.option("--replicates", type=int, default=1, show_default=True, help="Runs at each point of the grid.")
@click.option(
    "--workers", metavar="N|ADDRESS", help="Local processes, or a Dask scheduler.  [default: every core]"
)
@click.option(
    "--keep", multiple=True, metavar="ARRAY", help="Also gather this array, such as regret_history."
)
@options.out("Save each run here; the same command then resumes.")
@options.as_json
@options.evolution
def sweep(
    vary: dict[str, str],
    workers: str | None,
    out: Path | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Run a study of MODEL over a grid of parameters and settings."""
    from evobrain.cli import output
    from evobrain.results.folders import FIGURE_NAME

    grid = {
        name.replace("-", "_"): [_value(text.strip()) for text in values.split(",")]
        for name, values in vary.items()
    }
    count = int(workers) if workers and workers.lstrip("-").isdecimal() else workers
    with output.progress_bar("Run {:,} of {:,}".format) as progress:
        result = eb.sweep(vary=grid, workers=count, out=out, progress=progress, **keywords(settings))
    output.show(result, as_json)
    if as_json and result["failed"].any():
        click.echo(result.attrs["notes"].splitlines()[0], err=True)
    if out is not None:
        eb.plot(result, out / FIGURE_NAME)
        if not as_json:
            click.echo(f"\nSaved result.nc, runs.csv, summary.csv, {FIGURE_NAME} and each run in {out}")


@click.command()
@click.argument("result", type=click.Path(path_type=Path))
@click.option("--model", help="The model, if its table has moved.")
@options.as_json
@click.pass_context
def replay(context: click.Context, result: Path, model: str | None, as_json: bool) -> None:
    """Make a saved RESULT again from its provenance, and say how far the numbers differ."""
    from evobrain.cli import output
    from evobrain.results.differences import ROUNDING
    from evobrain.results.rendering import as_record

    saved = eb.load_result(result)
    again = eb.replay(saved, model=model)
    sizes = eb.difference(saved, again)
    differing = [name for name, size in sizes.items() if size > ROUNDING]
    largest = max(sizes.values(), default=0.0)
    then, now = (eb.provenance(made)["versions"] for made in (saved, again))
    changed = {name: [version, now.get(name)] for name, version in then.items() if version != now.get(name)}
    if as_json:
        output.print_json(
            {
                **as_record(again),
                "reproduced": not differing,
                "differing": differing,
                "largest_difference": largest,
                "differences": sizes,
                "versions_changed": changed,
            }
        )
    else:
        output.show(again, as_json)
        if differing:
            found = (
                f"{name} by {sizes[name]:.2g}" if sizes[name] < float("inf") else name for name in differing
            )
            click.echo(f"\nNot reproduced; these differ, relative to their size: {', '.join(found)}")
        else:
            how = f" to within rounding, {largest:.2g} of its size" if largest else ""
            click.echo(f"\nReproduced: every number is the same{how}.")
        for name, (old, new) in changed.items():
            click.echo(f"{name} was {old} and is now {new}")
    context.exit(1 if differing else 0)


@click.command()
@click.argument("model", required=False)
@options.parameters
@click.option("--seed", type=int, default=1, show_default=True, help="Picks the worlds and the runs' seeds.")
@options.out("Write an HTML report and its figures here.")
@options.overwrite
@options.as_json
@click.pass_context
def verify(
    context: click.Context,
    model: str | None,
    parameters: dict[str, str],
    seed: int,
    out: Path | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Check Worden's three claims, each beside a control; or those that apply to MODEL."""
    from evobrain.cli import output
    from evobrain.results.folders import REPORT_NAME

    if parameters and model is None:
        raise click.UsageError("--set needs a MODEL")
    world = None if model is None else eb.load(model, **parameters)
    with output.progress_bar(lambda done, _: f"Check {done + 1}") as progress:
        result = eb.verify(world, seed=seed, out=out, overwrite=overwrite, progress=progress)
    output.show(result, as_json)
    if out and not as_json:
        click.echo(f"\nThe report is {out / REPORT_NAME}")
    context.exit(0 if result["passed"].all() else 1)
