"""A controller's regret and drives, an agent's needs, and sentences' truth in time."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from evobrain.encounters.plots.regret import plot_values
from evobrain.results.style import BLUE, GREY, RED, SKY, colours, cut_to, legend_below, shortened

MOST_DRIVES, MOST_LINES, MOST_STEPS = 24, 12, 200


def draw(result: xr.Dataset, figure: Figure) -> None:
    {"control": _draw_control, "needs": _draw_needs, "sentences": _draw_sentences}[result.attrs["study"]](
        result, figure
    )


def _draw_control(result: xr.Dataset, figure: Figure) -> None:
    left, right = figure.subplots(1, 2)
    if "regret_history" in result:
        best = "best brain" if "choice" in result else "luckiest life"
        marker = "o" * (result.sizes["generation"] < 20)
        left.plot(result["mean_regret_history"].values, color=SKY, marker=marker, label="population mean")
        left.plot(result["regret_history"].values, color=BLUE, lw=2.2, marker=marker, label=best)
        left.axhline(float(result["gap"]), color=GREY, ls="--", lw=1, label="best blind action")
        left.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        left.set(xlabel="generation", ylabel="regret", title="Distance from the Bayes optimum")
        legend_below(left)
    else:
        plot_values(result, left)
    weights = result["drive_weight"].values
    shown = np.argsort(-weights, kind="stable")[:MOST_DRIVES][::-1]
    right.barh(
        range(len(shown)),
        weights[shown],
        color=BLUE,
        tick_label=[shortened(text) for text in result["drive"].values[shown]],
    )
    right.set(xlabel="weight", title="The drives" if len(shown) == len(weights) else "The strongest drives")
    headline = f"regret {float(result['regret']):.3g} from the optimum {float(result['optimum']):.6g}"
    figure.suptitle(f"{shortened(result.attrs['model'])}, a drive controller: {headline}", fontweight="bold")


def _draw_needs(result: xr.Dataset, figure: Figure) -> None:
    axes = figure.subplots()
    _lines(result["level"], axes)
    axes.axhline(1, color=RED, ls="--", lw=1, label="failure")
    axes.set(
        ylabel="need",
        ylim=(0, None),
        title="Every need is kept met" if result["met"] else "A need goes unmet",
    )
    legend_below(axes, columns=4)


def _draw_sentences(result: xr.Dataset, figure: Figure) -> None:
    left, right = figure.subplots(1, 2, width_ratios=(3, 2))
    truth, names = result["truth"].values, [shortened(name) for name in result["sentence"].values]
    _lines(result["truth"][: MOST_STEPS + 1], left)
    left.set(
        ylabel="truth",
        ylim=(-0.03, 1.03),
        title="Truth in time" + cut_to(MOST_STEPS, len(truth) - 1, "steps"),
    )
    legend_below(left, columns=4)
    x, y = truth.T[:2] if len(names) > 1 else (truth[:-1, 0], truth[1:, 0])
    right.plot(x, y, ".", ms=3 if len(x) > 1000 else 6, color=BLUE, rasterized=True)
    right.set(
        xlabel=names[0],
        ylabel=names[1] if len(names) > 1 else f"the next {names[0]}",
        title="The values visited",
    )
    right.set(xlim=(-0.03, 1.03), ylim=(-0.03, 1.03), aspect="equal")


def _lines(values: xr.DataArray, axes: Axes) -> None:
    names = values[values.dims[1]].values[:MOST_LINES]
    for name, line, colour in zip(names, values.values.T, colours(len(names)), strict=False):
        axes.plot(values["step"].values, line, color=colour, lw=1.2, label=shortened(name))
    axes.set(xlabel="step" + cut_to(len(names), values.shape[1], f"{values.dims[1]}s"))
