"""Self-optimisation: energy through the three phases, the weights, and a coloured map."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from evobrain.errors import InputError, unknown
from evobrain.results.style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    RED,
    SKY,
    colours,
    legend_below,
    shortened,
    styled,
)

MOST_POINTS = 5_000  # in a phase
MOST_NAMED = 60  # regions
MOST_SETTLED = 300  # regions; more keep their first layout


def draw(result: xr.Dataset, figure: Figure) -> None:
    mapped = "colour" in result
    figure.set_size_inches(*((12, 9) if mapped else (15, 4.8)))
    axes = figure.subplot_mosaic("em;ba" if mapped else "eba")
    plot_energy(result, axes["e"])
    plot_weights(result, axes["b"], when="before")
    plot_weights(result, axes["a"], when="after")
    if mapped:
        plot_map(result, axes["m"])
    scores = [
        f"{name.replace('_', ' ')} {'no solution' if np.isinf(value) else f'{value:,.10g}'}"
        for name in ("final", "best_seen", "optimum")
        if not np.isnan(value := float(result[name]))
    ]
    figure.suptitle(
        f"{shortened(result.attrs['model'])}, violated weight: {', '.join(scores)}", fontweight="bold"
    )


def plot_energy(result: xr.Dataset, axes: Axes | None = None) -> Axes:
    """The energy on the original weights at the end of each reset: before, during and after learning."""
    _require(result, "energy")
    energy, resets = result["energy"].values, result.sizes["reset"]
    shown = np.arange(0, resets, -(-resets // MOST_POINTS))
    with styled(axes) as axes:
        for number, (phase, colour) in enumerate(
            zip(result["phase"].values, (SKY, ORANGE, BLUE), strict=True)
        ):
            axes.plot(number * resets + shown, energy[number, shown], ".", ms=3, color=colour, label=phase)
        if np.isfinite(result["optimum"]):
            axes.axhline(float(result["optimum"]), color=GREEN, ls="--", lw=1, label="exact optimum")
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.set(xlabel="reset", ylabel="energy on the original weights")
        axes.set_title("Where the network settles")
        legend_below(axes, columns=4)
    return axes


def plot_weights(result: xr.Dataset, axes: Axes | None = None, *, when: str = "after") -> Axes:
    """The weight matrix "before" or "after" learning."""
    _require(result, "weights_after")
    if when not in ("before", "after"):
        raise unknown("time", when, ("before", "after"))
    W = result[f"weights_{when}"].values
    largest, end = np.abs(W).max() or 1, len(W) + 0.5
    with styled(axes) as axes:
        image = axes.imshow(W, cmap="RdBu_r", vmin=-largest, vmax=largest, extent=(0.5, end, end, 0.5))
        axes.figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.04, 1)))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(6, integer=True))
        axes.set(xlabel="node", ylabel="node")
        axes.set_title(f"Weights {when} learning")
    return axes


def plot_map(result: xr.Dataset, axes: Axes | None = None) -> Axes:
    """The final colouring as a graph, with its violated borders."""
    _require(result, "colour", " on a map")
    ends, clash, colour = (result[name].values for name in ("border_regions", "border_violated", "colour"))
    places, named = _layout(ends, len(colour)), len(colour) <= MOST_NAMED
    fills = np.vstack([(1, 1, 1, 1), 0.4 + 0.6 * colours(colour.max())])
    with styled(axes) as axes:
        axes.add_collection(LineCollection(list(places[ends[~clash]]), colors=GREY, linewidths=1, zorder=1))
        axes.add_collection(LineCollection(list(places[ends[clash]]), colors=RED, linewidths=3.5, zorder=1))
        axes.scatter(
            places[:, 0], places[:, 1], 380 if named else 30, fills[colour], edgecolors=INK, zorder=2
        )
        for name, (x, y) in zip(result["region"].values, places, strict=True) if named else ():
            axes.text(x, y, shortened(name, 12), ha="center", va="center", fontsize=8)
        handles = [Line2D([], [], color=RED, lw=3.5, label="violated border")]
        if not colour.all():
            handles.append(
                Line2D([], [], ls="", marker="o", ms=10, mfc="white", mec=INK, label="no proper colour")
            )
        axes.margins(0.08)
        axes.set_axis_off()
        axes.legend(handles=handles, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2)
        axes.set_title(f"The final colouring: {clash.sum()} of {len(clash)} borders violated")
    return axes


def _layout(ends: NDArray, regions: int) -> NDArray:
    """Places whose distances are near those along borders: classical scaling, then stress majorisation."""
    from scipy.sparse import coo_array, csgraph

    graph = coo_array((np.ones(len(ends)), tuple(ends.T)), (regions, regions)).tocsr()
    apart = csgraph.shortest_path(graph, directed=False)
    apart[np.isinf(apart)] = apart[np.isfinite(apart)].max() + 1
    squares = apart**2 - (apart**2).mean(axis=0)
    values, vectors = np.linalg.eigh((squares.mean(axis=1, keepdims=True) - squares) / 2)
    places = vectors[:, -2:] * np.sqrt(np.abs(values[-2:])) + np.random.default_rng(0).normal(
        0, 0.05, (regions, 2)
    )
    if regions > MOST_SETTLED:
        return places
    pull = (1 - np.eye(regions)) / np.maximum(apart, 1) ** 2
    inverse = np.linalg.pinv(np.diag(pull.sum(axis=1)) - pull)
    for _ in range(200):
        offsets = places[:, None] - places
        push = pull * apart / np.maximum(np.linalg.norm(offsets, axis=2), 1e-9)
        places = inverse @ np.einsum("ij,ijk->ik", push, offsets)
    return places


def _require(result: xr.Dataset, name: str, kind: str = "") -> None:
    if name not in result:
        raise InputError(f"expected the result of hopfield{kind}")
