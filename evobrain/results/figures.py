"""The figure that goes with a result, and its panels one by one."""

from importlib import import_module
from pathlib import Path
from typing import Any

import matplotlib as mpl
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evobrain.errors import InputError, unknown
from evobrain.files.disk import PathLike
from evobrain.results.saving import load_result
from evobrain.results.style import STYLE, save_figure
from evobrain.results.topics import module_for

# Each panel is the function plot_NAME in that module.
PANELS = {
    "regret": "encounters.plots.regret",
    "policy": "encounters.plots.policy",
    "causation": "encounters.plots.causation",
    **dict.fromkeys(["landscape", "peaks"], "landscapes.plots"),
    **dict.fromkeys(["rays", "breakout"], "landscapes.plots.scans"),
    **dict.fromkeys(["shares", "mixing"], "games.plots.shares"),
    "simplex": "games.plots.simplex",
    "invasibility": "games.plots.invasibility",
    **dict.fromkeys(["learning", "summits"], "sequential.plots"),
    "ladder": "companions.intelligence.plots",
    **dict.fromkeys(["energy", "weights", "map"], "companions.hopfield.plots"),
    "sweep": "sweeps.plots",
}


def plot(result: xr.Dataset | PathLike, path: PathLike | None = None) -> Figure:
    """Draw a result.

    Parameters
    ----------
    result : xarray.Dataset or path
        A result, or a saved one.
    path : path, optional
        Also write the figure here, as .png, .svg or .pdf.

    Returns
    -------
    matplotlib.figure.Figure
    """
    result = load_result(result)
    if result.attrs.get("study") == "verify":
        raise InputError("the figures of verify are in its report, which its --out writes")
    with mpl.rc_context(STYLE):
        figure = Figure(figsize=(12, 5), layout="constrained")
        module_for(result, "plots").draw(result, figure)
    if path is not None:
        save_figure(figure, Path(path).expanduser())
    return figure


def panel(name: str, result: xr.Dataset | PathLike, axes: Axes | None = None, **options: Any) -> Axes:
    """Draw one panel of a result.

    Parameters
    ----------
    name : str
        Such as "regret" or "policy".
    result : xarray.Dataset or path
        A result, or a saved one.
    axes : matplotlib.axes.Axes, optional
        Where to draw; by default in a new figure.
    **options
        Those of that panel.

    Returns
    -------
    matplotlib.axes.Axes
    """
    if not isinstance(name, str) or name not in PANELS:
        raise unknown("panel", name if isinstance(name, str) else type(name).__name__, PANELS)
    result = load_result(result)
    draw = getattr(import_module(f"evobrain.{PANELS[name]}"), f"plot_{name}")
    try:
        return draw(result, axes=axes, **options)
    except KeyError as error:
        lacking = str(error.args[0]).partition(". ")[0]
        raise InputError(
            f"the {name} panel cannot draw this result of {result.attrs['study']}: {lacking}"
        ) from None
