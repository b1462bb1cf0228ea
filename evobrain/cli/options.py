"""Options that several commands share."""

from collections.abc import Callable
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


as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object and nothing else.")


def study_options(command: Command) -> Command:
    """MODEL with --set, and how the result is printed and saved."""
    for option in (
        click.option("--overwrite", is_flag=True, help="Replace a different result in that folder."),
        click.option(
            "--out",
            type=click.Path(file_okay=False, path_type=Path),
            metavar="FOLDER",
            help="Save the result and its figure here.",
        ),
        as_json,
        click.option(
            "--set",
            "parameters",
            multiple=True,
            callback=assignments,
            metavar="NAME=VALUE",
            help="Override a parameter.",
        ),
        click.argument("model"),
    ):
        command = option(command)
    return command
