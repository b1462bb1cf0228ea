"""Results about tasks, as tables for people and as JSON."""

from decimal import Decimal
from typing import Any

import numpy as np
import xarray as xr

from evobrain.companions.weakness.results import exact
from evobrain.errors import listing
from evobrain.results.description import Parts, Text, heading, plus_or_minus, table, verdict

COUNTS = ("utility", "utility_bound", "language_size", "possible_outputs", "correct_outputs")
SHOWN = {
    "arithmetic": {"extent": "extent", "rate": "rate", "false_positives": "false positives"},
    "generalise": {"holdout_regret": "held-out regret", "extent": "extent", "length": "rules"},
}


def record(result: xr.Dataset) -> dict[str, Any]:
    study = result.attrs["study"]
    if study == "weakness":
        counts = {name: exact(result[name])[0] for name in COUNTS}
        return _policies(result) | counts | (_collectives(result) if "member_of" in result else {})
    if study == "stack":
        return {"layers": _layers(result)}
    if study == "propositions":
        return {
            "checks": result.drop_vars("seed").to_dataframe().reset_index(names="name").to_dict("records")
        }
    return {"cells": _cells(result), "leads": _cells(result, leads=True)}


def summary(result: xr.Dataset) -> Parts:
    own = {"weakness": _task, "stack": _stack, "propositions": _checks}
    return own.get(result.attrs["study"], _trials)(result)


def _policies(result: xr.Dataset) -> dict[str, Any]:
    policies: dict[str, Any] = dict.fromkeys(result["proxy"].values.tolist())
    for place, proxy in enumerate([] if result["over_constrained"] else policies):
        weakness, bound, exponent = (
            exact(result[n])[place] for n in ("weakness", "proxy_bound", "log2_probability")
        )
        policies[proxy] = {
            "programs": _labels(result["program"], result[proxy]),
            "weakness": weakness,
            "proved": bool(result["proved"].values[place]),  # indexing a DataArray would import Dask
            "bound": bound,
            "log2_probability": exponent,
        }
    return policies


def _collectives(result: xr.Dataset) -> dict[str, Any]:
    collectives = [
        {
            "parts": _labels(result["part"], result["member_of"] == number),
            "programs": _labels(result["program"], result["collective_policy"][number]),
            "weakness": weakness,
            "proved": bool(result["collective_proved"][number]),
            "bound": int(result["collective_bound"][number]),
        }
        for number, weakness in enumerate(exact(result["collective_weakness"]))
    ]
    return {"collectives": collectives, "without_policy": _labels(result["part"], result["member_of"] < 0)}


def _layers(result: xr.Dataset) -> list[dict[str, Any]]:
    return [
        {
            "vocabulary_size": int(result["vocabulary_size"][layer]),
            "programs": weakness
            and _labels(result["program_name"], result["in_policy"] & (result["program_layer"] == layer)),
            "weakness": weakness,
            "utility": utility,
            "splintered": bool(result["splintered"][layer]),
            "discarded": _labels(result["state"], result["role"][layer] == "discarded"),
            "proved": bool(result["proved"][layer]),
        }
        for layer, (weakness, utility) in enumerate(
            zip(exact(result["weakness"]), exact(result["utility"]), strict=True)
        )
    ]


def _cells(result: xr.Dataset, leads: bool = False) -> list[dict[str, Any]]:
    """A record for each cell and proxy, or with `leads` for each cell."""
    names = [str(name) for name in result.data_vars if ("_lead" in str(name)) == leads]
    axes = result["extent_lead" if leads else "extent"].dims
    means = result[[name for name in names if result[name].dims and "trial" not in result[name].dims]]
    cells = [
        means.isel(dict(zip(axes, place, strict=True)))
        for place in np.ndindex(*(result.sizes[a] for a in axes))
    ]
    return [
        {str(name): value.values.tolist() for name, value in cell.variables.items() if name != "bound"}
        for cell in cells
    ]


