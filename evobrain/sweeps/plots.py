"""A sweep's means and intervals, against what was varied."""

from itertools import cycle
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from evobrain.errors import unknown
from evobrain.results.saving import provenance
from evobrain.results.style import INK, colours, legend_below, shortened, some_of, styled
from evobrain.sweeps.bifurcations import draw_branches

# What theory says of each simulated figure
THEORY = {"best": "optimum", "mean": "optimum", "basis_optimum": "optimum"}
MEANINGS = {
    "best": "fitness of the best brain",
    "mean": "mean fitness of the population",
    "converged": "share of runs converged",
    "strategy": "share of the action",
}
MOST_IN_LEGEND = 12


def plot_sweep(
    result: xr.Dataset, axes: Axes | None = None, *, y: str | None = None, x: str | None = None
) -> Axes:
    """The mean of `y` over replicates with its 95% interval, and theory beside it where there is one.

    `x` is a varied name, by default the first with numbers for values. Every other gets a line for each value.
    """
    varied, figures = list(provenance(result)["vary"]), _figures(result)
    y = y or figures[0]
    varied = [name for name in varied if name in result.dims]
    x = x or next((name for name in varied if result[name].dtype.kind in "if"), varied[0] if varied else None)
    if f"{y}_mean" not in result:
        raise unknown("figure", y, figures)
    if x is not None and x not in result[f"{y}_mean"].dims:
        raise unknown("dimension", x, result[f"{y}_mean"].dims)
    names = [f"{y}_{part}" for part in ("mean", "low", "high")]
    theory = [name for name in [f"{THEORY.get(y)}_mean"] if name in result]
    # In a contest, theory is every equilibrium. A sweep of `ess` has nothing else.
    listed = "strategy" if "equilibrium" in result[y].dims else "equilibria"
    branching, solved = y == "strategy" and "stability" in result, "equilibrium" in result[y].dims
    table = result[[*names, *theory, y, *[listed, "stability"] * branching]]
    table, x = (table.expand_dims(runs=["all"]), "runs") if x is None else (table, x)
    numeric = table[x].dtype.kind in "if"
    table = table.sortby(x) if numeric else table
    mirrored = table.sizes.get("action") == 2  # the second action is the mirror image of the first
    table = table.isel(action=[0]) if mirrored else table
    places = table[x].values if numeric else np.arange(table.sizes[x])
    others = [str(name) for name in table[names[0]].dims if name not in (x, "equilibrium")]
    lines = list(np.ndindex(*(table.sizes[name] for name in others)))
    handles: list[Any] = []
    kinds: dict[Any, Any] = {}  # of theory, each once
    divided = y == "strategy" and not solved and _divided(result)
    with styled(axes) as axes:
        for n, (index, colour, marker) in enumerate(
            zip(lines, colours(len(lines)), cycle("os^Dv"), strict=False)
        ):
            line = table.isel(dict(zip(others, index, strict=True)))
            label = ", ".join(
                f"{name} = {shortened(line[name].item(), 20)}"
                for name in others
                if line[name].item() != "any"
            )
            label = label or ("simulated" if theory else y.replace("_", " "))
            at = places + (0 if numeric else 0.3 * (n - (len(lines) - 1) / 2) / len(lines))
            style: dict[str, Any] = {"color": colour, "marker": marker, "lw": 1.2, "ms": 5}
            if solved:  # equilibria of an earlier format have no stability, and so no branches
                shown = line[names[0]].transpose(x, ...).values
                axes.plot(at, shown, ls="", color=colour, marker="" if branching else marker)
                handles.append(Line2D([], [], color=colour, label=label))
            elif divided:
                axes.plot(
                    at,
                    line[y].transpose(x, ...).values,
                    ls="",
                    alpha=0.35,
                    color=colour,
                    marker=marker,
                    ms=10,
                    mew=0,
                )
                handles.append(Line2D([], [], ls="", label=label, **style))
            else:
                mean, low, high = (line[name].values for name in names)
                bars = np.maximum([mean - low, high - mean], 0)
                handles.append(
                    axes.errorbar(at, mean, bars, ls="-" if numeric else "", capsize=3, label=label, **style)
                )
            if branching:
                first = line.isel(replicate=(line["stability"] != "").any("equilibrium").argmax("replicate"))
                drawn = draw_branches(
                    axes,
                    at,
                    first[listed].transpose(x, ...),
                    first["stability"].transpose(x, ...),
                    colour if solved else INK,
                    numeric,
                )
                kinds |= {handle.get_label(): handle for handle in drawn}
            for name in theory:
                dashes = {"ls": "--"} if numeric else {"ls": "", "marker": "_", "ms": 14}
                kinds["optimum"] = axes.plot(
                    places, line[name].values, color=INK, lw=1, zorder=3, label="Bayes optimum", **dashes
                )[0]  # type: ignore[arg-type]
        if not numeric:
            axes.set_xticks(places, [shortened(name, 24) for name in table[x].values])
            axes.set_xlim(-0.5, len(places) - 0.5)
        elif places[0] > 0 and places[-1] >= 30 * places[0] and np.median(places) < places[-1] / 4:
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")
        if result[y].attrs.get("yes_or_no"):
            axes.set_ylim(-0.03, 1.03)
        axes.set(xlabel=shortened(x), ylabel=MEANINGS.get(y, y.replace("_", " ")))
        replicates = result.sizes["replicate"]
        means = f"Mean of {replicates}, with 95% interval" if replicates > 1 else "One run at each point"
        axes.set_title(
            "Equilibria" if solved else f"Each of {replicates} runs, which end apart" if divided else means
        )
        legend_below(axes, [*some_of(handles, MOST_IN_LEGEND), *kinds.values()])
    return axes


def _divided(result: xr.Dataset) -> bool:
    """Whether runs at some point ended by different equilibria, so that their mean is no population's."""
    return "ess" in result and bool(
        (result["ess"].max("replicate") - result["ess"].min("replicate") > 1e-9).any()
    )


def draw(result: xr.Dataset, figure: Figure) -> None:
    shown = _figures(result)[:2]
    for y, axes in zip(shown, figure.subplots(1, len(shown), squeeze=False)[0], strict=True):
        plot_sweep(result, axes, y=y)
    figure.suptitle(f"{shortened(result.attrs['model'])}: {result['seed'].size:,} runs", fontweight="bold")


def _figures(result: xr.Dataset) -> list[str]:
    """What can be drawn, the most telling first."""
    names = [
        str(name)
        for name in result.data_vars
        if name != "equilibria" and f"{name}_mean" in result and "replicate" in result[name].dims
    ]
    first = ["strategy", "best", "converged", "basis_optimum", "optimum", "gap", "ess_count"]
    return [name for name in first if name in names] + [name for name in names if name not in first]
