"""The commands on contests: ess, replicator and fixation."""

from typing import Any

import click

from evobrain.cli import options
from evobrain.cli.running import run_study


@click.command()
@options.study_options
@click.option(
    "--population", type=int, help="So many animals, which never meet themselves.  [default: infinite]"
)
def ess(**given: Any) -> None:
    """List the equilibria of the contest MODEL, and say which are evolutionarily stable.

    MODEL may also be a payoff matrix in a .csv file, or a Gambit .nfg file.
    """
    run_study("ess", **given)


@click.command()
@options.study_options
@click.option(
    "--start",
    multiple=True,
    callback=options.assignments,
    metavar="ACTION=SHARE",
    help="Repeat for each action present.",
)
@click.option("--time", type=float, help="How long to follow the path.  [default: 100 / the stakes]")
@click.option(
    "--mutation-rate", type=float, help="The chance that a child takes another action.  [default: 0]"
)
@click.option(
    "--baseline",
    type=float,
    help="With mutation, the payoff that leaves no offspring.  [default: 0, or the lowest if below]",
)
def replicator(**given: Any) -> None:
    """Follow the replicator equation in the contest MODEL."""
    run_study("replicator", **given)


@click.command()
@options.study_options
@click.option("--population", type=int, required=True, help="So many animals, which never meet themselves.")
@click.option(
    "--process",
    default="pairwise",
    metavar="pairwise|moran",
    show_default=True,
    help="Imitation, or birth and death.",
)
@click.option("--intensity", type=float, help="Of selection in pairwise comparison.  [default: 1]")
@click.option(
    "--baseline", type=float, help="The payoff that leaves no offspring in the Moran process.  [default: 0]"
)
def fixation(**given: Any) -> None:
    """Give the chance that one mutant takes over, in the contest MODEL."""
    run_study("fixation", **given)
