"""Landscapes, rays and scans."""

import math
from typing import Any

import numpy as np
import xarray as xr

from evobrain.results.description import (
    Parts,
    Text,
    columns,
    figures,
    fitness_format,
    heading,
    table,
    verdict,
)

MOST_PEAKS = 12
LISTS = {
    "landscape": ("peaks", "plateau_cells", "basin_cells", "arrivals", "autocorrelation"),
    "rays": (),
    "scan": ("breakpoints", "fitness"),
}
TONES = {"single-peak": "good", "local-maxima": "doubtful", "unknown": "heading"}


def summary(result: xr.Dataset) -> Parts:
    return {"landscape": _landscape, "rays": _rays, "scan": _scan}[result.attrs["study"]](result)


def record(result: xr.Dataset) -> dict[str, Any]:
    fields: dict[str, Any] = {name: result[name] for name in LISTS[result.attrs["study"]] if name in result}
    if result.attrs["study"] != "landscape":
        return fields
    fields |= {
        name: int(result[name]) for name in ("witness", "dimensions", "cells") if result[name].notnull()
    }
    if "witness" in fields:
        fields["witness_weights"] = result["peak_weights"][fields["witness"]]
    return fields | {"weights": result["weights"], "evidence": result.attrs["evidence"]}


def _landscape(result: xr.Dataset) -> Parts:
    found, dimensions = str(result["verdict"].item()), float(result["dimensions"])
    size = "" if math.isnan(dimensions) else f", {dimensions:.0f} effective weight{'s' * (dimensions != 1)}"
    shown = fitness_format(result)
    low, high = (shown(result[f"basis_optimum_{end}"]) for end in ("low", "high"))
    allowed = low if result["basis_optimum"].notnull() else f"{low} to {high}"
    distance = f"{float(result['fitness_distance_correlation']):.2f}"
    rows = [
        ("optimum", shown(result["optimum"]), "the best possible brain"),
        ("basis optimum", allowed, "the best brain in this basis"),
        ("blind", shown(result["blind"]), "the best single action"),
        ("neutrality", f"{float(result['neutrality']):.1%}", "of mutations change nothing"),
        ("correlation length", f"{float(result['correlation_length']):.3g}", "steps of a random walk"),
        ("fitness-distance", distance, "correlation with the angle from the best"),
    ]
    title = f"{result.attrs['model']}: {result.attrs['basis']} basis{size}, seed {result['seed'].item()}"
    parts: Parts = [heading(title), "", Text(found, TONES[found]), result.attrs["evidence"], ""]
    parts.append(figures(row for row in rows if row[1] != "nan"))
    counts = {"plateau_cells": "cells", "basin_cells": "cells in its basin", "arrivals": "climbs"}
    counts = {name: words for name, words in counts.items() if name in result}
    if not counts or not result.sizes["peak"]:
        return parts
    witness = float(result["witness"])
    peaks = [
        (f"{peak}{' (witness)' * (peak == witness)}", shown(value), *(f"{int(n):,}" for n in sizes))
        for peak, (value, *sizes) in enumerate(columns(result, "peaks", *counts))
    ]
    return [*parts, "", table(["peak", "fitness", *counts.values()], peaks, range(1, 4), MOST_PEAKS)]


def _rays(result: xr.Dataset) -> Parts:
    title = f"{result.attrs['model']}: {int(result['rays']):,} rays in the {result.attrs['basis']} basis, with {int(result['breakpoints']):,} breakpoints, seed {result['seed'].item()}"
    words = (
        "Fitness never rises, overall or on any datum."
        if result["passed"]
        else f"Fitness rises on {int(result['rising_rays']):,} of them, by up to {float(result['largest_rise']):.3g}. A datum's own fitness rises {int(result['rising_data']):,} times."
    )
    return [heading(title), "", verdict(words, result["passed"])]


def _scan(result: xr.Dataset) -> Parts:
    starts, values = np.r_[0, result["breakpoints"].values], result["fitness"].values
    shown = fitness_format(result)
    rows = ((f"{t:.6g}", shown(value)) for t, value in zip(starts, values, strict=True))
    title = f"{result.attrs['model']}: from {shown(values[0])} to {shown(values[-1])}; steps up {int(result['rises']):,}, down {int(result['falls']):,}"
    return [heading(title), "", table(["from t", "fitness"], rows, [1], MOST_PEAKS)]
