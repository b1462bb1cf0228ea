"""The commands on environments: classify and compare."""

from typing import Any

import click

from evobrain.cli import options
from evobrain.cli.running import run_study


@click.command()
@options.study_options
def classify(**given: Any) -> None:
    """Place the environment MODEL in Legg's taxonomy."""
    run_study("classify", **given)


@click.command()
@click.argument("environments", nargs=-1, required=True)
@click.option(
    "--agent", "agents", multiple=True, help="Repeat for each.  [default: random, freq, q, optimist]"
)
@click.option("--cycles", type=int, help="In each life.  [default: 10000]")
@click.option("--lives", type=int, help="For each agent in each environment.  [default: 100]")
@options.seed
@options.delivery
def compare(**given: Any) -> None:
    """Compare learners across ENVIRONMENTS, against the optimal informed agent."""
    run_study("compare", **given)
