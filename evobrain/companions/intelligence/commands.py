"""The commands on universal intelligence: intelligence and evolve-learner."""

import importlib.util
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import click

from evobrain.cli import options
from evobrain.cli.running import run_evolution
from evobrain.errors import InputError, unknown

sampling = options.together(
    click.option("--cycles", type=int, default=1_000, show_default=True, help="The length of a life."),
    options.seed,
    options.delivery,
)


@click.command()
@click.argument("agents", metavar="AGENT...", nargs=-1, required=True)
@click.option("--programs", type=int, help="Each is lived twice.  [default: 10000; 1000 with a Python agent]")
@options.parameters
@sampling
def intelligence(
    agents: tuple[str, ...],
    parameters: dict[str, str],
    as_json: bool,
    out: Path | None,
    overwrite: bool,
    **settings: Any,
) -> None:
    """Estimate the universal intelligence of AGENT, or compare several on the same programs.

    AGENT is random, specialised, table, history, forward, freq, q or q-lambda; ladder, for all of those;
    the folder that evolve-learner saved; or FILE.py:CLASS, which runs your file.

    --set takes epsilon, alpha, gamma and lambda.
    """
    from evobrain.cli import output
    from evobrain.companions.intelligence.studies import Examination
    from evobrain.results.folders import claim

    destination = output.Destination(out, overwrite)
    found = [_agent(text) for text in agents]
    numbers = {name: click.FLOAT(value) for name, value in parameters.items()} or None
    examination = Examination(found if len(found) > 1 else found[0], parameters=numbers, **settings)
    if out:
        # A user's agent may have changed in code that no request records, so it never repeats a result.
        claim(out, examination.request | ({"code": "new"} if any(map(callable, found)) else {}), overwrite)
    with output.progress_bar(lambda *_: "Living in programs") as progress, redirect_stdout(sys.stderr):
        result = examination.run(progress)  # an agent's prints would spoil the JSON
    destination.deliver(result, as_json)


@click.command("evolve-learner")
@click.option("--training", type=int, help="The programs that evolution may use.  [default: 2000]")
@click.option("--batch", type=int, help="Of those, how many each generation lives in.  [default: 64]")
@click.option("--programs", type=int, help="The other programs, for the report.  [default: 10000]")
@click.option("--population", type=int, help="Brains in a generation.  [default: 24]")
@click.option("--generations", type=int, help="Run exactly this many.  [default: 40]")
@click.option("--algorithm", metavar="ga|cma", help="A genetic algorithm or CMA-ES.  [default: cma]")
@sampling
def evolve_learner(**given: Any) -> None:
    """Evolve a learning brain on one sample of programs, and score it on another.

    With --out, a long run keeps a checkpoint there, and the same command resumes it.
    """
    from evobrain.companions.intelligence.learner import assemble

    run_evolution(assemble, **given)


def _agent(text: str) -> Any:
    """Only here does a file's name run code, so that no saved result can."""
    if text.lower().endswith(".py"):
        raise InputError(f"{text}: expected FILE.py:CLASS, with the name of the agent's class")
    path, _, name = text.rpartition(":")
    if not path.endswith(".py"):
        return text
    if not Path(path).is_file():
        raise InputError(f"{path}: no such file")
    sys.path.insert(0, str(Path(path).resolve().parent))  # as when Python runs a script
    spec: Any = importlib.util.spec_from_file_location("agent_file", path)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    with redirect_stdout(sys.stderr):
        spec.loader.exec_module(module)
    defined = vars(module)
    if not callable(defined.get(name)):
        raise unknown(f"class in {path}", name, (key for key in defined if isinstance(defined[key], type)))
    return defined[name]
