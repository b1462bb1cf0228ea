"""The strategy of softmax brains, beside the optimal one."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from evobrain.results.style import colours, cut_to, legend_below, shortened, some_of, styled

MOST_ROWS, MOST_IN_LEGEND = 8, 12


def plot_chances(run: xr.Dataset, axes: Axes | None = None) -> Axes:
    """The chance of each action on each datum or, among many data, in each state."""
    strategies = {"evolved": run["strategy"], "optimal": run["optimal_strategy"]}
    rows = "datum" if "datum" in run.coords and run.sizes["datum"] <= MOST_ROWS else "state"
    if rows == "state":
        commonest = np.sort(np.argsort(-run["prior"].values)[:MOST_ROWS])
        likelihood = run["likelihood"].isel(state=commonest)
        strategies = {name: xr.dot(likelihood, chances, dim="datum") for name, chances in strategies.items()}
    names, palette = strategies["evolved"][rows].values, colours(run.sizes["action"])
    with styled(axes) as axes:
        ticks: dict[float, str] = {}
        for offset, (label, chances) in zip((-0.2, 0.2), strategies.items(), strict=True):
            places, values = np.arange(len(names)) + offset, chances.transpose("action", rows).values
            for colour, width, end in zip(palette, values, values.cumsum(axis=0), strict=True):
                bars = axes.barh(places, width, 0.36, end - width, color=colour)
                axes.bar_label(
                    bars, [f"{x:.2f}" * int(x > 0.08) for x in width], label_type="center", color="white"
                )
            ticks |= {
                place: f"{shortened(name, 28)}: {label}" for place, name in zip(places, names, strict=True)
            }
        axes.set_yticks(list(ticks), list(ticks.values()))
        axes.set(xlim=(0, 1), ylim=(len(names) - 0.5, -0.5), xlabel=f"chance of each action, by {rows}")
        axes.tick_params(axis="y", length=0)
        axes.set_title(
            "The mean strategy over the last half of the run" + cut_to(len(names), run.sizes[rows], "states")
        )
        actions = zip(palette, run["action"].values, strict=True)
        legend_below(
            axes,
            some_of(
                [Patch(color=colour, label=shortened(name, 20)) for colour, name in actions], MOST_IN_LEGEND
            ),
            4,
        )
    return axes
