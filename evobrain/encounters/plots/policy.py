"""A brain's policy beside the optimal one, drawn in the way that suits the sense data."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import NDArray

from evobrain.encounters.plots.chances import plot_chances
from evobrain.errors import InputError
from evobrain.results.style import GREY, INK, colours, legend_below, shortened, styled

MOST_LABELLED = 30  # data
MOST_LINES = 4  # combinations of discrete readings beside a continuous sense
MOST_IN_LEGEND = 12
MOST_POINTS = 8192
COLUMNS = 2000  # across a strip
DASHES = ("-", "--", ":", "-.")


def plot_policy(result: xr.Dataset, axes: Axes | None = None) -> Axes:
    """The action taken on each datum, by the optimal brain and by any other that the result holds."""
    others = {
        "evolve": {"evolved": "choice", "best founder": "founder_choice"},
        "score": {"this brain": "choice"},
        "implied_prior": {"this brain": "choice"},
    }
    policies = {"optimal": "optimal_choice", **others.get(result.attrs["study"], {})}
    policies = {label: name for label, name in policies.items() if name in result}
    if not policies:
        raise InputError("expected a result whose sense data are listed")
    if "optimal_strategy" in result:
        return plot_chances(result, axes)
    world = result[
        [
            *policies.values(),
            "probability",
            "likelihood",
            "sense_data",
            "G",
            *({"lower", "upper"} & set(result)),
        ]
    ]
    world = world.isel(datum=world["probability"].values > 0)
    choices = {label: world[name].values for label, name in policies.items()}
    palette, numeric = colours(result.sizes["action"]), result["numeric"].values

    with styled(axes) as axes:
        extra: list[Any] = []
        if "lower" in world and len(lines := _lines(world)) <= MOST_LINES:
            extra = _along_a_line(axes, world, choices, palette, lines)
        elif "datum" in world.coords and world.sizes["datum"] <= MOST_LABELLED:
            _datum_by_datum(axes, world, choices, palette)
        elif numeric.tolist() == [True] and not np.isnan(world["sense_data"].values).any():
            extra = _along_a_line(
                axes,
                _as_intervals(world),
                choices,
                palette,
                {"": np.argsort(world["sense_data"].values[:, 0])},
            )
        elif numeric.tolist() == [True, True]:
            extra = _in_a_plane(axes, world, choices, palette)
        else:
            _by_probability(axes, world, choices, palette)
        taken = np.unique(np.concatenate(list(choices.values())))
        count, taken = len(taken), taken[:: -(-len(taken) // MOST_IN_LEGEND)]
        handles = [
            Patch(color=palette[action], label=shortened(result["action"].values[action], 20))
            for action in taken
        ] + extra
        if len(taken) < count:
            handles.append(Patch(color="none", label=f"and {count - len(taken):,} between"))
        legend_below(axes, handles, 4)
        axes.set_title("The optimal policy" if len(policies) == 1 else "The policy beside the optimal one")
    return axes


def _strip(axes: Axes, rgba: NDArray, span: tuple[float, float], top: float, height: float) -> None:
    axes.imshow(rgba[None], extent=(*span, top - height, top), aspect="auto", interpolation="antialiased")


def _lines(world: xr.Dataset) -> dict[str, NDArray]:
    """The cells of each combination of the discrete readings, by its label."""
    starts = np.flatnonzero(np.diff(world["lower"].values, prepend=np.inf) <= 0)
    if len(starts) == 1 or "datum" not in world.coords:
        return {
            str(i or ""): cells
            for i, cells in enumerate(np.split(np.arange(world.sizes["datum"]), starts[1:]))
        }
    lines = {}
    for cells in np.split(np.arange(world.sizes["datum"]), starts[1:]):
        first = world.isel(datum=cells[0])
        interval = f"{world['lower'].attrs['sense']}=[{float(first['lower'])}, {float(first['upper'])})"
        lines[shortened(str(first["datum"].values).replace(interval, "").strip(", "), 24) + ": "] = cells
    return lines


def _as_intervals(world: xr.Dataset) -> xr.Dataset:
    """A discrete numeric sense, each reading reaching half way to its neighbours."""
    x = world["sense_data"].values[:, 0]
    ordered, rank = np.sort(x), np.argsort(np.argsort(x))
    edges = np.r_[
        1.5 * ordered[0] - ordered[1] / 2,
        (ordered[1:] + ordered[:-1]) / 2,
        1.5 * ordered[-1] - ordered[-2] / 2,
    ]
    return world.assign(
        lower=("datum", edges[rank], {"sense": world["sense"].values[0]}), upper=("datum", edges[rank + 1])
    )


def _along_a_line(
    axes: Axes, world: xr.Dataset, choices: dict[str, NDArray], palette: NDArray, lines: dict[str, NDArray]
) -> list[Any]:
    lower, upper, likelihood = world["lower"].values, world["upper"].values, world["likelihood"].values
    finite = np.isfinite(upper - lower)
    weight = likelihood.sum(axis=0)[finite]
    low, near, far, high = np.quantile(
        lower[finite], [1e-3, 0.16, 0.84, 1 - 1e-3], weights=weight, method="inverted_cdf"
    )
    reach = 4 * (far - near) or np.inf  # heavy tails would squeeze the middle out of sight
    span = max(low, near - reach), min(upper[finite][lower[finite] == high].max(), far + reach)
    x = np.linspace(*span, COLUMNS)
    at = {
        label: cells[np.maximum(np.searchsorted(lower[cells], x, side="right") - 1, 0)]
        for label, cells in lines.items()
    }

    density = sum(
        likelihood[:, cells] / (upper - lower)[cells] * ((lower[cells] <= x) & (x <= upper[cells]))
        for cells in at.values()
    )
    shown = np.linspace(0, len(likelihood) - 1, min(len(likelihood), len(DASHES))).round().astype(int)
    density = np.asarray(density)[shown]
    handles = []
    for curve, dash, state in zip(
        density / density.max(), DASHES, world["state"].values[shown], strict=False
    ):
        handles += axes.plot(x, curve, color=INK, ls=dash, lw=1.2, label=shortened(state, 20))
    rows = [(line + name, choice[cells]) for line, cells in at.items() for name, choice in choices.items()]
    height = min(0.22, 1.6 / len(rows))
    for i, (_, actions) in enumerate(rows):
        _strip(axes, palette[actions], span, -0.06 - i * height, 0.85 * height)
    axes.set_yticks(
        [0.5, *(-0.06 - (i + 0.425) * height for i in range(len(rows)))],
        ["likelihood", *(label for label, _ in rows)],
    )
    axes.set(
        xlim=span, ylim=(-0.06 - len(rows) * height, 1.05), xlabel=shortened(world["lower"].attrs["sense"])
    )
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    return handles


def _datum_by_datum(axes: Axes, world: xr.Dataset, choices: dict[str, NDArray], palette: NDArray) -> None:
    rows = np.arange(world.sizes["datum"])
    for column, choice in enumerate(choices.values()):
        axes.barh(rows, 0.94, 0.88, column - 0.47, color=palette[choice])
    labels = [
        f"{shortened(datum)}  ({float(f'{100 * p:.2g}'):g}%)"
        for datum, p in zip(world["datum"].values, world["probability"].values, strict=True)
    ]
    axes.set_yticks(rows, labels, fontsize=10 if len(rows) <= 16 else 7)
    axes.set_xticks(range(len(choices)), list(choices))
    axes.set(
        ylim=(len(rows) - 0.5, -0.5),
        xlabel="brain",
        ylabel=shortened(world["sense"].values[0]) if world.sizes["sense"] == 1 else "sense data",
    )
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _in_a_plane(axes: Axes, world: xr.Dataset, choices: dict[str, NDArray], palette: NDArray) -> list[Any]:
    weight = world["likelihood"].values.sum(axis=0)
    shown = np.flatnonzero(weight > 1e-4 * weight.max())
    shown = np.random.default_rng(0).permutation(shown)[:MOST_POINTS]
    x, y = world["sense_data"].values[shown].T
    optimal, *others = (choice[shown] for choice in choices.values())
    axes.scatter(x, y, 4 if len(shown) > 1000 else 16, palette[optimal], lw=0, rasterized=True)
    axes.set(xlabel=shortened(world["sense"].values[0]), ylabel=shortened(world["sense"].values[1]))
    if not others:
        return []
    differs = others[0] != optimal
    axes.scatter(x[differs], y[differs], 22, INK, marker="x", lw=0.8)
    return [Line2D([], [], color=INK, marker="x", ls="", label=f"{list(choices)[1]} differs")]


def _by_probability(axes: Axes, world: xr.Dataset, choices: dict[str, NDArray], palette: NDArray) -> None:
    """Too many data to name: each gets a width by its probability, grouped by the optimal action."""
    chance, optimal = world["probability"].values, choices["optimal"]
    order = np.lexsort(list(choices.values())[::-1])
    ends = np.cumsum(chance[order])
    at = order[np.minimum(np.searchsorted(ends, (np.arange(COLUMNS) + 0.5) / COLUMNS), len(order) - 1)]
    for row, (label, choice) in enumerate(choices.items()):
        _strip(axes, palette[choice[at]], (0, 100), -row, 0.68)
        wrong = choice != optimal
        differs = (
            f"differs on {wrong.sum():,} of them, in {100 * chance[wrong].sum():.3g}% of encounters"
            if wrong.any()
            else "the same on all of them"
        )
        axes.text(
            0,
            0.04 - row,
            f"{len(chance):,} distinct data" if label == "optimal" else differs,
            color=INK if row else GREY,
            va="bottom",
            fontsize=9,
        )
    axes.set_yticks(-0.34 - np.arange(len(choices)), list(choices))
    axes.set(
        xlim=(0, 100),
        ylim=(0.25 - len(choices), 0.25),
        xlabel="share of encounters (%), grouped by the optimal action",
    )
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
