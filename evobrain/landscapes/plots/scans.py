"""Fitness along lines: one scan, a fan of rays, and the staircase of a breakout."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from evobrain.errors import InputError
from evobrain.results.style import BLUE, GREEN, GREY, RED, SKY, cut_to, legend_below, shortened, styled

MOST_RAYS = 200


def plot_rays(result: xr.Dataset, axes: Axes | None = None) -> Axes:
    """The fan of `rays`, with any that rise marked, or the steps of one `scan`."""
    if result.attrs.get("study") not in ("rays", "scan"):
        raise InputError("expected the result of rays or scan")
    with styled(axes) as axes:
        (_fan if result.attrs["study"] == "rays" else _steps)(result, axes)
        axes.axhline(float(result["optimum"]), color=GREEN, ls="--", lw=1, label="Bayes optimum")
        axes.set_ylabel("fitness")
        legend_below(axes)
    return axes


def draw_rays(result: xr.Dataset, figure: Figure) -> None:
    figure.set_size_inches(8, 5)
    plot_rays(result, figure.subplots())
    figure.suptitle(shortened(result.attrs["model"]), fontweight="bold")


def _fan(result: xr.Dataset, axes: Axes) -> None:
    rising = result["rises"].values > 0
    for chosen, colour, label in [(~rising, BLUE, "never rises"), (rising, RED, "rises somewhere")]:
        fitness = result["fitness"].values[chosen][:MOST_RAYS]
        for line in (
            axes.plot(
                result["distance"].values, fitness.T, color=colour, lw=0.7, alpha=0.5, drawstyle="steps-post"
            )[:1]
            if len(fitness)
            else []
        ):
            line.set_label(label + cut_to(len(fitness), int(chosen.sum()), "drawn"))
    axes.set(xscale="log", xlabel="distance along the ray, in units of the centre's size")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{x:g}"))
    axes.set_title(f"Fitness rises on {rising.sum():,} of {len(rising):,} rays")


def _steps(result: xr.Dataset, axes: Axes) -> None:
    breakpoints = result["breakpoints"].values
    endless = bool(np.isinf(result["length"]))
    end = 2 * breakpoints.max(initial=0.5) if endless else 1.0
    axes.stairs(
        result["fitness"].values,
        np.r_[0, breakpoints, end],
        baseline=None,
        color=BLUE,
        lw=2,
        label="brains on the line",
    )
    if endless and len(breakpoints):
        axes.set_xscale("symlog", linthresh=float(np.median(breakpoints)))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{x:g}"))
    axes.set(xlabel="t", xlim=(0, end))
    axes.set_title(f"Steps up: {int(result['rises']):,}; down: {int(result['falls']):,}")


def plot_breakout(run: xr.Dataset, axes: Axes | None = None, control: xr.Dataset | None = None) -> Axes:
    """The staircase of a run with new genes, beside a `control` run if one is given."""
    if "new_genes_history" not in run:
        raise InputError("expected the result of evolve with new_genes")
    generations, carried = run["generation"].values, run["new_genes_history"].values
    with styled(axes) as axes:
        axes.axhline(float(run["optimum"]), color=GREEN, ls="--", lw=1, label="Bayes optimum")
        if control is not None:
            axes.step(
                control["generation"],
                control["best_history"],
                where="post",
                color=GREY,
                lw=4,
                alpha=0.6,
                label="control's best",
            )
        axes.plot(generations, run["median_history"].values, color=SKY, lw=1, label="population median")
        axes.step(generations, run["best_history"].values, where="post", color=BLUE, lw=2, label="best brain")
        genes = axes.twinx()
        shading = genes.fill_between(
            generations, carried, color=RED, alpha=0.15, lw=0, label="new genes (right)"
        )
        genes.set(ylim=(0, 1.05 * max(1, carried.max())), ylabel="new genes in the average brain")
        genes.spines["right"].set_visible(True)
        axes.set(xlabel="generation", ylabel="fitness")
        axes.set_title("Breakout by new genes")
        legend_below(axes, [*axes.get_legend_handles_labels()[0], shading])
    return axes
