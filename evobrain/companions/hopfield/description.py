"""Self-optimisation of a Hopfield network."""

import math
from typing import Any

import numpy as np
import xarray as xr

from evobrain.results.description import Parts, columns, heading, nested, table

MOST_VARIABLES = 100  # that are named


def record(result: xr.Dataset) -> dict[str, Any]:
    fields = {
        name: result[name] if np.isfinite(result[score]) else None
        for name, score in (("assignment", "best_seen"), ("final_assignment", "final"))
    }
    violated = [
        {
            "number": number,
            "clause": clause,
            "weight": weight if math.isfinite(weight) else "hard",
            "broken": broken,
        }
        for number, clause, weight, broken in columns(result, "violated", "clause", "clause_weight", "broken")
    ]
    colours = {"colour": nested(result["colour"])} if "colour" in result else {}
    return {**fields, "variables": result["variable"], "violated": violated, **colours}


def summary(result: xr.Dataset) -> Parts:
    variables, runs = result.sizes["variable"], int(result["replicates"])
    title = f"{result.attrs['model']}: {variables:,} variables, {int(result['clauses']):,} clauses ({int(result['hard_clauses']):,} hard), {result.sizes['node'] - variables:,} hidden nodes"
    method = f"Three phases of {result.sizes['reset']:,} resets, learning rate {float(result['rate']):.3g}, seed {result['seed'].item()}"
    scores: list[tuple[str, Any, Any]] = [
        ("best before learning", result["violated_weight"][0].min(), result["best_before_share"]),
        ("final state", result["final"], result["final_share"]),
        ("best seen", result["best_seen"], result["best_seen_share"]),
        ("exact optimum", result["optimum"], math.nan),
    ]
    rows = [
        (name, _weight(float(value)), "" if np.isnan(share) else f"{round(float(share) * runs)} of {runs}")
        for name, value, share in scores
    ]
    parts: Parts = [
        heading(title),
        method,
        "",
        table(("", "violated weight", "runs at the optimum"), rows, (1, 2)),
        "",
    ]
    if "colour" in result:
        parts.append(
            f"In the final map, borders violated: {int(result['violated_borders'])}; regions with no proper colour: {int(result['uncoloured_regions'])}."
        )
    if broken := [[clause] for clause, is_broken in columns(result, "clause", "broken") if is_broken]:
        parts.append(
            table(
                ["Learning broke these clauses, which the original weights would mend by one flip:"], broken
            )
        )
    else:
        parts.append("Learning broke no clause that one flip would mend.")
    if np.isfinite(result["best_seen"]) and variables <= MOST_VARIABLES:
        true = [name for name, literal in columns(result, "variable", "assignment") if literal > 0]
        parts.append(f"True in the best state seen: {', '.join(true) or 'nothing'}")
    return parts


def _weight(value: float) -> str:
    return "unknown" if math.isnan(value) else "no solution" if math.isinf(value) else f"{value:,.15g}"
