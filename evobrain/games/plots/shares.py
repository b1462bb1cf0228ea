"""What a population does in a contest: over time, from brain to brain, and along a sense."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from evobrain.errors import InputError
from evobrain.results.style import BLUE, GREY, INK, colours, cut_to, legend_below, shortened, styled

MOST_POINTS, MOST_LINES = 4000, 8


def plot_shares(result: xr.Dataset, axes: Axes | None = None) -> Axes:
    """Shares over time, from `evolve` on a contest (beside the ESS) or from `replicator`."""
    shares, theory = _shares(result)
    clock = str(shares.dims[0])
    shown = np.unique(np.linspace(0, len(shares) - 1, MOST_POINTS).astype(int))
    times, values = shares[clock].values[shown], shares.values[shown]
    # Of two actions, the second is the mirror image of the first.
    lines = list(np.ndindex(values.shape[1], values.shape[2] if values.shape[2] > 2 else 1))
    count, lines = len(lines), sorted(lines, key=lambda line: -values[:, line[0], line[1]].mean())
    lines, rest = sorted(lines[:MOST_LINES]), lines[MOST_LINES:]
    with styled(axes) as axes:
        for (d, a), colour in zip(lines, colours(len(lines)), strict=True):
            label = shortened(shares["action"].values[a], 20)
            label += f" if {shortened(shares['datum'].values[d], 20)}" * (values.shape[1] > 1)
            axes.plot(
                times, values[:, d, a], color=colour, lw=1.3, label=label, marker="o" * (len(times) == 1)
            )
        if rest and values.shape[1] == 1:
            others = values[:, 0, [action for _, action in rest]].sum(axis=1)
            axes.plot(times, others, color=GREY, lw=2, label=f"the other {len(rest)} together")
        handles = list(axes.lines)
        if theory and "schedule" in result:
            theory = f"{theory[0]} at the end", theory[1]
        if theory:
            levels = [
                axes.axhline(theory[1].item(line), color=INK, ls="--", lw=1, label=theory[0])
                for line in lines
            ]
            if rest and values.shape[1] == 1:
                axes.axhline(sum(theory[1].item(line) for line in rest), color=INK, ls="--", lw=1)
            handles.append(levels[0])
        if "averaged_from" in result:
            span = axes.axvspan(
                int(result["averaged_from"]), times[-1], color=GREY, alpha=0.12, lw=0, label="averaged"
            )
            handles.append(span)  # type: ignore[arg-type]
        axes.set(
            xlabel=clock,
            ylabel="share",
            ylim=(-0.03, 1.03),
            title="Shares over time"
            + cut_to(len(lines), count, "actions" if values.shape[1] == 1 else "choices"),
        )
        legend_below(axes, handles)
    return axes


def plot_mixing(run: xr.Dataset, axes: Axes | None = None) -> Axes:
    """How often each brain of the last generation takes the first action: never or always, in a polymorphism."""
    if "individual_share" not in run:
        raise InputError("expected the result of evolve on a contest")
    own = np.clip(run["individual_share"].values[:, 0], 0, 1)
    with styled(axes) as axes:
        axes.hist(
            own,
            np.linspace(-0.0125, 1.0125, 42).tolist(),
            weights=np.full(len(own), 1 / len(own)),
            color=BLUE,
        )
        axes.axvline(own.mean(), color=INK, ls=":", lw=1.2, label="the population's share")
        action = shortened(run["action"].values[0], 20)
        axes.set(
            xlabel=f"a brain's own chance of {action}", ylabel="share of brains", title="The last generation"
        )
        legend_below(axes)
    return axes


def plot_along_sense(run: xr.Dataset, axes: Axes | None = None) -> Axes:
    """The average strategy along a sole continuous sense, with the best reply to it."""
    cumulative = run["probability"].values.cumsum()
    shown = (cumulative > 1e-3) & (cumulative < 1 - 1e-3)
    x, actions = run["upper"].values[shown], run["action"].values
    commonest = (
        np.sort(np.argsort(-run["share"].values, kind="stable")[:MOST_LINES])
        if len(actions) > 2
        else np.zeros(1, int)
    )
    with styled(axes) as axes:
        for a, colour in zip(commonest, colours(len(commonest)), strict=True):
            axes.plot(
                x, run["strategy"].values[shown, a], color=colour, lw=2, label=shortened(actions[a], 20)
            )
            best = run["best_reply"].values[shown] == a
            axes.plot(x, best, color=INK, ls="--", lw=1, label="_" if a != commonest[0] else "the best reply")
        axes.set(
            xlabel=shortened(run["upper"].attrs["sense"]),
            ylabel="share",
            title="The average strategy" + cut_to(MOST_LINES, len(actions), "actions"),
        )
        legend_below(axes)
    return axes


def _shares(result: xr.Dataset) -> tuple[xr.DataArray, tuple[str, np.ndarray] | None]:
    """(time, datum, action), and the named strategy to hold it against."""
    if result.attrs["study"] == "replicator":
        return result["path"], None
    if "share_history" not in result:
        raise InputError("expected the result of replicator, or of evolve on a contest")
    stability = result["nearest_stability"].item()
    shares, theory = result.get("strategy_history"), result["nearest"].values
    if shares is None or result["nearest_stability"].item() == "continuum":  # only the totals hold still
        shares = result["share_history"].expand_dims(datum=["all"], axis=1)
        theory = result["probability"].values[None] @ theory
    label = {"ess": "ESS", "unknown": "equilibrium"}.get(stability, "equilibrium (no ESS)")
    return shares, None if np.isnan(theory).any() else (label, theory)
