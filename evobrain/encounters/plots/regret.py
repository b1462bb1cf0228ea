"""How close a brain is to the optimum: over generations, and between the baselines."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from evobrain.errors import InputError
from evobrain.results.style import BLUE, GREEN, GREY, INK, ORANGE, SKY, legend_below, styled

MOST_POINTS = 4000


def plot_regret(run: xr.Dataset, axes: Axes | None = None) -> Axes:
    """The regret of the best brain and of the population, generation by generation."""
    if "regret_history" not in run:
        raise InputError("expected the result of evolve, which has a history")
    optimum, gap, tolerance = (float(run[name]) for name in ("optimum", "gap", "tolerance"))
    relative = gap > 0 and not tolerance >= gap  # a run on a user's own fitness has no tolerance
    unit = gap / 100 if relative else 1.0
    last = run.sizes["generation"] - 1
    shown = np.unique(np.r_[np.arange(min(last, MOST_POINTS)), np.linspace(0, last, MOST_POINTS)].astype(int))
    curves = {
        "population mean": (optimum - run["mean_history"].values, SKY, 1.2),
        "population median": (optimum - run["median_history"].values, ORANGE, 1.2),
        "best brain": (run["regret_history"].values, BLUE, 2.2),
    }
    highest = max(gap, *(values.max() for values, _, _ in curves.values())) / unit or 1.0
    linear_below = 0.01 if relative else 10.0 ** np.floor(np.log10(highest) - 3)

    with styled(axes) as axes:
        for label, (values, colour, width) in curves.items():
            axes.plot(
                shown,
                np.maximum(values[shown], 0) / unit,
                color=colour,
                lw=width,
                label=label,
                marker="" if last else "o",
            )
        if relative:
            axes.axhline(100, color=GREY, ls="--", lw=1, label="best blind action")
        if not np.isnan(tolerance):
            axes.axhspan(-linear_below, tolerance / unit, color=GREEN, alpha=0.15, lw=0, label="converged")
        axes.set_yscale("symlog", linthresh=linear_below, linscale=0.5)
        axes.set_ylim(-0.15 * linear_below, 3 * highest)
        axes.yaxis.set_major_formatter(FuncFormatter(lambda y, _: f"{y:g}" + "%" * relative))
        axes.yaxis.set_minor_formatter(NullFormatter())
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axes.set(
            xlabel="generation",
            ylabel="regret, as a share of optimum \N{MINUS SIGN} blind" if relative else "regret",
        )
        axes.set_title(
            f"Distance from the {'best long-run growth' if 'requirement' in run else 'Bayes optimum'}"
        )
        legend_below(axes)
    return axes


def plot_values(result: xr.Dataset, axes: Axes | None = None) -> Axes:
    """The optimum, and any brain scored, between the blind and perfect-information values."""
    names = {
        "blind": "best blind action",
        "fitness": "this brain",
        "optimum": "Bayes optimum",
        "perfect_information": "state known",
    }
    values = {
        label: float(result[name])
        for name, label in names.items()
        if name in result and not result[name].dims
    }
    with styled(axes) as axes:
        for row, (label, value) in enumerate(values.items()):
            colour = {"Bayes optimum": BLUE, "this brain": ORANGE}.get(label, GREY)
            axes.plot(
                [float(result["blind"]), value],
                [row, row],
                color=colour,
                lw=3,
                marker="o",
                markevery=[1],
                ms=9,
            )
            axes.annotate(
                f"{value:.6g}", (value, row), (0, 9), textcoords="offset points", ha="center", color=INK
            )
        axes.set_yticks(range(len(values)), list(values))
        axes.margins(0.2, 0.25)
        axes.set(xlabel="expected value of an encounter")
        axes.set_title("What the senses are worth")
    return axes
