"""The figure that goes with each result about a contest."""

from collections.abc import Callable

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from evobrain.games.plots.invasibility import has_invasibility, plot_invasibility
from evobrain.games.plots.shares import plot_along_sense, plot_mixing, plot_shares
from evobrain.games.plots.simplex import has_simplex, plot_simplex
from evobrain.landscapes.plots import plot_landscape
from evobrain.results.style import BLUE, INK, ORANGE, colours, legend_below, shortened

MOST_BARS = 24


def draw(result: xr.Dataset, figure: Figure) -> None:
    study = result.attrs["study"]
    panels: list[Callable[[xr.Dataset, Axes], object]] = [
        {"ess": _equilibria, "fixation": _fixation}.get(study, plot_shares)  # type: ignore[list-item]
    ]
    if "path_generation" in result:
        panels.append(plot_landscape)
    elif has_simplex(result):
        panels.append(plot_simplex)
    elif has_invasibility(result):
        panels.append(plot_invasibility)
    elif study == "evolve":
        one_line = "upper" in result and bool((np.diff(result["upper"].values) > 0).all())
        panels.append(plot_along_sense if one_line else plot_mixing)
    for panel, axes in zip(panels, figure.subplots(1, len(panels), squeeze=False)[0], strict=True):
        panel(result, axes)
    figure.suptitle(shortened(result.attrs["model"]) + _finding(result), fontweight="bold")


def _finding(result: xr.Dataset) -> str:
    if "ess_count" in result:
        count = int(result["ess_count"])
        return f": {count or 'no'} ESS{'s' * (count > 1)}"
    if "converged" in result:
        return f": {'converged' if result['converged'] else 'not converged'}, spread {float(result['spread']):.2g}, best mutant's advantage {float(result['advantage']):.2g}"
    return ""


def _equilibria(result: xr.Dataset, axes: Axes) -> None:
    """A bar for each datum of each equilibrium, the ESSs first."""
    data, stability = result["datum"].values, result["stability"].values
    order = np.argsort(stability != "ess", kind="stable")[: max(1, MOST_BARS // len(data))]
    chances = result["strategy"].values[order].reshape(-1, result.sizes["action"])
    places = (np.arange(len(order))[:, None] * (len(data) + 0.5) + np.arange(len(data))).ravel()
    handles = []
    for a, (action, colour) in enumerate(
        zip(result["action"].values, colours(chances.shape[1]), strict=True)
    ):
        axes.barh(places, chances[:, a], left=chances[:, :a].sum(axis=1), color=colour)
        handles.append(Patch(color=colour, label=shortened(action, 20)))
    labels = [
        f"{i}: {stability[i].replace('ess', 'ESS')}" + f", {shortened(datum, 24)}" * (len(data) > 1)
        for i in order
        for datum in data
    ]
    axes.set_yticks(places, labels)
    margin = max(0.7, (6 - places[-1]) / 2)
    title = "Equilibria" if len(order) == len(stability) else f"{len(order)} of {len(stability):,} equilibria"
    axes.set(xlabel="chance of each action", xlim=(0, 1), ylim=(places[-1] + margin, -margin), title=title)
    legend_below(axes, handles, 4)


def _fixation(result: xr.Dataset, axes: Axes) -> None:
    names = [shortened(name) for name in result["mutant"].values]
    excess = result["log10_fixation"].values - np.log10(float(result["neutral"]))
    pairs = sorted(
        zip(*np.nonzero(~np.eye(len(names), dtype=bool)), strict=True), key=lambda pair: -excess[pair]
    )
    shown = pairs[:MOST_BARS]
    values = [excess[pair] for pair in shown]
    axes.barh(range(len(shown)), values, 0.6, color=[BLUE if value > 0 else ORANGE for value in values])
    axes.set_yticks(range(len(shown)), [f"{names[m]}  among  {names[r]}" for m, r in shown])
    axes.axvline(0, color=INK, lw=1)
    axes.invert_yaxis()
    title = "Fixation of one mutant" + f": the likeliest {len(shown)} of {len(pairs):,}" * (
        len(shown) < len(pairs)
    )
    axes.set(xlabel="log10 of its chance over a neutral mutant's", title=title)
