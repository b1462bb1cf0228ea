"""The commands on the information in the senses: factors and atoms."""

from typing import Any

import click

from evobrain.cli import options
from evobrain.cli.running import run_study

reading = options.together(
    click.argument("model", metavar="TABLE_OR_MODEL"),
    click.option("--sense", "senses", multiple=True, metavar="NAME", help="Repeat it.  [default: all]"),
    click.option("--state", metavar="COLUMN", help="A table's column of states, which is not a sense."),
    click.option(
        "--weight",
        metavar="COLUMN",
        callback=lambda _context, _option, name: False if name == "false" else name,
        help="A table's column of counts or probabilities; false if none is.",
    ),
    click.option("--bins", type=int, help="Ranges for a continuous measurement.  [default: 4]"),
    click.option("--categorical", multiple=True, metavar="COLUMN", help="Its numbers are labels; repeat it."),
    click.option(
        "--numeric", multiple=True, metavar="COLUMN", help="Its 1.1 and 1.10 are one number; repeat it."
    ),
    click.option("--skip-missing-state", is_flag=True, default=None, help="Leave out rows with no state."),
    click.option("--ignore-case/--match-case", default=None, help="Whether Red and red are one level."),
    options.table_file,
    options.parameters,
)


@click.command()
@reading
@click.option(
    "--noise",
    type=float,
    metavar="SHARE",
    help="Of a sense's readings, that may be garbled; 0 is exact.  [default: 0, or 0.3 if noise hides the factors]",
)
@click.option(
    "--synergy",
    is_flag=False,
    flag_value="stochastic",
    type=click.Choice(["deterministic", "stochastic"]),
    help="Add synergistic variables to the pool; stochastic if no kind is named.",
)
@click.option("--largest", type=int, metavar="N", help="The most senses in one of those.  [default: all]")
@options.delivery
def factors(**given: Any) -> None:
    """Find what the senses of a table or a model share, as a hierarchy of factors."""
    run_study("factors", **given)


@click.command()
@reading
@click.option(
    "--measure", metavar="williams-beer|broja", help="broja is for two senses.  [default: williams-beer]"
)
@options.delivery
def atoms(**given: Any) -> None:
    """Split what up to four senses say about the state into redundant, unique and synergistic bits."""
    run_study("atoms", **given)
