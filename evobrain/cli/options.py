"""Options that several commands share."""

from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import click

Command = Callable[..., Any]


def assignments(
    context: click.Context | None, option: click.Parameter | None, given: tuple[str, ...]
) -> dict[str, str]:
    pairs = {}
    for text in given:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not (name and equals and value) or name in pairs:
            raise click.BadParameter(f"expected NAME=VALUE, each name once, got {text!r}", context, option)
        pairs[name] = value
    return pairs


def names(context: click.Context, option: click.Parameter, given: str | None) -> list[str] | None:
    return [name.strip() for name in given.split(",")] if given else None


def out(purpose: str) -> Any:
    folder = click.Path(file_okay=False, path_type=Path)
    return click.option("--out", type=folder, metavar="FOLDER", help=purpose)


overwrite = click.option("--overwrite", is_flag=True, help="Replace a different result in that folder.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")


parameters = click.option(
    "--set",
    "parameters",
    multiple=True,
    callback=assignments,
    metavar="NAME=VALUE",
    help="Override a parameter.",
)


def together(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda made, decorate: decorate(made), reversed(decorators), command)


seed = click.option("--seed", type=int, help="Fixes the result.  [default: drawn and reported]")
delivery = together(
    as_json,
    out("Save the result and its figure here."),
    overwrite,
)
study_options = together(click.argument("model"), parameters, delivery)


def _basis(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
    return (
        given[0] if len(given) == 1 and "=" not in given[0] else assignments(context, option, given) or None
    )


def _schedule(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
    try:
        steps = {
            name: [step.split(":") for step in text.split(",")]
            for name, text in assignments(context, option, given).items()
        }
        return {
            name: {int(when): float(value) for when, value in pairs} for name, pairs in steps.items()
        } or None
    except ValueError:
        raise click.BadParameter("expected NAME=GENERATION:VALUE,GENERATION:VALUE,...") from None


def _prices(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
    return {
        sense: click.FLOAT(cost, option, context)
        for sense, cost in assignments(context, option, given).items()
    } or None


basis = click.option(
    "--basis",
    multiple=True,
    callback=_basis,
    metavar="B",
    help="table, linear, pairs, polynomial:DEGREE, fourier:N, radial:N, posterior, factors, synergy or constant; or ACTION=B, repeated for each action.",
)

evolution = together(
    basis,
    click.option("--population", type=int, help="Brains in a generation.  [default: 256]"),
    click.option(
        "--generations", type=int, help="Run exactly this many.  [default: until converged, at most 10000]"
    ),
    seed,
    click.option("--algorithm", metavar="ga|cma", help="A genetic algorithm or CMA-ES.  [default: ga]"),
    click.option(
        "--selection", metavar="NAME", help="tournament, truncation or proportional.  [default: tournament]"
    ),
    click.option("--tournament-size", type=int, help="Entrants in each tournament.  [default: 4]"),
    click.option("--truncation", type=float, help="The share that breeds under truncation.  [default: 0.25]"),
    click.option(
        "--baseline", type=float, help="The fitness that leaves no offspring under proportional selection."
    ),
    click.option("--elite", type=int, help="The fittest few, copied unchanged.  [default: 1]"),
    click.option("--crossover/--no-crossover", default=None, help="Uniform crossover.  [default: on]"),
    click.option("--mutation-size", type=float, help="A mutation's standard deviation.  [default: varied]"),
    click.option("--mutation-rate", type=float, help="The chance that a weight mutates.  [default: varied]"),
    click.option("--founders", metavar="BRAIN", help="Every founder is a copy of this brain."),
    click.option(
        "--subspace",
        type=int,
        metavar="K",
        help="Confine the population to K random directions of the weights.",
    ),
    click.option(
        "--new-genes", metavar="B", help="A larger basis, whose other functions may arise as new genes."
    ),
    click.option(
        "--gene-rate", type=float, help="The chance that a child gains or loses one.  [default: 0.001]"
    ),
    click.option("--gene-cost", type=float, help="What each costs in fitness.  [default: 0]"),
    click.option(
        "--split",
        is_flag=True,
        default=None,
        help="Find the best brain that the basis allows, even if that takes long.",
    ),
    click.option(
        "--trace", is_flag=True, default=None, help="Record the population's path through the landscape."
    ),
    click.option(
        "--encounters", type=int, metavar="N", help="Each brain lives N sampled encounters a generation."
    ),
    click.option(
        "--schedule",
        multiple=True,
        callback=_schedule,
        metavar="NAME=G:V,...",
        help="A parameter's value V from generation G on.",
    ),
    click.option(
        "--shared",
        is_flag=True,
        default=None,
        help="One state for each whole generation; choice is then stochastic.",
    ),
    click.option(
        "--stochastic", is_flag=True, default=None, help="Brains choose by chance, with weights for the odds."
    ),
    click.option(
        "--price",
        "prices",
        multiple=True,
        callback=_prices,
        metavar="SENSE=COST",
        help="A sense that brains may do without, and its cost.",
    ),
    click.option(
        "--percepts",
        type=int,
        metavar="K",
        help="Brains see the sense through K percepts, whose boundaries evolve.",
    ),
    click.option("--boundaries", type=int, metavar="B", help="The number of those boundaries."),
    click.option("--ordered", is_flag=True, default=None, help="Percepts keep the order of the sense."),
)

lifetime = together(
    click.option("--horizon", type=int, metavar="H", help="In an environment, a life has H actions."),
    click.option("--discount", type=float, help="Replaces the environment's own."),
    click.option(
        "--sees-reward/--blind-to-reward", default=None, help="Whether the agent perceives its rewards."
    ),
)

table_file = together(
    click.option("--columns", metavar="A,B,...", callback=names, help="Names, for a file with no header."),
    click.option("--missing", multiple=True, metavar="WORD", help="It means a missing reading; repeat it."),
    click.option("--decimal", type=click.Choice([".", ","]), help="Where 1,234 leaves it open."),
    click.option("--encoding", metavar="NAME", help="If not UTF-8, UTF-16 or Windows-1252."),
    click.option("--sheet", metavar="NAME", help="Of a workbook with several tables."),
)
