"""The commands on encounters: solve, evolve, score and act."""

import sys
from typing import Any

import click

import evobrain as eb
from evobrain.cli import options
from evobrain.cli.running import keywords, run_evolution, run_study


@click.command()
@options.study_options
@options.at
@options.lifetime
@click.option("--average", is_flag=True, default=None, help="The long-run reward per cycle.")
@click.option("--precision", type=float, help="With a hidden state, stop when the bounds are this close.")
def solve(**given: Any) -> None:
    """Show the best possible brain for MODEL."""
    run_study("solve", **given)


@click.command()
@options.study_options
@options.evolution
def evolve(**given: Any) -> None:
    """Evolve brains in MODEL, and say how close to the optimum they came.

    The defaults below are for exact fitness. Sampled lives and contests have their own, which the
    result's provenance records.

    With --out, a long run keeps a checkpoint there, and the same command resumes it.
    """
    from evobrain.runs.evolve import assemble

    run_evolution(assemble, **given)


@click.command()
@click.argument("brain")
@options.study_options
@options.at
@options.lifetime
def score(**given: Any) -> None:
    """Score BRAIN (a brain file or a saved result) in MODEL."""
    run_study("score", **given)


@click.command()
@click.argument("brain")
@click.argument("table")
@click.option(
    "--allow-unseen", is_flag=True, help="Act even on sense data that the brain has no weights for."
)
@click.option("--seed", type=int, help="Fixes the actions of a softmax brain.")
@options.table_file
@options.as_json
def act(brain: str, table: str, as_json: bool, **reading: Any) -> None:
    """Print BRAIN's action on each row of TABLE, as CSV."""
    from evobrain.cli import output
    from evobrain.files.spreadsheets import write_csv

    acted = eb.act(brain, table, **keywords(reading))
    lines, actions = acted["line"].values.tolist(), acted["action"].values.tolist()
    if "seed" in acted and reading["seed"] is None:
        click.echo(f"These actions were drawn with the seed {acted['seed'].item()}", err=True)
    if as_json:
        output.print_json({"line": lines, "action": actions})
    else:
        write_csv(sys.stdout, [("line", "action"), *zip(lines, actions, strict=True)])
