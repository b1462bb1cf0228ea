"""The commands on encounters: solve, evolve, score and act."""

import sys
from functools import partial
from pathlib import Path
from typing import Any

import click

import evobrain as eb
from evobrain.cli import lifetimes, options


@click.command()
@options.study_options
@lifetimes.solving
def solve(
    model: str, parameters: dict[str, str], as_json: bool, out: Path | None, overwrite: bool, **terms: Any
) -> None:
    """Show the best possible brain for MODEL."""
    from evobrain.cli import output

    output.deliver(eb.solve(eb.load(model, **parameters), **options.given(terms)), as_json, out, overwrite)


@click.command()
@options.study_options
@options.evolution
@lifetimes.terms
def evolve(
    model: str, parameters: dict[str, str], as_json: bool, out: Path | None, overwrite: bool, **settings: Any
) -> None:
    """Evolve brains in MODEL, and say how close to the optimum they came.

    The defaults below are for exact fitness. Sampled lives and contests have their own, which the
    result's provenance records.

    With --out, a long run keeps a checkpoint there, and the same command resumes it.
    """
    from evobrain.cli import output
    from evobrain.studies.evolve import plan

    output.deliver_run(partial(plan, eb.load(model, **parameters)), settings, as_json, out, overwrite)


@click.command()
@click.argument("brain")
@options.study_options
def score(
    brain: str, model: str, parameters: dict[str, str], as_json: bool, out: Path | None, overwrite: bool
) -> None:
    """Score BRAIN (a brain file or a saved result) in MODEL."""
    from evobrain.cli import output

    output.deliver(eb.score(brain, eb.load(model, **parameters)), as_json, out, overwrite)


@click.command()
@click.argument("brain")
@click.argument("table")
@click.option(
    "--allow-unseen", is_flag=True, help="Act even on sense data that the brain has no weights for."
)
@options.as_json
def act(brain: str, table: str, allow_unseen: bool, as_json: bool) -> None:
    """Print BRAIN's action on each row of TABLE, as CSV."""
    from evobrain.cli import output
    from evobrain.files.spreadsheets import write_csv

    acted = eb.act(brain, table, allow_unseen=allow_unseen)
    lines, actions = acted["line"].values.tolist(), acted["action"].values.tolist()
    if as_json:
        output.print_json({"line": lines, "action": actions})
    else:
        write_csv(sys.stdout, [("line", "action"), *zip(lines, actions, strict=True)])
