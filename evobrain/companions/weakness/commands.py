"""The commands on Bennett's tasks: weakness, stack, propositions, arithmetic and generalise."""

from typing import Any

import click

from evobrain.cli import options
from evobrain.cli.running import run_study

budget = click.option("--budget", type=int, help="Steps for each search.  [default: 20000000]")


@click.command()
@click.argument("task")
@budget
@options.delivery
def weakness(**given: Any) -> None:
    """Find the weakest and the shortest correct policy of the TOML file TASK, or how it splinters."""
    run_study("weakness", **given)


@click.command()
@click.argument("task")
@click.option(
    "--proxy", metavar="weakest|shortest", help="The policy that each layer takes.  [default: weakest]"
)
@budget
@options.delivery
def stack(**given: Any) -> None:
    """Learn the layers in the TOML file TASK, each in the vocabulary that the one below induces."""
    run_study("stack", **given)


@click.command()
@click.argument("task")
@click.option("--cases", type=int, help="The most to try for each claim.  [default: 5000]")
@options.seed
@options.delivery
def propositions(**given: Any) -> None:
    """Check each reading of Bennett's propositions on the small vocabulary in the TOML file TASK."""
    run_study("propositions", **given)


@click.command()
@click.option(
    "--examples", type=int, multiple=True, help="Rows to learn from; repeat it.  [default: 6, 10, 14]"
)
@click.option("--trials", type=int, help="In each cell of the table.  [default: 128]")
@click.option("--clauses", metavar="prime|all", help="Those that a policy may hold.  [default: prime]")
@options.seed
@options.delivery
def arithmetic(**given: Any) -> None:
    """Repeat Bennett's experiment on two-bit addition and multiplication, by exact search."""
    run_study("arithmetic", **given)


@click.command()
@options.study_options
@click.option(
    "--holdout", type=float, multiple=True, help="The share of the data held out; repeat it.  [default: 0.5]"
)
@click.option("--depth", type=int, help="The most readings in a rule's condition.  [default: 2]")
@click.option("--trials", type=int, help="For each share.  [default: 20]")
@click.option("--budget", type=int, help="Steps for each search.  [default: 500000]")
@options.seed
def generalise(**given: Any) -> None:
    """Compare the weakest and the shortest policy on sense data of MODEL that they have not seen."""
    run_study("generalise", **given)
