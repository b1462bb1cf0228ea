"""A landscape on a circle, a sphere or a slice, with its peaks and measures."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from evobrain.errors import InputError
from evobrain.landscapes.plots.scans import draw_rays
from evobrain.results.style import BLUE, GREEN, GREY, INK, ORANGE, RED, SKY, legend_below, shortened, styled

MOST_LABELS, MOST_PEAKS = 3, 60
HOLE = 0.5  # the radius of the lowest fitness, where the highest has 1 more


def draw(result: xr.Dataset, figure: Figure) -> None:
    (draw_landscape if result.attrs["study"] == "landscape" else draw_rays)(result, figure)


def draw_landscape(result: xr.Dataset, figure: Figure) -> None:
    figure.set_size_inches(15, 5)
    picture, peaks, effects = figure.subplots(1, 3, width_ratios=[1.35, 1, 1], gridspec_kw={"wspace": 0.06})
    plot_landscape(result, picture)
    plot_peaks(result, peaks)
    _effects(result, effects)
    headline = f"{shortened(result.attrs['model'])}, {shortened(result.attrs['basis'])} basis: {result['verdict'].item()}"
    figure.suptitle(headline, fontweight="bold")


def plot_landscape(result: xr.Dataset, axes: Axes | None = None) -> Axes:
    """The whole of a landscape with two or three effective weights, or a slice of a larger one.

    For a run of `evolve` with `trace`, it is the slice that holds most of the population's path.
    """
    drawings = [
        draw
        for name, draw in [("circle", _circle), ("sphere", _sphere), ("slice", _slice)]
        if f"{name}_fitness" in result
    ]
    if not drawings:
        raise InputError("expected the result of landscape, or of evolve with trace=True")
    with styled(axes) as axes:
        drawings[0](result, axes)
    return axes


def plot_peaks(result: xr.Dataset, axes: Axes | None = None) -> Axes:
    """The highest peaks, sized by their basins, with a line through the pass between neighbours."""
    if "peaks" not in result:
        raise InputError("expected the result of landscape")
    peaks = result["peaks"].values[:MOST_PEAKS]
    sizes = next((result[name].values for name in ("basin_cells", "arrivals") if name in result), np.ones(1))
    with styled(axes) as axes:
        axes.axhline(float(result["optimum"]), color=GREEN, ls="--", lw=1, label="Bayes optimum")
        axes.axhline(float(result["blind"]), color=GREY, ls=":", lw=1, label="best blind action")
        if result["basis_optimum"].isnull():
            bounds = (float(result[f"basis_optimum_{end}"]) for end in ("low", "high"))
            axes.axhspan(*bounds, color=ORANGE, alpha=0.2, lw=0, label="basis optimum")
        if "links" in result and result.sizes["link"]:
            routes = [
                [(a, peaks[a]), ((a + b) / 2, height), (b, peaks[b])]
                for (a, b), height in zip(result["links"].values, result["link_pass"].values, strict=True)
                if b < len(peaks)
            ]
            axes.add_collection(LineCollection(routes, color=GREY, lw=0.8, alpha=0.6, label="by the pass"))
        if len(peaks):
            areas = 15 + 400 * sizes[:MOST_PEAKS] / sizes.sum()
            axes.scatter(np.arange(len(peaks)), peaks, areas, BLUE, zorder=3, label="peak, sized by basin")
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axes.margins(y=0.1)
        axes.set(xlabel="peak", ylabel="fitness", xlim=(-0.6, max(1, len(peaks)) - 0.4))
        count = result.sizes["peak"]
        found = f"{count:,} peak{'s' * (count != 1)} {'in all' if result['complete'] else 'certified'}"
        axes.set_title(found + f"; the highest {MOST_PEAKS}" * (count > MOST_PEAKS))
        legend_below(axes, columns=2)
    return axes


def _effects(result: xr.Dataset, axes: Axes) -> None:
    names = {
        "mutation_effects": ("in a random brain", SKY),
        "mutation_effects_at_best": ("in the best brain", ORANGE),
    }
    for name, (label, colour) in names.items():
        axes.ecdf(result[name].values, color=colour, lw=2, label=label)
    axes.set(xlabel="change in fitness", ylabel="share of mutations at or below it")
    axes.xaxis.set_major_locator(MaxNLocator(5))
    axes.set_title(f"Effects of mutation: {float(result['neutrality']):.0%} neutral")
    legend_below(axes)


def _circle(result: xr.Dataset, axes: Axes) -> None:
    starts, fitness = result["circle_angle"].values, result["circle_fitness"].values
    low, span = fitness.min(), np.ptp(fitness) or 1.0

    def at(angles: NDArray, values: NDArray | float) -> NDArray:
        return (HOLE + (values - low) / span) * np.array([np.cos(angles), np.sin(angles)])

    turn = starts[0] + np.linspace(0, 2 * np.pi, 721)
    angles = np.sort(np.r_[turn, starts, np.nextafter(starts[1:], -np.inf)])
    axes.fill(*at(angles, fitness[np.searchsorted(starts, angles, "right") - 1]), fc=SKY, ec=BLUE, lw=1.5)
    axes.fill(*at(turn, low), fc="white", ec=GREY, lw=0.6)
    axes.plot(*at(turn, low + span), color=GREY, lw=0.6, ls=":")
    axes.text(0, 0, f"lowest\n{low:.4g}", ha="center", va="center", color=GREY)
    _mark_peaks(result, at(result["peak_angle"].values, result["peaks"].values).T, axes)
    axes.set(aspect="equal", xlim=(-1.9, 1.9), ylim=(-1.75, 1.75))
    axes.set_axis_off()
    axes.set_title("Every brain: direction is angle, fitness is radius")


def _sphere(result: xr.Dataset, axes: Axes) -> None:
    def mapped(longitude: NDArray, latitude: NDArray) -> NDArray:
        """Hammer's projection, which keeps areas."""
        shrink = np.sqrt(1 + np.cos(latitude) * np.cos(longitude / 2))
        return np.array([2 * np.cos(latitude) * np.sin(longitude / 2), np.sin(latitude)]) / shrink

    fitness = result["sphere_fitness"].values
    edges = (
        np.linspace(-np.pi, np.pi, fitness.shape[1] + 1),
        np.linspace(-np.pi / 2, np.pi / 2, len(fitness) + 1),
    )
    x, y = mapped(*np.meshgrid(*edges))
    _colour(x, y, fitness, axes, "bottom")
    _mark_peaks(result, mapped(*result["peak_place"].values.T).T, axes)
    axes.set_aspect("equal")
    axes.set_axis_off()
    axes.set_title("Every brain, on the sphere of directions")


