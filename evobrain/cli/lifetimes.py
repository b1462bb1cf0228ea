"""The commands on environments, and the options that solve, evolve and landscape take for one."""

from pathlib import Path
from typing import Any

import click

import evobrain as eb
from evobrain.cli import options

terms = options.together(
    click.option("--horizon", type=int, metavar="H", help="In an environment, a life has H actions."),
    click.option("--discount", type=float, help="Replaces the environment's own."),
    click.option(
        "--sees-reward/--blind-to-reward", default=None, help="Whether the agent perceives its rewards."
    ),
)
solving = options.together(
    terms,
    click.option("--average", is_flag=True, default=None, help="The long-run reward per cycle."),
    click.option("--precision", type=float, help="With a hidden state, stop when the bounds are this close."),
)


@click.command()
@options.study_options
def classify(
    model: str, parameters: dict[str, str], as_json: bool, out: Path | None, overwrite: bool
) -> None:
    """Place the environment MODEL in Legg's taxonomy."""
    from evobrain.cli import output

    output.deliver(eb.classify(eb.load(model, **parameters)), as_json, out, overwrite)


@click.command()
@click.argument("environments", nargs=-1, required=True)
@click.option(
    "--agent", "agents", multiple=True, help="Repeat for each.  [default: random, freq, q, optimist]"
)
@click.option("--cycles", type=int, help="In each life.  [default: 10000]")
@click.option("--lives", type=int, help="For each agent in each environment.  [default: 100]")
@options.seed
@options.delivery
def compare(
    environments: tuple[str, ...], as_json: bool, out: Path | None, overwrite: bool, **settings: Any
) -> None:
    """Compare learners across ENVIRONMENTS, against the optimal informed agent."""
    from evobrain.cli import output

    output.deliver(eb.compare(environments, **options.given(settings)), as_json, out, overwrite)
