"""A sweep's means, and in JSON every run."""

import math
from typing import Any

import numpy as np
import xarray as xr

import evobrain as eb
from evobrain.results.description import Parts, heading, table
from evobrain.sweeps.tables import tidy_rows, varied

MOST_FIGURES = 3
FIRST = ("strategy", "optimum", "regret", "converged", "basis_optimum", "blind")


def summary(result: xr.Dataset) -> Parts:
    made, keys = eb.provenance(result), varied(result)
    if made["of"] == "ess" and "stability" in result:
        return [heading(f"{result.attrs['model']}: equilibria"), "", _equilibria(result, keys)]
    header, *rows = tidy_rows(result, by_run=False)
    means = [name for name in header[len(keys) :] if name.partition("[")[0].endswith("_mean")]
    rank = {f"{name}_mean": place for place, name in enumerate(FIRST)}
    means = sorted(means, key=lambda name: rank.get(name.partition("[")[0], len(rank)))[:MOST_FIGURES]
    headings = (*keys, *(_renamed(name, "") for name in means))
    lines = (
        (*(row[key] for key in keys), *(_figure(row, name) for name in means))
        for row in (dict(zip(header, row, strict=True)) for row in rows)
    )
    title = f"{result.attrs['model']}: {result['seed'].size:,} runs of {made['of']}, seed {made['seed']}"
    method = (
        f"means of {made['replicates']}, with 95% intervals"
        if made["replicates"] > 1
        else "one run at each point"
    )
    return [heading(title), method, "", table(headings, lines, right=range(len(headings)))]


def _equilibria(result: xr.Dataset, keys: list[str]) -> Any:
    first, rows = result.isel(replicate=0), []
    for *place, number in np.argwhere(first["stability"].values != ""):
        point = first.isel(dict(zip(keys, place, strict=True)))
        chances = first["strategy"].values[(*place, number)]
        shares = "; ".join(
            ", ".join(f"{x:.4g}" for x in row[row > 0]) for row in chances if not np.isnan(row).all()
        )
        found = first["equilibrium"].values[number], shares, point["stability"].values[number]
        rows.append((*(point[key].item() for key in keys), *found))
    return table((*keys, "actions", "their chances", "stability"), rows)


def _renamed(column: str, suffix: str) -> str:
    name, bracket, entry = column.partition("[")
    return name.removesuffix("_mean") + suffix + bracket + entry


def _figure(row: dict[str, Any], column: str) -> str:
    mean, low, high = (row[_renamed(column, suffix)] for suffix in ("_mean", "_low", "_high"))
    if mean == "":
        return "-"
    if low == "" or math.isclose(low, high, rel_tol=1e-12):
        return f"{mean:.6g}"
    even = math.isclose(mean - low, high - mean, rel_tol=1e-3)
    return f"{mean:.5g} +/- {high - mean:.2g}" if even else f"{mean:.3g} ({low:.2g} to {high:.2g})"


def record(result: xr.Dataset) -> dict[str, Any]:
    header, *rows = tidy_rows(result, by_run=True)
    kinds = {name: bool for name, array in result.data_vars.items() if array.attrs.get("yes_or_no")}
    runs = [
        {
            name: None if cell == "" else kinds.get(name, lambda same: same)(cell)
            for name, cell in zip(header, row, strict=True)
            if name in result.variables
        }
        for row in rows
    ]
    if "strategy" in result and result["strategy"].dims[-3:] == ("replicate", "datum", "action"):
        data, actions = (result[name].values.tolist() for name in ("datum", "action"))
        for run, shares in zip(
            runs, result["strategy"].values.reshape(len(runs), len(data), -1), strict=True
        ):
            run["strategy"] = {
                datum: dict(zip(actions, row.tolist(), strict=True))
                for datum, row in zip(data, shares, strict=True)
                if not np.isnan(row).any()
            }
    header, *rows = tidy_rows(result, by_run=False)
    points = [
        {name: None if cell == "" else cell for name, cell in zip(header, row, strict=True)} for row in rows
    ]
    return {
        "seed": eb.provenance(result)["seed"],
        "failed": int(result["failed"].sum()),
        "runs": runs,
        "summary": points,
    }