def _task(result: xr.Dataset) -> Parts:
    fields = record(result)
    title = (
        f"{result.attrs['model']}: {result.sizes['program']:,} programs on {result.sizes['state']:,} states"
    )
    sizes = f"Statements: {_count(fields['language_size'])}; possible outputs: {_count(fields['possible_outputs'])}; correct: {_count(fields['correct_outputs'])}"
    parts: Parts = [heading(title), sizes, ""]
    if result["over_constrained"]:
        parts += [verdict("No policy is correct: the task is over-constrained.", False)]
    else:
        rows = [
            (
                proxy + _mark(found),
                _statement(found),
                _count(found["weakness"]),
                _count(found["log2_probability"], "2^"),
            )
            for proxy, found in _policies(result).items()
        ]
        parts += [table(("", "policy", "weakness", "chance of generalising"), rows, (2, 3)), ""]
        parts += [
            Text(
                f"Utility {'at least ' * (not fields['weakest']['proved'])}{_count(fields['utility'])}",
                "heading",
            )
        ]
    if collectives := fields.get("collectives"):
        groups = [
            (listing(c["parts"], 8) + _mark(c), _statement(c), _count(c["weakness"])) for c in collectives
        ]
        parts += ["", table(("parts that share a policy", "their weakest", "weakness"), groups, [2])]
    if fields.get("without_policy"):
        parts += [Text(f"With no policy even alone: {listing(fields['without_policy'])}")]
    return parts


def _stack(result: xr.Dataset) -> Parts:
    rows = [
        (
            f"{number}{_mark(layer)}",
            _count(layer["vocabulary_size"]),
            *(
                (_statement(layer), _count(layer["weakness"]), _count(layer["utility"]))
                if layer["weakness"]
                else ("none", "", "")
            ),
            listing(layer["discarded"], 8) if layer["discarded"] else "",
        )
        for number, layer in enumerate(_layers(result))
    ]
    title = f"{result.attrs['model']}: {'over-constrained' if result['over_constrained'] else 'every layer has a policy'}"
    return [
        heading(title),
        "",
        table(("layer", "programs", "policy", "weakness", "utility", "discarded"), rows, (1, 3, 4)),
    ]


def _checks(result: xr.Dataset) -> Parts:
    parts: Parts = [
        Text(f"{result.attrs['model']}: Bennett's claims, seed {result['seed'].item()}", "heading")
    ]
    for check in record(result)["checks"]:
        style = {"fails": "doubtful", "untested": "heading"}.get(check["verdict"], "good")
        tally = f"False in {check['failures']:,} of {check['cases']:,} cases; the control ({check['control']}) in {check['control_failures']:,}."
        parts += [
            "",
            Text(f"{check['name']}: {check['verdict']}", style),
            Text(f"{check['claim']}."),
            Text(tally),
        ]
        parts += [Text(check["counter_example"], "aside")] * bool(check["failures"])
    return parts


def _trials(result: xr.Dataset) -> Parts:
    shown, rows = SHOWN[result.attrs["study"]], []
    for cell in _cells(result):
        place = f"{cell.get('operation', '')[:3]} {cell['examples']:,}".strip() * (cell["proxy"] == "weakest")
        figures = [f"{cell[name]:.3g}{plus_or_minus(np.ptp(cell[f'{name}_interval']) / 2)}" for name in shown]
        last = cell.get("published_extent") or (cell["proxy"] != "random" and cell.get("proved"))
        rows.append((place, cell["proxy"], *figures, f"{last:.2f}" if isinstance(last, float) else ""))
    title = f"{result.attrs['model']}: {int(result['trials']):,} trials a cell, seed {result['seed'].item()}"
    headings = ("examples", "policy", *shown.values(), "proved" if "proved" in result else "published extent")
    return [
        heading(title),
        Text("Means, with half the width of their 95% intervals"),
        "",
        table(headings, rows, range(2, 6), len(rows)),
    ]


def _labels(labels: xr.DataArray, chosen: xr.DataArray) -> list[str]:
    return labels.values[chosen.values].tolist()


def _statement(found: dict[str, Any]) -> str:
    return "{" + ", ".join(found["programs"]) + "}"


def _mark(found: dict[str, Any]) -> str:
    return "" if found["proved"] else " (best found)"


def _count(count: int | None, prefix: str = "") -> str:
    if count is None:
        return "not counted"
    return prefix + (f"{count:,}" if abs(count) < 10**15 else f"{Decimal(count):.4g}")
