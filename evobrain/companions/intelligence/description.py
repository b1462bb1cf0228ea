"""Universal intelligence, and an evolved learner."""

from typing import Any

import xarray as xr

from evobrain.results.description import Parts, heading, labelled, nested, table


def record(result: xr.Dataset) -> dict[str, Any]:
    if result.attrs["study"] == "evolve_learner":
        intervals = {name: result[name] for name in ("interval", "rival_interval", "lead_interval")}
        return intervals | {"weights": nested(result["weights"])}
    if "agent" not in result.dims:
        return {name: result[name] for name in ("agent", "interval")}
    labels = result["agent"].values.tolist()
    return {
        "agents": [
            {name: own[name] for name in ("agent", "score", "error", "interval", "discarded")}
            | {name: labelled(own[name], labels) for name in ("lead", "lead_interval")}
            for own in (result.sel(agent=label) for label in labels)
        ]
    }


def summary(result: xr.Dataset) -> Parts:
    sample = f"{int(result['programs']):,} programs of {int(result['cycles']):,} cycles, seed {result['seed'].item()}"
    if result.attrs["study"] == "evolve_learner":
        rows = [
            ("evolved", *_estimate(result["score"], result["interval"])),
            ("q-lambda", *_estimate(result["rival_score"], result["rival_interval"])),
            ("lead", *_estimate(result["lead"], result["lead_interval"])),
        ]
        trained = f"The mean brain of generation {int(result['chosen_generation']):,} of {int(result['generations']):,} scored {float(result['training_score']):.2f} on its {int(result['training']):,} training programs."
        scores = table(("", "score", "95% interval"), rows, right=(1, 2))
        return [heading(f"An evolved learner on a fresh sample: {sample}"), "", scores, "", trained]

    agents, lines = result if "agent" in result.dims else result.expand_dims("agent"), []
    for place in range(agents.sizes["agent"]):
        own = agents.isel(agent=place)
        lead = _estimate(own["lead"][place - 1], own["lead_interval"][place - 1]) if place else ()
        lines.append(
            (
                own["agent"].item(),
                *_estimate(own["score"], own["interval"]),
                f"{int(own['discarded']):,}",
                *lead,
            )
        )
    headings = (
        "agent",
        "score",
        "95% interval",
        "discarded",
        *("over the last", "95% interval") * (len(lines) > 1),
    )
    return [heading(f"Universal intelligence: {sample}"), "", table(headings, lines, right=range(1, 6))]


def _estimate(mean: xr.DataArray, interval: xr.DataArray) -> tuple[str, str]:
    return f"{float(mean):.2f}", "{:.2f} to {:.2f}".format(*interval.values)
