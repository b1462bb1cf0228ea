"""The commands on Hopfield networks: hopfield and control."""

from typing import Any

import click

from evobrain.cli import options
from evobrain.cli.running import run_evolution, run_study


@click.command()
@click.argument("problem", metavar="FILE")
@click.option(
    "--learning", metavar="always|good", help="At every step, or only from good states.  [default: always]"
)
@click.option("--rate", type=float, help="What a lesson adds to a weight.  [default: scaled to the problem]")
@click.option("--resets", type=int, help="In each of the three phases.  [default: 1000]")
@click.option("--steps", type=int, help="For each node in a reset.  [default: 20]")
@click.option(
    "--replicates", type=int, help="Runs behind the shares.  [default: 20, or fewer if they are long]"
)
@options.seed
@click.option("--solver-seconds", type=float, help="Allowed for proving the optimum.  [default: 3]")
@click.option("--colours", type=int, help="Of a map.")
@click.option("--weighting", metavar="equal|proper|length", help="Of a map's clauses.")
@options.delivery
def hopfield(**given: Any) -> None:
    """Let a Hopfield network optimise itself on the clauses in FILE.

    FILE is DIMACS (.cnf or .wcnf), or a .toml description of liars or of a map.
    """
    run_study("hopfield", **given)


@click.command()
@options.study_options
@click.option(
    "--drive",
    "drives",
    multiple=True,
    metavar="CLAUSE",
    help="Such as 'colour=red -> eat'; repeat it.  [default: each sense level urges each action]",
)
@click.option("--hidden", multiple=True, metavar="NAME", help="A variable that is neither sense nor action.")
@click.option(
    "--weight",
    "weights",
    type=float,
    multiple=True,
    help="One for all drives, or one for each.  [default: evolved]",
)
@click.option("--learning", metavar="none|habit|reward", help="Hebbian learning in youth.  [default: none]")
@click.option("--encounters", type=int, help="In that youth.  [default: 200]")
@click.option("--rate", type=float, help="Of that learning.  [default: 16]")
@click.option("--population", type=int, help="Brains in a generation.  [default: 256]")
@click.option(
    "--generations",
    type=int,
    help="Run exactly this many.  [default: until converged, at most 1000; 100 with learning]",
)
@options.seed
def control(**given: Any) -> None:
    """Evolve the weights of a Hopfield controller's drives in MODEL, and give its regret."""
    from evobrain.companions.hopfield.studies.control import assemble

    if given["weights"]:
        run_study("control", **given)
    else:
        run_evolution(assemble, **given)
