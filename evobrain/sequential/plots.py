"""The figures of environments: values, evolved brains, landscapes and learners."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, NullFormatter

from evobrain.encounters.plots.regret import plot_regret
from evobrain.errors import InputError, listing
from evobrain.landscapes.plots import plot_landscape
from evobrain.results.style import BLUE, GREY, INK, ORANGE, colours, cut_to, legend_below, shortened, styled

MOST_ROWS, MOST_PANELS = 25, 6


def draw(result: xr.Dataset, figure: Figure) -> None:
    study, name = result.attrs["study"], shortened(result.attrs["model"])
    if study == "compare":
        names = result["environment"].values[:MOST_PANELS]
        for environment, axes in zip(names, figure.subplots(1, len(names), squeeze=False)[0], strict=True):
            plot_learning(result, axes, environment)
        headline = (
            f"Learners against the optimal informed agent, over {int(result['lives']):,} lives"
            + cut_to(len(names), result.sizes["environment"], "environments")
        )
    elif study == "classify":
        _groups(result, figure.subplots())
        headline = f"{name}: {result['class'].item()}, {'ergodic' if result['ergodic'] else 'not ergodic'}"
    elif study == "landscape":
        plot_summits(result, figure.subplots())
        headline = f"{name}, {result.attrs['basis']} basis: {result['verdict'].item()}"
    elif study == "score":
        _bars(
            result[["optimum", "fitness", "blind"]].to_dataarray(), figure.subplots(), "The value of a life"
        )
        headline = f"{name}: regret {float(result['regret']):.3g}"
    elif study == "evolve":
        left, right = figure.subplots(1, 2)
        plot_regret(result, left).set_title("Distance from the optimal informed agent")
        (plot_landscape if "path" in result else _brain)(result, right)
        judged = "mean_regret" if "mean_regret" in result else "regret"
        headline = f"{name}, {result.attrs['basis']} basis: {judged.replace('_', ' ')} {float(result[judged]):.3g} from the optimum {float(result['optimum']):.6g}"
    else:
        panels = figure.subplots(1, 1 + ("value" in result), squeeze=False)[0]
        known = "at least" if "first_action_bound" in result else "with the best that can follow"
        _bars(result["first_action_value"], panels[0], f"What each first action is worth, {known}")
        if "value" in result:
            relative = result["criterion"] == "average"
            _bars(
                result["value"], panels[1], "Each state, relative to the others" if relative else "Each state"
            )
        headline = f"{name} ({result['class'].item()}): optimum {float(result['optimum']):.6g}"
    figure.suptitle(headline, fontweight="bold")


def plot_learning(result: xr.Dataset, axes: Axes | None = None, environment: str | None = None) -> Axes:
    """Each learner's mean reward so far, in one environment of a comparison (by default the first)."""
    if result.attrs["study"] != "compare":
        raise InputError("expected the result of compare")
    shown = result.isel(environment=0) if environment is None else result.sel(environment=environment)
    with styled(axes) as axes:
        for agent, colour in zip(shown["agent"].values, colours(shown.sizes["agent"]), strict=True):
            mean, error = (
                shown[name].sel(agent=agent).values for name in ("reward_history", "error_history")
            )
            axes.plot(shown["cycle"], mean, color=colour, lw=2, label=shortened(agent, 20))
            axes.fill_between(shown["cycle"], mean - error, mean + error, color=colour, alpha=0.2, lw=0)
        name, label = (
            ("perfect_information", "state known") if shown["optimum"].isnull() else ("optimum", "optimum")
        )
        axes.axhline(float(shown[name]), color=INK, ls="--", lw=1, label=label)
        axes.set(xscale="log", xlabel="cycle", ylabel="mean reward so far")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.xaxis.set_minor_formatter(NullFormatter())
        axes.set_title(
            f"{shortened(shown['environment'].item(), 24)}: {'not ' * (not shown['ergodic'])}ergodic"
        )
        legend_below(axes, columns=3 if result.sizes["environment"] < 4 else 1)
    return axes


def plot_summits(result: xr.Dataset, axes: Axes | None = None) -> Axes:
    """Every table brain in an environment, by its value and its distance from the best."""
    if "policy_value" not in result:
        raise InputError("expected the landscape of an environment")
    changes, values, peaks = (result[name].values for name in ("changes", "policy_value", "peak_policy"))
    with styled(axes) as axes:
        axes.plot(changes, values, "o", color=GREY, ms=5, label="policy", rasterized=len(values) > 2000)
        steps = np.unique(changes)
        ridge = [values[changes == step].max() for step in steps]
        axes.plot(steps, ridge, color=BLUE, lw=1.5, label="best at each distance")
        axes.plot(changes[peaks], values[peaks], "^", color=ORANGE, ms=11, label="peak")
        for peak in peaks[:5]:
            place = changes[peak], values[peak]
            axes.annotate(f"{values[peak]:.5g}", place, (0, 9), textcoords="offset points", ha="center")
        axes.margins(0.1, 0.12)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set(xlabel="choices that differ from the best brain's", ylabel="value of a life")
        axes.set_title("The landscape of a lifetime")
        legend_below(axes)
    return axes


def _bars(values: xr.DataArray, axes: Axes, title: str, measure: str = "value") -> None:
    heights, dimension = np.where(np.isfinite(values), values, np.nan), str(values.dims[0])
    if len(values) > MOST_ROWS:
        axes.plot(heights, ".", color=BLUE)
        axes.set(xlabel=dimension, ylabel=measure)
    else:
        axes.bar_label(axes.barh(range(len(values)), heights, 0.6, color=BLUE), fmt="%.5g", padding=3)
        axes.set_yticks(range(len(values)), [shortened(label) for label in values[dimension].values])
        axes.use_sticky_edges = False
        axes.margins(x=0.15)
        axes.set(xlabel=measure, ylim=(len(values) - 0.4, -0.6))
    axes.set_title(title)


def _brain(run: xr.Dataset, axes: Axes) -> None:
    if "choice" not in run:
        _bars(run["weights"], axes, "The best brain's weights on each arm", "weight")
        return
    choice = run["choice"].values
    axes.scatter(choice, range(len(choice)), c=colours(run.sizes["action"])[choice], s=60)
    for axis, name in ((axes.xaxis, "action"), (axes.yaxis, "memory")):
        if run.sizes[name] <= MOST_ROWS:
            axis.set_ticks(range(run.sizes[name]), [shortened(label) for label in run[name].values])
    axes.set(
        xlim=(-0.5, run.sizes["action"] - 0.5),
        ylim=(len(choice) - 0.5, -0.5),
        xlabel="action",
        ylabel="memory",
    )
    axes.set_title("What the best brain does")


def _groups(result: xr.Dataset, axes: Axes) -> None:
    sizes, names = [1], ["closed, period 1"]  # a bandit has one state
    if "closed" in result:
        label = result["communicating_class"].values
        sizes = np.bincount(label[label >= 0]).tolist()
        names = [
            f"{'closed' if closed else 'can be left'}, {f'period {period}' if period else 'no return'}"
            for closed, period in zip(result["closed"].values, result["class_period"].values, strict=True)
        ]
        for group in range(min(len(names), MOST_ROWS)):
            names[group] += f": {listing(result['state'].values[label == group], 3)}"
    _bars(xr.DataArray(sizes, {"class": names}), axes, "Communicating classes", "states")
    (axes.xaxis if len(sizes) <= MOST_ROWS else axes.yaxis).set_major_locator(MaxNLocator(integer=True))
