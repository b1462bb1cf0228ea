"""The commands on contests: ess, replicator and fixation."""

from pathlib import Path
from typing import Any

import click

import evobrain as eb
from evobrain.cli import options


def _deliver(
    study: str,
    model: str,
    parameters: dict[str, str],
    as_json: bool,
    out: Path | None,
    overwrite: bool,
    **settings: Any,
) -> None:
    from evobrain.cli import output

    output.deliver(getattr(eb, study)(eb.load(model, **parameters), **settings), as_json, out, overwrite)


@click.command()
@options.study_options
@click.option(
    "--population", type=int, help="So many animals, which never meet themselves.  [default: infinite]"
)
def ess(**given: Any) -> None:
    """List the equilibria of the contest MODEL, and say which are evolutionarily stable.

    MODEL may also be a payoff matrix in a .csv file, or a Gambit .nfg file.
    """
    _deliver("ess", **given)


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
@click.option("--mutation", type=float, default=0.0, help="The chance that a child takes another action.")
@click.option(
    "--baseline",
    type=float,
    help="With mutation, the payoff that leaves no offspring.  [default: 0, or the lowest if below]",
)
def replicator(start: dict[str, str], **given: Any) -> None:
    """Follow the replicator equation in the contest MODEL."""
    _deliver("replicator", start=start or None, **given)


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
    _deliver("fixation", **given)
