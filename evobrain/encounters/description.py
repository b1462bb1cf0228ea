"""The optimum, an evolution or a score in an encounter."""

import math
from typing import Any

import xarray as xr

import evobrain as eb
from evobrain.results.description import (
    Parts,
    Table,
    along,
    columns,
    figures,
    fitness_format,
    heading,
    nested,
    plus_or_minus,
    table,
    verdict,
)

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


# The studies whose answer is a few arrays along one dimension
ARRAYS = {
    "wrong_prior": ("believed", ("fitness", "regret")),
    "implied_prior": ("state", ("implied", "lowest", "highest")),
    "sense_worth": ("sense", ("worth", "alone")),
}


def summary(result: xr.Dataset) -> Parts:
    if (study := result.attrs["study"]) in ARRAYS:
        return [
            heading(f"{result.attrs['model']}: {study.replace('_', ' ')}"),
            "",
            along(result, *ARRAYS[study]),
        ]
    parts: Parts = [heading(_title(result)), _method(result), "", _values(result)]
    if "regret" in result:
        parts += ["", verdict(_verdict(result), result["converged"])]
    if "optimal_strategy" in result and "datum" in result.coords and result.sizes["datum"] <= MOST_DATA:
        parts += ["", _strategies(result)]
    if "front_fitness" in result:
        front = (
            (str(count), f"{value:.6g}")
            for count, value in columns(result, "front_functions", "front_fitness")
        )
        parts += ["", table(("functions used", "the best fitness found"), front)]
    if "policy" in result:
        parts += ["", heading("The optimal policy"), result.attrs["policy_in_words"]]
        small = (
            result.sizes["datum"] <= MOST_DATA
            and result.sizes["state"] + result.sizes["action"] <= MOST_COLUMNS
        )
        parts += ["", _data(result)] if small else []
    return parts


def record(result: xr.Dataset) -> dict[str, Any]:
    _, arrays = ARRAYS.get(result.attrs["study"], ("", ()))
    fields = {name: nested(result[name]) for name in arrays}
    if "policy" in result:
        fields = {
            "policy": nested(result["policy"]),
            "policy_in_words": result.attrs["policy_in_words"].splitlines(),
        }
    if "optimal_strategy" in result and "datum" in result.coords:
        fields |= {name: nested(result[name]) for name in ("strategy", "optimal_strategy")}
    if "front_fitness" in result:
        fields |= {name: result[name] for name in ("front_functions", "front_fitness")}
    if "kept" in result:
        fields["kept"] = nested(result["kept"])
    return fields


def _strategies(result: xr.Dataset) -> Table:
    def mixture(shares: list[float]) -> str:
        taken = zip(result["action"].values, shares, strict=True)
        return ", ".join(f"{action} {share:.3f}" for action, share in taken if share >= 5e-4)

    rows = (
        (datum, *map(mixture, both))
        for datum, *both in columns(result, "datum", "strategy", "optimal_strategy")
    )
    return table(("datum", "the population chooses", "the optimum chooses"), rows)


def _title(result: xr.Dataset) -> str:
    counts = {name: result.sizes[name] for name in ("state", "sense", "action") if name in result.sizes} | {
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
    shown, rows = fitness_format(result), []
    for name, (label, meaning) in ROWS.items():
        if name == "basis_optimum" and result.get("converged", False):
            continue
        if name in result and not result[name].dims and math.isfinite(result[name]):
            if name == "mean" and "spread" in result:
                meaning = "the population, averaged over time"
            rows.append((label, shown(result[name]) + plus_or_minus(result.get(f"{name}_error")), meaning))
    return figures(rows)


def _verdict(result: xr.Dataset) -> str:
    judged, words = (
        ("mean_regret", "the population's mean regret") if "mean_regret" in result else ("regret", "regret")
    )
    regret, gap, tolerance = (float(result[name]) for name in (judged, "gap", "tolerance"))
    words += f" {regret:.4g}{plus_or_minus(result.get(f'{judged}_error'))}"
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
    posteriors = [f"P({state}|d)" for state in result["state"].values]
    headings = ["datum", "P", *posteriors, *(f"G({action})" for action in result["action"].values)]
    rows = (
        (datum, *("-" if math.isnan(x) else f"{x:.4g}" for x in (chance, *posterior, *G)))
        for datum, chance, posterior, G in columns(result, "datum", "probability", "posterior", "G")
    )
    return table(headings, rows, right=range(1, len(headings)))
