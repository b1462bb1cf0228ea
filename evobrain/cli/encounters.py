"""The commands on encounters: solve, evolve, score and act."""

import csv
import sys
from pathlib import Path
from typing import Any

import click

import evobrain as eb
from evobrain.cli import options


@click.command()
@options.study_options
def solve(model: str, parameters: dict[str, str], as_json: bool, out: Path | None, overwrite: bool) -> None:
    """Show the best possible brain for MODEL."""
    from evobrain.cli import output

    output.deliver(eb.solve(eb.load(model, **parameters)), as_json, out, overwrite)


@click.command()
@options.study_options
@click.option(
    "--basis",
    multiple=True,
    metavar="B",
    help="table, linear, pairs, polynomial:DEGREE, fourier:N, radial:N, posterior or constant; or ACTION=B, repeated for each action.",
)
@click.option("--population", type=int, help="Brains in a generation.  [default: 256]")
@click.option(
    "--generations", type=int, help="Run exactly this many.  [default: until converged, at most 10000]"
)
@click.option("--seed", type=int, help="Fixes the result.  [default: drawn and reported]")
@click.option("--algorithm", metavar="ga|cma", help="A genetic algorithm or CMA-ES.  [default: ga]")
@click.option(
    "--selection", metavar="NAME", help="tournament, truncation or proportional.  [default: tournament]"
)
@click.option("--tournament-size", type=int, help="Entrants in each tournament.  [default: 4]")
@click.option("--truncation", type=float, help="The share that breeds under truncation.  [default: 0.25]")
@click.option(
    "--baseline", type=float, help="The fitness that leaves no offspring under proportional selection."
)
@click.option("--elite", type=int, help="The fittest few, copied unchanged.  [default: 1]")
@click.option("--crossover/--no-crossover", default=None, help="Uniform crossover.  [default: on]")
@click.option("--mutation-size", type=float, help="A mutation's standard deviation.  [default: varied]")
@click.option("--mutation-rate", type=float, help="The chance that a weight mutates.  [default: varied]")
def evolve(
    model: str,
    parameters: dict[str, str],
    as_json: bool,
    out: Path | None,
    overwrite: bool,
    basis: tuple[str, ...],
    **settings: Any,
) -> None:
    """Evolve brains in MODEL, and say how close to the optimum they came."""
    from evobrain.cli import output
    from evobrain.studies.evolve import plan

    shared = len(basis) == 1 and "=" not in basis[0]
    wanted = basis[0] if shared else options.assignments(None, None, basis) or None
    given = {name: value for name, value in settings.items() if value is not None}
    evolution = plan(eb.load(model, **parameters), wanted, **given)
    output.claim(out, evolution.request, overwrite)
    with output.progress_bar(evolution.last_generation) as progress:
        run = evolution.run(progress)
    output.deliver(run, as_json, out, overwrite)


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

    acted = eb.act(brain, table, allow_unseen=allow_unseen)
    lines, actions = acted["line"].values.tolist(), acted["action"].values.tolist()
    if as_json:
        output.print_json({"line": lines, "action": actions})
    else:
        csv.writer(sys.stdout, lineterminator="\n").writerows(
            [("line", "action"), *zip(lines, map(output.inert, actions), strict=True)]
        )
