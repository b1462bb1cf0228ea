"""Who invades whom, in a contest with two actions."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from evobrain.errors import InputError
from evobrain.games.plots.simplex import FILLS
from evobrain.results.saving import provenance
from evobrain.results.style import INK, SKY, legend_below, shortened, styled


def has_invasibility(result: xr.Dataset) -> bool:
    return "continua" in result and (result.sizes["datum"], result.sizes["action"]) == (1, 2)


def plot_invasibility(result: xr.Dataset, axes: Axes | None = None) -> Axes:
    """Where a rare mutant that mixes the two actions earns more than the residents, from `ess`."""
    if not has_invasibility(result):
        raise InputError("expected the result of ess on a contest with two actions and no senses")
    matrix = np.tensordot(result["prior"].values, result["matrix"].values, 1)
    if population := provenance(result)["settings"]["population"]:
        matrix = matrix - matrix.T / (population - 1)
    chances = np.linspace(0, 1, 501)
    lead = (matrix[0] - matrix[1]) @ [chances, 1 - chances]  # of the first action, among those residents
    action = shortened(result["action"].values[0], 20)
    with styled(axes, (5, 5.4)) as axes:
        axes.fill_between(chances, chances, 1, lead > 0, color=SKY, lw=0)
        axes.fill_between(chances, 0, chances, lead < 0, color=SKY, lw=0)
        axes.plot([0, 1], [0, 1], color=INK, lw=1)
        handles: list = [Patch(color=SKY, label="the mutant invades")]
        for stability, fill in FILLS.items():
            points = result["strategy"].values[result["stability"].values == stability, 0, 0]
            if len(points):
                label = stability.replace("ess", "ESS")
                handles += axes.plot(
                    points, points, "o", ms=10, mfc=fill, mec=INK, clip_on=False, zorder=4, label=label
                )
        axes.set(xlim=(0, 1), ylim=(0, 1), aspect="equal", title="Pairwise invasibility")
        axes.set(xlabel=f"the residents' chance of {action}", ylabel=f"the mutant's chance of {action}")
        legend_below(axes, handles)
    return axes
