"""The figure that goes with a result."""

import os
from collections.abc import Callable
from pathlib import Path

import matplotlib as mpl
import xarray as xr
from matplotlib.figure import Figure

from evobrain.errors import InputError
from evobrain.files.results import load_result
from evobrain.plots import controllers, ladder, lifetimes, lives, networks
from evobrain.plots.contests import draw_contest
from evobrain.plots.landscapes import draw_landscape, plot_landscape
from evobrain.plots.policy import plot_policy
from evobrain.plots.regret import plot_regret, plot_values
from evobrain.plots.scans import draw_rays, plot_breakout
from evobrain.plots.style import STYLE, save_figure, shortened
from evobrain.plots.sweeps import draw_sweep

DRAWINGS = {
    "sweep": draw_sweep,
    **dict.fromkeys(("ess", "contest", "replicator", "fixation"), draw_contest),
    "landscape": draw_landscape,
    "rays": draw_rays,
    "scan": draw_rays,
    "intelligence": ladder.draw_intelligence,
    "evolve_learner": ladder.draw_learner,
    "hopfield": networks.draw,
    **dict.fromkeys(("control", "needs", "sentences"), controllers.draw),
    **dict.fromkeys(("lifetime", "lifelong", "summits", "classify", "compare"), lifetimes.draw),
    "wrong_prior": lives.draw_wrong_prior,
    "implied_prior": lives.draw_implied_prior,
    "sense_worth": lives.draw_sense_worth,
}


def plot(result: xr.Dataset | str | os.PathLike[str], path: str | os.PathLike[str] | None = None) -> Figure:
    """Draw a result, or a saved one. With a `path` ending in .png, .svg or .pdf, also write the figure."""
    if not isinstance(result, xr.Dataset):
        result = load_result(result)
    with mpl.rc_context(STYLE):
        figure = Figure(figsize=(12, 5), layout="constrained")
        _drawing(result)(result, figure)
    if path is not None:
        save_figure(figure, Path(path))
    return figure


def _drawing(result: xr.Dataset) -> Callable[[xr.Dataset, Figure], None]:
    study = result.attrs["study"]
    if study == "verify":
        raise InputError("the figures of verify are in its report, which its --out writes")
    if study == "evolve" and "schedule" in result:
        return lives.draw_changing
    if study == "evolve" and "optimum" not in result:
        return lives.draw_unlisted
    return DRAWINGS.get(study, _draw_brain)


def _draw_brain(result: xr.Dataset, figure: Figure) -> None:
    left, right = figure.subplots(1, 2, gridspec_kw={"wspace": 0.06})
    if "new_genes_history" in result:
        plot_breakout(result, left)
    else:
        (plot_regret if result.attrs["study"] == "evolve" else plot_values)(result, left)
    (plot_landscape if "path" in result else plot_policy)(result, right)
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
    if result.attrs["study"] != "evolve":
        return headline
    if result["converged"]:
        return f"{headline}; converged in generation {int(result['converged_at']):,}"
    return f"{headline}; {'the best in this basis' if result.get('at_basis_optimum', False) else 'not converged'}"
