"""The `evobrain` command."""

import atexit
import gc
import io
import sys
from importlib import import_module
from types import ModuleType
from typing import Any

import click

import evobrain
from evobrain.errors import InputError


class BadInput(click.ClickException):
    exit_code = 2


TOPICS = {
    title: import_module(f"evobrain.{module}")
    for title, module in {
        "Brains in a world": "runs.commands",
        "Landscapes": "landscapes.commands",
        "Contests": "games.commands",
        "Sequential decisions": "sequential.commands",
        "Experiments": "sweeps.commands",
        "Catalogue and figures": "cli.browsing",
        "Universal intelligence": "companions.intelligence.commands",
        "Hopfield brains": "companions.hopfield.commands",
        "Weakness and the stack": "companions.weakness.commands",
        "Abstraction factors": "companions.factors.commands",
    }.items()
}


def commands_in(module: ModuleType) -> list[click.Command]:
    return [command for command in vars(module).values() if isinstance(command, click.Command)]


class Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, module in TOPICS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:14}", c.get_short_help_str(200)) for c in commands_in(module)])

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack the letters of a label
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise BadInput(str(error)) from None
        except MemoryError:
            raise BadInput("out of memory; use a smaller model, basis or population") from None
        except KeyboardInterrupt:
            ctx.exit(130)  # click's own status would be 1, which means that a check failed


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(evobrain.__version__, prog_name="evobrain")
def main() -> None:
    """Evolve decision-making brains, and measure them against the Bayes optimum.

    MODEL is the path of a TOML file, or a name from `evobrain models`.
    """


for module in TOPICS.values():
    for command in commands_in(module):
        main.add_command(command)


def run() -> None:
    """The program. A short one would otherwise spend a fifth of its time searching its imports for garbage."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    main()
