"""The commands on Hopfield networks: hopfield and control."""

from pathlib import Path
from typing import Any

import click

import evobrain as eb
from evobrain.cli import options


@click.command()
@click.argument("file")
@click.option(
    "--learn", metavar="always|good", help="At every step, or only from good states.  [default: always]"
)
@click.option("--rate", type=float, help="What a lesson adds to a weight.  [default: scaled to the problem]")
@click.option("--resets", type=int, help="In each of the three phases.  [default: 1000]")
@click.option("--steps", type=int, help="For each node in a reset.  [default: 20]")
@click.option("--seeds", type=int, help="Runs behind the shares.  [default: 20, or fewer if they are long]")
@options.seed
@click.option("--solver-seconds", type=float, help="Allowed for proving the optimum.  [default: 3]")
@click.option("--colours", type=int, help="Of a map.")
@click.option("--weighting", metavar="equal|proper|length", help="Of a map's clauses.")
@options.delivery
def hopfield(file: str, as_json: bool, out: Path | None, overwrite: bool, **settings: Any) -> None:
    """Let a Hopfield network optimise itself on the clauses in FILE.

    FILE is DIMACS (.cnf or .wcnf), or a .toml description of liars or of a map.
    """
    from evobrain.cli import output

    with output.progress_bar() as show:
        progress = show and (lambda done, seeds: show(done, seeds, "Seed {:,} of {:,}", done, seeds))
        result = eb.hopfield(file, progress=progress, **options.given(settings))
    output.deliver(result, as_json, out, overwrite)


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
def control(
    model: str, parameters: dict[str, str], as_json: bool, out: Path | None, overwrite: bool, **settings: Any
) -> None:
    """Evolve the weights of a Hopfield controller's drives in MODEL, and give its regret."""
    from evobrain.cli import output

    with output.progress_bar() as show:
        total, words = settings["generations"], "Generation {:,}, regret {:.3g}"
        progress = show and (lambda now, regret: show(now, total, words, now, regret))
        result = eb.control(eb.load(model, **parameters), progress=progress, **options.given(settings))
    output.deliver(result, as_json, out, overwrite)
