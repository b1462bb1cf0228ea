"""Results about Hopfield networks, as tables for people and as JSON."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import xarray as xr
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

MOST_ROWS, MOST_VARIABLES = 16, 100


def record(result: xr.Dataset) -> dict[str, Any]:
    if result.attrs["study"] == "control":
        return {
            "drives": [
                {"drive": drive, "weight": weight}
                for drive, weight in _columns(result, "drive", "drive_weight")
            ]
        }
    fields = {
        name: result[name].values.tolist() if np.isfinite(result[score]) else None
        for name, score in (("assignment", "best_seen"), ("final_assignment", "final"))
    }
    violated = [
        {
            "number": number,
            "clause": clause,
            "weight": weight if math.isfinite(weight) else "hard",
            "broken": broken,
        }
        for number, clause, weight, broken in _columns(
            result, "violated", "clause", "clause_weight", "broken"
        )
    ]
    colours = {"colour": dict(_columns(result, "region", "colour"))} if "colour" in result else {}
    return {**fields, "variables": result["variable"].values.tolist(), "violated": violated, **colours}


def summary(result: xr.Dataset) -> list[RenderableType]:
    return _control(result) if result.attrs["study"] == "control" else _hopfield(result)


def _hopfield(result: xr.Dataset) -> list[RenderableType]:
    variables, seeds = result.sizes["variable"], int(result["seeds"])
    heading = f"{result.attrs['model']}: {variables:,} variables, {int(result['clauses']):,} clauses ({int(result['hard_clauses']):,} hard), {result.sizes['node'] - variables:,} hidden nodes"
    method = f"Three phases of {result.sizes['reset']:,} resets, learning rate {float(result['rate']):.3g}, seed {result['seed'].item()}"
    scores: list[tuple[str, Any, Any]] = [
        ("best before learning", result["violated_weight"][0].min(), result["best_before_share"]),
        ("final state", result["final"], result["final_share"]),
        ("best seen", result["best_seen"], result["best_seen_share"]),
        ("exact optimum", result["optimum"], math.nan),
    ]
    rows = [
        (name, _weight(float(value)), "" if np.isnan(share) else f"{round(float(share) * seeds)} of {seeds}")
        for name, value, share in scores
    ]
    parts: list[RenderableType] = [Text(heading, "bold"), Text(method), ""]
    parts += [_table(("", "violated weight", "seeds at the optimum"), rows), ""]
    if "colour" in result:
        parts += [
            Text(
                f"In the final map, borders violated: {int(result['violated_borders'])}; regions with no proper colour: {int(result['uncoloured_regions'])}."
            )
        ]
    broken = [clause for clause, is_broken in _columns(result, "clause", "broken") if is_broken]
    if broken:
        parts += [Text("Learning broke these clauses, which the original weights would mend by one flip:")]
        parts += [Text(f"  {clause}") for clause in broken[:MOST_ROWS]] + _rest(len(broken))
    else:
        parts += [Text("Learning broke no clause that one flip would mend.")]
    if np.isfinite(result["best_seen"]) and variables <= MOST_VARIABLES:
        literals = _columns(result, "variable", "assignment")
        parts += [
            Text(
                "True in the best state seen: "
                + (", ".join(name for name, x in literals if x > 0) or "nothing")
            )
        ]
    return parts


def _control(result: xr.Dataset) -> list[RenderableType]:
    evolved = (
        f"evolved for {int(result['generations']):,} generations" if "generations" in result else "given"
    )
    names = {"optimum": "optimum", "fitness": "this controller", "blind": "best blind action"}
    error = f" \N{PLUS-MINUS SIGN} {float(result['regret_error']):.2g}" * bool(result["regret_error"])
    verdict = f"Regret {float(result['regret']):.4g}{error}: {'at' if result['converged'] else 'short of'} the optimum"
    drives = sorted(_columns(result, "drive", "drive_weight"), key=lambda row: -row[1])
    return [
        Text(f"{result.attrs['model']}: a controller with {len(drives):,} drives", "bold"),
        Text(f"Weights {evolved}, seed {result['seed'].item()}"),
        "",
        _table(("", "value"), [(label, f"{float(result[name]):.6g}") for name, label in names.items()]),
        "",
        Text(verdict, "bold green" if result["converged"] else "bold yellow"),
        "",
        _table(("drive", "weight"), [(drive, f"{weight:.3g}") for drive, weight in drives[:MOST_ROWS]]),
        *_rest(len(drives)),
    ]


def _columns(result: xr.Dataset, *names: str) -> list[tuple[Any, ...]]:
    return list(zip(*(result[name].values.tolist() for name in names), strict=True))


def _weight(value: float) -> str:
    return "unknown" if math.isnan(value) else "no solution" if math.isinf(value) else f"{value:,.15g}"


def _rest(count: int) -> list[RenderableType]:
    return [Text(f"  and {count - MOST_ROWS:,} more, which --json lists")] if count > MOST_ROWS else []


def _table(headings: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> Table:
    table = Table(*headings, box=None, pad_edge=False)
    for column in table.columns[1:]:
        column.justify = "right"
    for row in rows:
        table.add_row(*map(Text, row))
    return table
