"""The phase portrait of a contest with three actions."""

from itertools import combinations

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from evobrain.errors import InputError
from evobrain.results.style import BLUE, GREY, INK, ORANGE, shortened, styled

CORNERS = np.array([[0, 0], [1, 0], [0.5, 0.75**0.5]])
FILLS = {"ess": INK, "neutral": GREY, "invadable": "white"}


def has_simplex(result: xr.Dataset) -> bool:
    return "matrix" in result and (result.sizes["datum"], result.sizes["action"]) == (1, 3)


def mean_matrix(result: xr.Dataset) -> np.ndarray:
    """The payoffs of a contest without senses, shifted and scaled to lie within 1 of 0."""
    matrix = np.tensordot(result["prior"].values, result["matrix"].values, 1)
    matrix = matrix - matrix[0]
    return matrix / (np.abs(matrix).max() or 1)


def plot_simplex(result: xr.Dataset, axes: Axes | None = None) -> Axes:
    """The replicator flow, with the equilibria from `ess`, or the path from `replicator` or `evolve`."""
    if not has_simplex(result):
        raise InputError("expected a result about a contest with three actions and no senses")
    x, y = np.meshgrid(np.linspace(0, 1, 200), np.linspace(0, CORNERS[2, 1], 200))
    shares = np.dstack([x, y, np.ones_like(x)]) @ np.linalg.inv(np.c_[CORNERS, np.ones(3)])
    G = shares @ mean_matrix(result).T
    flow = (shares * (G - (shares * G).sum(axis=2, keepdims=True))) @ CORNERS
    flow[shares.min(axis=2) < 0] = np.nan
    with styled(axes, (5.5, 5)) as axes:
        axes.streamplot(x, y, flow[..., 0], flow[..., 1], color=BLUE, linewidth=0.6, arrowsize=0.8)
        axes.plot(*CORNERS[[0, 1, 2, 0]].T, color=INK, lw=1)
        for corner, action, lift in zip(CORNERS, result["action"].values, (-18, -18, 10), strict=True):
            axes.annotate(shortened(action, 20), corner, (0, lift), textcoords="offset points", ha="center")
        for name in {"path" if result.attrs["study"] == "replicator" else "strategy_history"} & set(
            result.data_vars
        ):
            path = result[name].values[:, 0] @ CORNERS
            axes.plot(*path.T, color=ORANGE, lw=1.3, marker="o", markevery=[0], label="path")
        if "continua" in result:
            _mark_equilibria(result, axes)
        axes.set(aspect="equal", xlim=(-0.1, 1.1), ylim=(-0.08, 0.96), title="The replicator flow")
        axes.set_axis_off()
        if axes.get_legend_handles_labels()[0]:
            axes.legend(loc="upper right")
    return axes


def _mark_equilibria(result: xr.Dataset, axes: Axes) -> None:
    points = result["strategy"].values[:, 0] @ CORNERS
    ends = [pair for members in result["continua"].values for pair in combinations(points[members], 2)]
    for n, pair in enumerate(ends):
        axes.plot(*np.transpose(pair), color=ORANGE, lw=4, zorder=3, label="_" if n else "continuum")
    for stability, fill in FILLS.items():
        if (chosen := result["stability"].values == stability).any():
            label = stability.replace("ess", "ESS")
            axes.plot(*points[chosen].T, "o", ms=10, mfc=fill, mec=INK, zorder=4, label=label)
