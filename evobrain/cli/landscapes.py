"""The commands on landscapes: landscape, rays and scan."""

from pathlib import Path
from typing import Any

import click

import evobrain as eb
from evobrain.cli import lifetimes, options


@click.command()
@options.study_options
@options.basis
@click.option("--cells", type=int, help="The most cells to enumerate.  [default: 200000]")
@click.option("--climbs", type=int, help="Hill climbs to allow for, where cells are too many.  [default: 32]")
@options.seed
@lifetimes.terms
def landscape(
    model: str, parameters: dict[str, str], as_json: bool, out: Path | None, overwrite: bool, **settings: Any
) -> None:
    """Prove that a basis has one peak in MODEL, or show a trap.

    With --out, brain.json is the best brain found and witness.json the one on a lower peak.
    """
    from dataclasses import replace

    from evobrain.cli import output
    from evobrain.files.folders import WITNESS_NAME

    result = eb.landscape(eb.load(model, **parameters), **options.given(settings))
    output.deliver(result, as_json, out, overwrite)
    if out and "witness" in result and result["verdict"] == "local-maxima":
        weights = result["peak_weights"].values[int(result["witness"])]
        eb.save(replace(eb.load_brain(result), weights=weights), out / WITNESS_NAME, overwrite=True)


@click.command()
@options.study_options
@options.basis
@click.option("--count", type=int, help="How many rays.  [default: 100]")
@click.option("--centre", metavar="BRAIN", help="Start from this brain.  [default: F = G]")
@options.seed
def rays(
    model: str, parameters: dict[str, str], as_json: bool, out: Path | None, overwrite: bool, **settings: Any
) -> None:
    """Check exactly that fitness never rises along random rays from the optimum of MODEL."""
    from evobrain.cli import output

    output.deliver(eb.rays(eb.load(model, **parameters), **options.given(settings)), as_json, out, overwrite)


@click.command()
@options.study_options
@click.argument("start")
@click.option("--end", metavar="BRAIN", help="Scan the segment to this brain.  [default: F = G]")
@click.option("--direction", metavar="BRAIN", help="Scan the ray along this brain's weights instead.")
def scan(
    model: str, parameters: dict[str, str], as_json: bool, out: Path | None, overwrite: bool, **settings: Any
) -> None:
    """Show the exact fitness in MODEL along a straight line from the brain START."""
    from evobrain.cli import output

    output.deliver(eb.scan(eb.load(model, **parameters), **options.given(settings)), as_json, out, overwrite)
