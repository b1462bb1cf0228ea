"""The figure that goes with a result."""

import os
from pathlib import Path

import matplotlib as mpl
import xarray as xr
from matplotlib.figure import Figure

from evobrain.files.results import load_result
from evobrain.plots.contests import draw_contest
from evobrain.plots.policy import plot_policy
from evobrain.plots.regret import plot_regret, plot_values
from evobrain.plots.style import STYLE, save_figure, shortened
from evobrain.plots.sweeps import draw_sweep

DRAWINGS = {"sweep": draw_sweep, **dict.fromkeys(("ess", "contest", "replicator", "fixation"), draw_contest)}


def plot(result: xr.Dataset | str | os.PathLike[str], path: str | os.PathLike[str] | None = None) -> Figure:
    """Draw a result, or a saved one. With a `path` ending in .png, .svg or .pdf, also write the figure."""
    if not isinstance(result, xr.Dataset):
        result = load_result(result)
    with mpl.rc_context(STYLE):
        figure = Figure(figsize=(12, 5), layout="constrained")
        DRAWINGS.get(result.attrs["study"], _draw_brain)(result, figure)
    if path is not None:
        save_figure(figure, Path(path))
    return figure


def _draw_brain(result: xr.Dataset, figure: Figure) -> None:
    left, right = figure.subplots(1, 2, gridspec_kw={"wspace": 0.06})
    (plot_regret if result.attrs["study"] == "evolve" else plot_values)(result, left)
    plot_policy(result, right)
    figure.suptitle(_headline(result), fontweight="bold")


def _headline(result: xr.Dataset) -> str:
    name, optimum = (
        shortened(result.attrs["model"]),
        f"{'in-sample ' * bool(result.get('memorised', False))}optimum {float(result['optimum']):.6g}",
    )
    if result.attrs["study"] == "solve":
        return f"{name}: {optimum}"
    judged = "mean_regret" if "mean_regret" in result else "regret"
    headline = f"{name}, {shortened(result.attrs['basis'])} basis: {judged.replace('_', ' ')} {float(result[judged]):.3g} from the {optimum}"
    if result.attrs["study"] == "evolve":
        headline += (
            f"; converged in generation {int(result['converged_at']):,}"
            if result["converged"]
            else "; not converged"
        )
    return headline
