"""Results about universal intelligence, as tables for people and as JSON."""

import math
from typing import Any

import xarray as xr
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text


def record(result: xr.Dataset) -> dict[str, Any]:
    if result.attrs["study"] == "evolve_learner":
        intervals = {name: _plain(result[name]) for name in ("interval", "rival_interval", "lead_interval")}
        return intervals | {"weights": result["weights"].to_series().to_dict()}
    if "agent" not in result.dims:
        return {"agent": result["agent"].item(), "interval": _plain(result["interval"])}
    labels = result["agent"].values.tolist()
    return {
        "agents": [
            {name: _plain(own[name]) for name in ("agent", "score", "error", "interval", "discarded")}
            | {name: dict(zip(labels, _plain(own[name]), strict=True)) for name in ("lead", "lead_interval")}
            for own in (result.sel(agent=label) for label in labels)
        ]
    }


def summary(result: xr.Dataset) -> list[RenderableType]:
    sample = f"{int(result['programs']):,} programs of {int(result['cycles']):,} cycles, seed {result['seed'].item()}"
    if result.attrs["study"] == "evolve_learner":
        table = _table("", "Score", "95% interval")
        table.add_row("evolved", *_figures(result["score"], result["interval"]))
        table.add_row("q-lambda", *_figures(result["rival_score"], result["rival_interval"]))
        table.add_row("lead", *_figures(result["lead"], result["lead_interval"]))
        trained = f"The mean brain of generation {int(result['chosen_generation']):,} of {int(result['generations']):,} scored {float(result['training_score']):.2f} on its {int(result['training']):,} training programs."
        return [Text(f"An evolved learner on a fresh sample: {sample}\n", "bold"), table, "", trained]

    agents = result if "agent" in result.dims else result.expand_dims("agent")
    compared = agents.sizes["agent"] > 1
    table = _table(
        "Agent", "Score", "95% interval", "Discarded", *("Over the last", "95% interval") * compared
    )
    for place in range(agents.sizes["agent"]):
        own = agents.isel(agent=place)
        lead = _figures(own["lead"][place - 1], own["lead_interval"][place - 1]) if place else ()
        figures = _figures(own["score"], own["interval"])
        table.add_row(Text(own["agent"].item()), *figures, f"{int(own['discarded']):,}", *lead)
    return [Text(f"Universal intelligence: {sample}\n", "bold"), table]


def _table(first: str, *others: str) -> Table:
    table = Table(first, box=None, pad_edge=False)
    for heading in others:
        table.add_column(heading, justify="right")
    return table


def _figures(mean: xr.DataArray, interval: xr.DataArray) -> tuple[str, str]:
    return f"{float(mean):.2f}", "{:.2f} to {:.2f}".format(*interval.values)


def _plain(value: Any) -> Any:
    """Lists and numbers, with None for NaN."""
    value = value.values.tolist() if isinstance(value, xr.DataArray) else value
    if isinstance(value, list):
        return list(map(_plain, value))
    return None if isinstance(value, float) and math.isnan(value) else value
