"""The commands on landscapes: landscape, rays and scan."""

from typing import Any

import click

import evobrain as eb
from evobrain.cli import options
from evobrain.cli.running import run_study


@click.command()
@options.study_options
@options.at
@options.basis
@click.option("--cells", type=int, help="The most cells to enumerate.  [default: 200000]")
@click.option("--climbs", type=int, help="Hill climbs to allow for, where cells are too many.  [default: 32]")
@options.seed
@options.lifetime
def landscape(**given: Any) -> None:
    """Prove that a basis has one peak in MODEL, or show a trap.

    With --out, brain.json is the best brain found and witness.json the one on a lower peak.
    """
    from dataclasses import replace

    from evobrain.results.folders import WITNESS_NAME

    result, out = run_study("landscape", **given)
    if out and "witness" in result and result["verdict"] == "local-maxima":
        trapped = replace(
            eb.load_brain(result), weights=result["peak_weights"].values[int(result["witness"])]
        )
        eb.save(trapped, out / WITNESS_NAME, overwrite=True)


@click.command()
@options.study_options
@options.at
@options.basis
@click.option("--count", type=int, help="How many rays.  [default: 100]")
@click.option("--centre", metavar="BRAIN", help="Start from this brain.  [default: F = G]")
@options.seed
def rays(**given: Any) -> None:
    """Check exactly that fitness never rises along random rays from the optimum of MODEL."""
    run_study("rays", **given)


@click.command()
@options.study_options
@options.at
@click.argument("start")
@click.option("--end", metavar="BRAIN", help="Scan the segment to this brain.  [default: F = G]")
@click.option("--direction", metavar="BRAIN", help="Scan the ray along this brain's weights instead.")
def scan(**given: Any) -> None:
    """Show the exact fitness in MODEL along a straight line from the brain START."""
    run_study("scan", **given)
