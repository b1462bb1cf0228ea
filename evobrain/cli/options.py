"""Options that several commands share."""

from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import click

from evobrain.evolution.options import OPTIONS, Option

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


def _one_or_assignments(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> Any:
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
    callback=_one_or_assignments,
    metavar="B",
    help="table, linear, pairs, polynomial:DEGREE, fourier:N, radial:N, posterior, factors, synergy or constant; or ACTION=B, repeated for each action.",
)


def declared(*names: str) -> Callable[[Command], Command]:
    """These options of an evolution, from their one declaration."""
    return together(
        *(_declared(name, *OPTIONS[name]) for name in names if OPTIONS[name][1].typed_as is not None)
    )


def _declared(name: str, kind: Any, option: Option) -> Any:
    flag = f"--{name.replace('_', '-')}"
    text = option.help + f"  [default: {option.default}]" * bool(option.default)
    if option.typed_as == "on/off":
        return click.option(f"{flag}/{OFF.get(name, f'--no-{name}')}", default=None, help=text)
    if kind is bool:
        return click.option(flag, is_flag=True, default=None, help=text)
    if name in REPEATED:
        flag, read = REPEATED[name]
        return click.option(flag, name, multiple=True, callback=read, metavar=option.typed_as, help=text)
    typed = kind if kind in (int, float) else float if option.typed_as == "FLOAT" else str
    return click.option(
        flag, type=typed, metavar=option.typed_as or "|".join(option.choices) or None, help=text
    )


OFF = {"sees_reward": "--blind-to-reward"}
REPEATED = {"schedule": ("--schedule", _schedule), "prices": ("--price", _prices)}

evolution = together(basis, declared(*OPTIONS))
lifetime = declared("horizon", "discount", "sees_reward")
at = click.option(
    "--at",
    multiple=True,
    callback=_one_or_assignments,
    metavar="ACTION=SHARE",
    help="In a contest, the population's strategy; repeat it, or name one action.  [default: the ESS]",
)

table_file = together(
    click.option("--columns", metavar="A,B,...", callback=names, help="Names, for a file with no header."),
    click.option("--missing", multiple=True, metavar="WORD", help="It means a missing reading; repeat it."),
    click.option("--decimal", type=click.Choice([".", ","]), help="Where 1,234 leaves it open."),
    click.option("--encoding", metavar="NAME", help="If not UTF-8, UTF-16 or Windows-1252."),
    click.option("--sheet", metavar="NAME", help="Of a workbook with several tables."),
)
