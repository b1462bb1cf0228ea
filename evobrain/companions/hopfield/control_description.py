"""A controller's drives, an agent's needs, and sentences."""

from typing import Any

import xarray as xr

from evobrain.results.description import (
    Parts,
    along,
    columns,
    figures,
    fitness_format,
    heading,
    plus_or_minus,
    table,
    verdict,
)


def record(result: xr.Dataset) -> dict[str, Any]:
    if result.attrs["study"] != "control":
        return {}
    return {
        "drives": [
            {"drive": drive, "weight": weight} for drive, weight in columns(result, "drive", "drive_weight")
        ]
    }


def summary(result: xr.Dataset) -> Parts:
    if result.attrs["study"] == "needs":
        words = "Every need is kept met" if result["met"] else "A need goes unmet"
        return [verdict(words, result["met"]), "", along(result, "need", ["share"])]
    if result.attrs["study"] == "sentences":
        return [heading("After the last step"), "", along(result.isel(step=-1), "sentence", ["truth"])]
    evolved = (
        f"evolved for {int(result['generations']):,} generations" if "generations" in result else "given"
    )
    names = {
        "optimum": "the best possible brain",
        "fitness": "this controller",
        "blind": "the best single action",
    }
    words = f"Regret {float(result['regret']):.4g}{plus_or_minus(result['regret_error'])}: {'at' if result['converged'] else 'short of'} the optimum"
    drives = sorted(columns(result, "drive", "drive_weight"), key=lambda row: -row[1])
    shown = fitness_format(result)
    return [
        heading(f"{result.attrs['model']}: a controller with {len(drives):,} drives"),
        f"Weights {evolved}, seed {result['seed'].item()}",
        "",
        figures((name, shown(result[name]), meaning) for name, meaning in names.items()),
        "",
        verdict(words, result["converged"]),
        "",
        table(("drive", "weight"), [(drive, f"{weight:.3g}") for drive, weight in drives], [1]),
    ]
