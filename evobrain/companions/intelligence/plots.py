"""Agents' universal intelligence, and the evolution of a learning brain."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from numpy.typing import NDArray

from evobrain.errors import InputError
from evobrain.results.style import BLUE, GREY, INK, ORANGE, YELLOW, colours, legend_below, shortened, styled

SCORE = "mean reward a cycle"
INDIGO = "#5544AA"  # in place of yellow, which is too faint for a line


def draw(result: xr.Dataset, figure: Figure) -> None:
    (_draw_scores if result.attrs["study"] == "intelligence" else _draw_learner)(result, figure)


def plot_ladder(result: xr.Dataset, axes: Axes | None = None) -> Axes:
    """Each agent's score from `intelligence`, with its 95% interval."""
    if "agent" not in result.coords:
        raise InputError("expected a result of intelligence")
    agents = _along_agents(result)
    scores, (low, high) = agents["score"].values, agents["interval"].values.T
    rungs = np.arange(len(scores))
    with styled(axes) as axes:
        axes.barh(rungs, scores, 0.62, color=_colours(agents))
        axes.hlines(rungs, low, high, color=INK)
        for rung, score, end in zip(rungs, scores, np.maximum(high, 0), strict=True):
            axes.annotate(f"{score:.1f}", (end, rung), (5, 0), textcoords="offset points", va="center")
        axes.set_yticks(rungs, [shortened(label, 24) for label in agents["agent"].values])
        axes.margins(x=0.1, y=max(0.03, 2.0 - len(rungs)))
        axes.set(xlabel=SCORE, title="Scores, with 95% intervals")
    return axes


def _draw_scores(result: xr.Dataset, figure: Figure) -> None:
    left, right = figure.subplots(1, 2, gridspec_kw={"wspace": 0.06})
    plot_ladder(result, left)
    agents, lines = _along_agents(result), []
    for label, colour in zip(agents["agent"].values, _colours(agents), strict=True):
        own = agents.sel(agent=label)
        right.fill_between(own["cycle"], *own["interval_history"].values.T, color=colour, alpha=0.2, lw=0)
        lines += right.plot(
            own["cycle"], own["score_history"], ".-", color=colour, label=shortened(label, 24)
        )
    right.set(xscale="log", xlabel="cycles lived", ylabel=SCORE, title="The score of a shorter life")
    right.xaxis.set_major_formatter("{x:,.0f}")  # the default needs the mathtext that the style turns off
    right.minorticks_off()
    legend_below(right, lines, columns=5)
    figure.suptitle(f"Universal intelligence on {_sample(result)}", fontweight="bold")


def _draw_learner(result: xr.Dataset, figure: Figure) -> None:
    left, right = figure.subplots(1, 2, gridspec_kw={"wspace": 0.06})
    left.plot(
        result["generation"], result["mean_history"], color=GREY, lw=0.8, label="population, on its batch"
    )
    left.plot(
        result["candidate"], result["training_history"], "o-", color=INK, label="mean brain, in training"
    )
    for prefix, colour, name in (("", BLUE, "chosen brain"), ("rival_", ORANGE, "q-lambda")):
        left.axhspan(*result[f"{prefix}interval"].values, color=colour, alpha=0.2, lw=0)
        left.axhline(float(result[f"{prefix}score"]), color=colour, label=f"{name}, fresh programs")
    left.set(xlabel="generation", ylabel=SCORE, title="Evolution")
    legend_below(left, columns=2)
    right.barh(result["feature"].values, result["weights"].values, color=BLUE)
    right.axvline(0, color=INK, lw=0.8)
    right.invert_yaxis()
    right.set(xlabel="weight", title="The chosen brain")
    scores = f"{float(result['score']):.1f} to Q(lambda)'s {float(result['rival_score']):.1f}"
    figure.suptitle(f"An evolved learner scores {scores} on {_sample(result)}", fontweight="bold")


def _along_agents(result: xr.Dataset) -> xr.Dataset:
    return result if "agent" in result.dims else result.expand_dims("agent")


def _colours(agents: xr.Dataset) -> NDArray:
    """Agents that score nothing are grey, which leaves the palette for the rest."""
    earning = agents["score"].values != 0
    chosen = to_rgba_array([GREY] * len(earning))
    chosen[earning] = colours(max(earning.sum(), 1))[: earning.sum()]
    chosen[(chosen == to_rgba_array(YELLOW)).all(axis=1)] = to_rgba_array(INDIGO)
    return chosen


def _sample(result: xr.Dataset) -> str:
    return f"{int(result['programs']):,} programs of {int(result['cycles']):,} cycles"
