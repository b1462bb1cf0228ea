"""A contest's equilibria against a parameter, and where evolution ended among them."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from evobrain.results.style import INK

# stability: (label, line, whether the marker is filled)
STYLES = {
    "ess": ("ESS", "-", True),
    "neutral": ("neutrally stable", ":", False),
    "invadable": ("invadable", "--", False),
}


def draw_branches(
    axes: Axes,
    places: np.ndarray,
    chances: xr.DataArray,
    stability: xr.DataArray,
    colour: object = INK,
    joined: bool = True,
) -> list[Line2D]:
    """Both arrays are (places, equilibrium). Neighbours are joined only on one branch, with one stability."""
    handles = []
    for kind, (label, line, filled) in STYLES.items():
        values = np.where(stability.values == kind, chances.values, np.nan)
        if np.isnan(values).all():
            continue
        style: dict[str, Any] = {
            "color": colour,
            "ls": line if joined else "",
            "lw": 1.4,
            "marker": "o",
            "ms": 4,
            "mfc": colour if filled else "white",
        }
        axes.plot(places, values[:, ~np.isnan(values).all(axis=0)], zorder=3 + filled, **style)
        style |= {"color": INK, "mfc": INK if filled else "white"}
        handles.append(Line2D([], [], label=label, **style))
    return handles
