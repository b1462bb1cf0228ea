"""Figures of real lives: a moving or unknown optimum, priors, and the worth of senses."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evobrain.encounters.plots.policy import plot_policy
from evobrain.results.style import BLUE, GREY, INK, ORANGE, SKY, cut_to, legend_below, shortened, styled

MOST_ROWS = 30


def draw_changing(run: xr.Dataset, figure: Figure) -> None:
    left, right = figure.subplots(1, 2, gridspec_kw={"wspace": 0.06})
    plot_fitness(run, left)
    plot_lag(run, right)
    names = shortened(", ".join(run["parameter"].values))
    figure.suptitle(f"{shortened(run.attrs['model'])}, as {names} changes", fontweight="bold")


def draw_unlisted(run: xr.Dataset, figure: Figure) -> None:
    plot_fitness(run, figure.subplots())
    figure.suptitle(
        f"{shortened(run.attrs['model'])}: mean fitness {float(run['mean']):.6g}", fontweight="bold"
    )


def draw_wrong_prior(curve: xr.Dataset, figure: Figure) -> None:
    plot_wrong_prior(curve, figure.subplots())
    figure.suptitle(shortened(curve.attrs["model"]), fontweight="bold")


def draw_implied_prior(reading: xr.Dataset, figure: Figure) -> None:
    left, right = figure.subplots(1, 2, gridspec_kw={"wspace": 0.06})
    plot_implied_prior(reading, left)
    plot_policy(reading, right)
    verdict = "a Bayesian" if reading["bayesian"] else "not a Bayesian under any prior"
    figure.suptitle(f"{shortened(reading.attrs['model'])}: this brain is {verdict}", fontweight="bold")


def draw_sense_worth(senses: xr.Dataset, figure: Figure) -> None:
    plot_sense_worth(senses, figure.subplots())
    figure.suptitle(shortened(senses.attrs["model"]), fontweight="bold")


def plot_fitness(run: xr.Dataset, axes: Axes | None = None) -> Axes:
    """The population's exact fitness, under the optimum of each generation or else the known baselines."""
    with styled(axes) as axes:
        lines = axes.plot(run["best_history"].values, color=SKY, lw=1, label="best brain")
        lines += axes.plot(run["mean_history"].values, color=BLUE, lw=1.8, label="population mean")
        if "optimum_history" in run:
            lines += axes.plot(run["optimum_history"].values, color=INK, ls="--", lw=1.2, label="optimum")
        else:
            lines.append(
                axes.axhline(float(run["blind"]), color=GREY, ls="--", lw=1, label="best blind action")
            )
            lines.append(
                axes.axhline(
                    float(run["perfect_information"]), color=INK, ls=":", lw=1, label="payoffs known"
                )
            )
        axes.set(xlabel="generation", ylabel="expected value of an encounter")
        axes.set_title("Fitness")
        legend_below(axes, lines, 4)
    return axes


def plot_lag(run: xr.Dataset, axes: Axes | None = None) -> Axes:
    """Regret against the moving optimum."""
    behind = np.maximum(run["optimum_history"].values - run["mean_history"].values, 0)
    with styled(axes) as axes:
        lines = axes.plot(run["regret_history"].values, color=SKY, lw=1, label="best brain")
        lines += axes.plot(behind, color=BLUE, lw=1.8, label="population mean")
        axes.set_yscale("symlog", linthresh=10.0 ** np.floor(np.log10(behind.max() or 1.0) - 2), linscale=0.5)
        axes.yaxis.set_major_formatter("{x:g}")
        axes.set(xlabel="generation", ylabel="regret", ylim=(0, 2 * behind.max() or 1.0))
        axes.set_title("Distance from the optimum of the time")
        legend_below(axes, lines, 2)
    return axes


def plot_wrong_prior(curve: xr.Dataset, axes: Axes | None = None) -> Axes:
    curve, truth = curve.sortby("believed"), float(curve["truth"])
    believed = curve["believed"].values
    with styled(axes) as axes:
        lines = axes.plot(
            believed, curve["regret"].values, color=BLUE, marker=".", label="a Bayesian who believes it"
        )
        lines.append(axes.axhline(float(curve["gap"]), color=GREY, ls="--", lw=1, label="best blind action"))
        lines.append(axes.axvline(truth, color=ORANGE, lw=1, label="the truth"))
        if min(believed[0], truth) > 0 and believed[-1] > 100 * believed[0]:
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")
        axes.set(xlabel=f"believed {shortened(curve.attrs['about'])}", ylabel="regret")
        axes.set_title("The cost of a wrong belief")
        legend_below(axes, lines, 3)
    return axes


def plot_implied_prior(reading: xr.Dataset, axes: Axes | None = None) -> Axes:
    shown = reading.isel(state=np.sort(np.argsort(-reading["prior"].values)[:MOST_ROWS]))
    rows = np.arange(shown.sizes["state"])
    with styled(axes) as axes:
        axes.hlines(rows, shown["lowest"].values, shown["highest"].values, color=SKY, lw=8)
        lines = axes.plot(shown["implied"].values, rows, "o", color=BLUE, label="implied, with its range")
        lines += axes.plot(shown["prior"].values, rows, "|", color=ORANGE, ms=22, mew=2, label="this world's")
        axes.set_yticks(rows, [shortened(state, 20) for state in shown["state"].values])
        axes.set(xlabel="prior probability", ylim=(len(rows) - 0.5, -0.5))
        axes.set_title(
            "The prior that the choices imply" + cut_to(len(rows), reading.sizes["state"], "states")
        )
        legend_below(axes, lines, 2)
    return axes


def plot_sense_worth(senses: xr.Dataset, axes: Axes | None = None) -> Axes:
    shown = senses.isel(sense=np.lexsort([-senses["alone"].values, -senses["worth"].values])[:MOST_ROWS])
    rows = np.arange(shown.sizes["sense"])
    with styled(axes) as axes:
        handles = [
            axes.barh(rows - 0.2, shown["worth"].values, 0.38, color=BLUE, label="lost by knocking it out"),
            axes.barh(rows + 0.2, shown["alone"].values, 0.38, color=SKY, label="gained by having it alone"),
            axes.axvline(float(senses["gap"]), color=GREY, ls="--", lw=1, label="all the senses"),
        ]
        axes.set_yticks(rows, [shortened(sense, 24) for sense in shown["sense"].values])
        axes.set(xlabel="expected value of an encounter", ylim=(len(rows) - 0.5, -0.5))
        axes.set_title("What each sense is worth" + cut_to(len(rows), senses.sizes["sense"], "senses"))
        legend_below(axes, handles, 3)
    return axes


DRAWINGS = {
    "wrong_prior": draw_wrong_prior,
    "implied_prior": draw_implied_prior,
    "sense_worth": draw_sense_worth,
}
