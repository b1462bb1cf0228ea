"""Landscapes, rays and scans, for people and as JSON."""

import math
from typing import Any

import numpy as np
import xarray as xr
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

MOST_ROWS = 12
LISTS = {
    "landscape": ("peaks", "plateau_cells", "basin_cells", "arrivals", "autocorrelation"),
    "rays": (),
    "scan": ("breakpoints", "fitness"),
}
COLOURS = {"single-peak": "green", "local-maxima": "yellow", "unknown": "default"}


def summary(result: xr.Dataset) -> list[RenderableType]:
    return {"landscape": _landscape, "rays": _rays, "scan": _scan}[result.attrs["study"]](result)


def record(result: xr.Dataset) -> dict[str, Any]:
    fields: dict[str, Any] = {
        name: [None if math.isnan(value) else value for value in result[name].values.tolist()]
        for name in LISTS[result.attrs["study"]]
        if name in result
    }
    if result.attrs["study"] != "landscape":
        return fields
    fields |= {
        name: int(result[name]) for name in ("witness", "dimensions", "cells") if result[name].notnull()
    }
    if "witness" in fields:
        fields["witness_weights"] = result["peak_weights"].values[fields["witness"]].tolist()
    return fields | {"weights": result["weights"].values.tolist(), "evidence": result.attrs["evidence"]}


def _landscape(result: xr.Dataset) -> list[RenderableType]:
    verdict, dimensions = str(result["verdict"].item()), float(result["dimensions"])
    size = "" if math.isnan(dimensions) else f", {dimensions:.0f} effective weight{'s' * (dimensions != 1)}"
    low, high = (_number(result, result[f"basis_optimum_{end}"]) for end in ("low", "high"))
    allowed = low if result["basis_optimum"].notnull() else f"{low} to {high}"
    figures = [
        ("optimum", _number(result, result["optimum"]), "the best possible brain"),
        ("basis optimum", allowed, "the best brain in this basis"),
        ("blind", _number(result, result["blind"]), "the best single action"),
        ("neutrality", f"{float(result['neutrality']):.1%}", "of mutations change nothing"),
        ("correlation length", f"{float(result['correlation_length']):.3g}", "steps of a random walk"),
        (
            "fitness-distance",
            f"{float(result['fitness_distance_correlation']):.2f}",
            "correlation with the angle from the best",
        ),
    ]
    parts: list[RenderableType] = [
        Text(
            f"{result.attrs['model']}: {result.attrs['basis']} basis{size}, seed {result['seed'].item()}",
            "bold",
        ),
        "",
        Text(verdict, f"bold {COLOURS[verdict]}"),
        Text(result.attrs["evidence"]),
        "",
        _table(
            None, [(name, value, Text(meaning, "dim")) for name, value, meaning in figures if value != "nan"]
        ),
    ]
    counts = {"plateau_cells": "cells", "basin_cells": "cells in its basin", "arrivals": "climbs"}
    counts = {name: heading for name, heading in counts.items() if name in result}
    if not counts or not result.sizes["peak"]:
        return parts
    rows = [
        (
            f"{peak}{' (witness)' * bool(peak == result['witness'])}",
            _number(result, result["peaks"][peak]),
            *(f"{int(result[name][peak]):,}" for name in counts),
        )
        for peak in range(min(MOST_ROWS, result.sizes["peak"]))
    ]
    return [*parts, "", _table(["peak", "fitness", *counts.values()], rows), *_more(result.sizes["peak"])]


def _rays(result: xr.Dataset) -> list[RenderableType]:
    count, rising = int(result["rays"]), int(result["rising_rays"])
    outcome = (
        Text("Fitness never rises, overall or on any datum.", "bold green")
        if result["passed"]
        else Text(
            f"Fitness rises on {rising:,} of them, by up to {float(result['largest_rise']):.3g}. A datum's own fitness rises {int(result['rising_data']):,} times.",
            "bold yellow",
        )
    )
    heading = f"{result.attrs['model']}: {count:,} rays in the {result.attrs['basis']} basis, with {int(result['breakpoints']):,} breakpoints, seed {result['seed'].item()}"
    return [Text(heading, "bold"), "", outcome]


def _scan(result: xr.Dataset) -> list[RenderableType]:
    starts, fitness = np.r_[0, result["breakpoints"].values], result["fitness"].values
    rows = [
        (f"{t:.6g}", _number(result, value)) for t, value in zip(starts[:MOST_ROWS], fitness, strict=False)
    ]
    heading = f"{result.attrs['model']}: from {_number(result, fitness[0])} to {_number(result, fitness[-1])}; steps up {int(result['rises']):,}, down {int(result['falls']):,}"
    return [Text(heading, "bold"), "", _table(["from t", "fitness"], rows), *_more(len(fitness))]


def _number(result: xr.Dataset, value: Any) -> str:
    """With enough digits to show a small gap on top of a large value, and none of rounding noise."""
    size, gap = abs(float(result["optimum"])), float(result["gap"])
    digits = min(15, 6 + (max(0, math.floor(math.log10(size / gap))) if size and gap else 0))
    return f"{float(value) if abs(float(value)) > 1e-13 * max(size, gap) else 0:.{digits}g}"


def _table(header: list[str] | None, rows: list[Any]) -> Table:
    table = Table(box=None, show_header=bool(header), pad_edge=False)
    for place, heading in enumerate(header or ["", "", ""]):
        table.add_column(
            heading, justify="right" if place == 1 or (header and place) else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*row)
    return table


def _more(count: int) -> list[str]:
    return [f"and {count - MOST_ROWS:,} more"] * (count > MOST_ROWS)