def _slice(result: xr.Dataset, axes: Axes) -> None:
    _colour(result["slice_x"].values, result["slice_y"].values, result["slice_fitness"].values, axes, "right")
    axes.set(xlabel="first direction", ylabel="second direction")
    if "path" not in result:
        axes.plot(0, 0, "*", color=RED, mec="white", ms=13, label="best brain")
        axes.set_title("A slice through the best brain")
    else:
        path = result["path"].values
        axes.plot(*path.T, color=RED, lw=1.5, label="population's mean, projected")
        axes.plot(*path[0], "o", color="white", mec=INK, ms=8, label="founders")
        axes.plot(*path[-1], "*", color=RED, mec="white", ms=13, label="end")
        axes.set_title("The path, on a slice through its end")
    legend_below(axes)


def _colour(x: NDArray, y: NDArray, fitness: NDArray, axes: Axes, side: str) -> None:
    # More of the colours go to the heights, where the peaks differ.
    mesh = axes.pcolormesh(x, y, fitness, norm=PowerNorm(2), cmap="viridis", rasterized=True)
    ticks = fitness.min() + np.ptp(fitness) * np.sqrt(np.linspace(0, 1, 5))
    digits = max(0, 2 - int(np.floor(np.log10(np.ptp(fitness) or 1))))
    axes.figure.colorbar(
        mesh, ax=axes, location=side, label="fitness", shrink=0.8, ticks=ticks, format=f"%.{digits}f"
    )


def _mark_peaks(result: xr.Dataset, places: NDArray, axes: Axes) -> None:
    axes.scatter(places[:MOST_PEAKS, 0], places[:MOST_PEAKS, 1], 30, RED, edgecolors="white", zorder=3)
    box = {"fc": "white", "ec": "none", "alpha": 0.75, "pad": 1}
    for place, fitness in zip(places[:MOST_LABELS], result["peaks"].values, strict=False):
        label = f"{fitness if abs(fitness) > 1e-13 * float(result['gap']) else 0:.4g}"
        axes.annotate(label, place, (0, 7), textcoords="offset points", ha="center", color=INK, bbox=box)
