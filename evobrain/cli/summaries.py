"""The short table that people read."""

import math
from typing import Any

import xarray as xr
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

import evobrain as eb

MOST_DATA, MOST_COLUMNS = 16, 8  # in the table of posteriors and G

ROWS = {
    "perfect_information": ("perfect information", "with the state known"),
    "optimum": ("optimum", "the best possible brain"),
    "basis_optimum": ("basis optimum", "the best brain in this basis"),
    "best": ("best", "the best evolved brain"),
    "fitness": ("fitness", "this brain"),
    "mean": ("mean", "the final population"),
    "requirement": ("requirement equation", "its policy, in the long run"),
    "blind": ("blind", "the best single action"),
    "holdout_best": ("hold-out: best", "the best evolved brain, on held-out rows"),
    "holdout_fitness": ("hold-out: fitness", "this brain, on held-out rows"),
    "holdout_blind": ("hold-out: blind", "the best single action, on held-out rows"),
}


def summary(result: xr.Dataset) -> list[RenderableType]:
    parts: list[RenderableType] = [Text(_heading(result), "bold"), Text(_method(result)), "", _values(result)]
    if "regret" in result:
        parts += ["", Text(_verdict(result), "bold green" if result["converged"] else "bold yellow")]
    if "optimal_strategy" in result and "datum" in result.coords and result.sizes["datum"] <= MOST_DATA:
        parts += ["", _strategies(result)]
    if "policy" in result:
        parts += ["", Text("The optimal policy", "bold"), Text(result.attrs["policy_in_words"])]
        small = (
            result.sizes["datum"] <= MOST_DATA
            and result.sizes["state"] + result.sizes["action"] <= MOST_COLUMNS
        )
        parts += ["", _data(result)] if small else []
    return parts


def record(result: xr.Dataset) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if "policy" in result:
        fields = {
            "policy": result["policy"].to_series().to_dict(),
            "policy_in_words": result.attrs["policy_in_words"].splitlines(),
        }
    if "optimal_strategy" in result and "datum" in result.coords:
        fields |= {
            name: result[name].to_series().unstack(sort=False).to_dict("index")
            for name in ("strategy", "optimal_strategy")
        }
    if "kept" in result:
        fields["kept"] = result["kept"].to_series().to_dict()
    return fields


def _strategies(result: xr.Dataset) -> Table:
    table = Table("datum", "the population chooses", "the optimum chooses", box=None, pad_edge=False)
    for datum in result["datum"].values:
        rows = (result[name].sel(datum=datum).to_series() for name in ("strategy", "optimal_strategy"))
        table.add_row(
            Text(datum),
            *(
                Text(", ".join(f"{action} {share:.3f}" for action, share in row[row >= 5e-4].items()))
                for row in rows
            ),
        )
    return table


def _heading(result: xr.Dataset) -> str:
    counts = {name: result.sizes[name] for name in ("state", "sense", "action")} | {
        "row": int(result.get("rows", 0))
    }
    words = {
        name: f"{count:,} {name}{'s' * (count != 1)}"
        for name, count in counts.items()
        if count or name != "row"
    }
    if "rows" in result:  # so that a column read as labels when it was meant as numbers shows
        words["sense"] += f" ({int(result['numeric'].sum())} numeric)"
    return f"{result.attrs['model']}: {', '.join(words.values())}"


def _method(result: xr.Dataset) -> str:
    if result.attrs["study"] == "solve":
        return "solved by the requirement equation"
    if result.attrs["study"] == "score":
        return f"a brain with the {result.attrs['basis']} basis"
    made = eb.provenance(result)
    settings = made["settings"]
    return f"{result.attrs['basis']} basis, {settings['algorithm']}, population {settings['population']:,}, {int(result['generations']):,} generations, seed {made['seed']}"


def _values(result: xr.Dataset) -> Table:
    # Enough digits to show a small gap on top of a large value.
    size, gap = abs(float(result["optimum"])), float(result["gap"])
    digits = min(15, 6 + (max(0, math.floor(math.log10(size / gap))) if size and gap else 0))
    table = Table(box=None, show_header=False, pad_edge=False)
    for justify in ("left", "right", "left"):
        table.add_column(justify=justify, overflow="fold")
    for name, (label, meaning) in ROWS.items():
        if name == "basis_optimum" and result.get("converged", False):
            continue
        if name in result and not result[name].dims and math.isfinite(result[name]):
            if name == "mean" and "spread" in result:
                meaning = "the population, over the last half of the run"
            table.add_row(
                label, f"{float(result[name]):.{digits}g}{_error(result, name)}", Text(meaning, "dim")
            )
    return table


def _error(result: xr.Dataset, name: str) -> str:
    return f" +/- {float(result[f'{name}_error']):.1g}" if f"{name}_error" in result else ""


def _verdict(result: xr.Dataset) -> str:
    judged, words = (
        ("mean_regret", "the population's mean regret") if "mean_regret" in result else ("regret", "regret")
    )
    regret, gap, tolerance = (float(result[name]) for name in (judged, "gap", "tolerance"))
    words += f" {regret:.4g}{_error(result, judged)}"
    if tolerance < gap:
        words += (
            f", {100 * regret / gap:.3g}% of optimum - blind (the target is {100 * tolerance / gap:.3g}%)"
        )
    if not result["converged"]:
        stuck = result.get("at_basis_optimum", False)
        return f"{'Reached the best that this basis allows' if stuck else 'Not converged'}: {words}"
    return (
        f"Converged in generation {int(result['converged_at']):,}: {words}"
        if "converged_at" in result
        else f"Converged: {words}"
    )


def _data(result: xr.Dataset) -> Table:
    table = Table(box=None, pad_edge=False)
    table.add_column("datum", overflow="fold")
    for heading in [
        "P",
        *(f"P({state}|d)" for state in result["state"].values),
        *(f"G({action})" for action in result["action"].values),
    ]:
        table.add_column(Text(heading), justify="right", overflow="fold")
    columns = (result[name].values for name in ("datum", "probability", "posterior", "G"))
    for datum, chance, posterior, G in zip(*columns, strict=True):
        table.add_row(Text(datum), *("-" if math.isnan(x) else f"{x:.4g}" for x in (chance, *posterior, *G)))
    return table
