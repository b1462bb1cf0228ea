"""The hierarchy of factors as a diagram, and the information atoms."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from numpy.typing import NDArray

from evobrain.information.hierarchy import order
from evobrain.results.style import BLUE, GREEN, GREY, INK, ORANGE, PALETTE, legend_below, shortened

MOST_FACTORS, MOST_SENSES, MOST_ATOMS = 8, 40, 24
COLOURS = (*PALETTE[:-1], INK, GREY)  # yellow lines are too faint
KINDS = {"redundant": BLUE, "unique": ORANGE, "synergistic": GREEN}


def draw(result: xr.Dataset, figure: Figure) -> None:
    (_draw_hierarchy if result.attrs["study"] == "factors" else _draw_atoms)(result, figure)


def _draw_hierarchy(result: xr.Dataset, figure: Figure) -> None:
    """Shared factors on the left, each joined to those directly under it, and the senses on the right."""
    members, bits = result["shared_by"].values, result["bits"].values
    shared = np.flatnonzero(members.sum(axis=1) > 1)
    drawn = np.sort(shared[np.argsort(-bits[shared], kind="stable")[:MOST_FACTORS]])
    senses = _sense_order(members[drawn])[:MOST_SENSES]
    figure.set_size_inches(12, 1.6 + max(2, 0.26 * len(senses), 0.5 * len(drawn)) + 0.25 * len(drawn))
    diagram, bars = figure.subplots(1, 2, width_ratios=[3, 1])
    _diagram(diagram, result, drawn, senses)

    own = bits @ (members & (members.sum(axis=1) == 1)[:, None])
    rest, rows = result["sense_bits"].values - own, np.arange(len(senses))
    bars.barh(rows, rest[senses], color=BLUE, label="shared")
    bars.barh(rows, own[senses], left=rest[senses], color="#cccccc", label="its own")
    bars.set_yticks(rows, [shortened(name) for name in result["sense"].values[senses]])
    bars.set(xlabel="bits in the sense", xlim=(0, None))
    bars.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    for axes in (diagram, bars):
        axes.set_ylim(len(senses) - 0.4, -0.6)
    if len(drawn):
        key = figure.legend(
            [Patch(color=colour) for colour in COLOURS[: len(drawn)]],
            [shortened(f"{factor}: {result['example'].values[factor]}", 170) for factor in drawn],
            loc="outside lower left",
            title="Each factor's rarest value, as its senses read it",
        )
        key.set_alignment("left")
    way = "exactly" if result["exact"] else f"allowing {float(result['noise']):.0%} noise"
    cuts = [f"the {len(drawn)} largest of {len(shared)} factors"] * (len(drawn) < len(shared))
    cuts += [f"{len(senses)} of {len(own)} senses"] * (len(senses) < len(own))
    title = "; ".join([f"{shortened(result.attrs['model'])}: what the senses share, {way}", *cuts])
    figure.suptitle(title, fontweight="bold")


def _sense_order(members: NDArray) -> NDArray:
    """Senses that share factors stand together, by the graph's Fiedler vector, and those with none come last."""
    links, linked = members.T @ members.astype(float), members.any(axis=0)
    if not linked.any():
        return np.arange(members.shape[1])
    links = links[linked][:, linked] + 1e-3
    along = np.linalg.eigh(np.diag(links.sum(axis=1)) - links)[1][:, 1].round(6)
    along = -along if along[0] > 0 else along
    return np.r_[np.flatnonzero(linked)[np.argsort(along, kind="stable")], np.flatnonzero(~linked)]


def _diagram(axes: Axes, result: xr.Dataset, drawn: NDArray, senses: NDArray) -> None:
    members = result["shared_by"].values
    # The senses are the last nodes, in the column at 0.
    parents = order(np.vstack([members[drawn], np.eye(members.shape[1], dtype=bool)[senses]]))[1]
    x, y = np.zeros(len(parents)), np.r_[np.zeros(len(drawn)), np.arange(len(senses))]
    for node in reversed(range(len(drawn))):
        children = parents[:, node]
        x[node], y[node] = x[children].min(initial=0) - 1, y[children].mean() if children.any() else 0
    y[: len(drawn)] = _apart(y[: len(drawn)], len(senses))
    for node, (factor, colour) in enumerate(zip(drawn, COLOURS, strict=False)):
        for child in np.flatnonzero(parents[:, node]):
            bend = x[child] - 0.4
            points = [(x[node], y[node]), (bend, y[node]), (bend, y[child]), (x[child], y[child])]
            curve = Path(points, [Path.MOVETO, *[Path.CURVE4] * 3])
            axes.add_patch(PathPatch(curve, fill=False, edgecolor=colour, linewidth=1.5))
        text = f"{factor}: {result['bits'].values[factor]:#.3g} bits"
        text += "" if result["exact"] else f", {result['agreement'].values[factor]:.1%} agree"
        box = {"boxstyle": "round,pad=0.35", "facecolor": "white", "edgecolor": colour, "linewidth": 1.5}
        axes.text(x[node], y[node], text, ha="center", va="center", color=INK, fontsize=9, bbox=box)
    if not len(drawn):
        axes.text(0.5, 0.5, "No factor is shared", ha="center", color=GREY, transform=axes.transAxes)
    axes.plot(x[len(drawn) :], y[len(drawn) :], "o", color=INK, markersize=4)
    axes.set_xlim(min(x.min(), -1) - 0.5, 0.02)
    axes.set_axis_off()


def _apart(heights: NDArray, rows: int) -> NDArray:
    """The nearest heights that leave room for each box, within the rows."""
    rank, gap = np.argsort(np.argsort(heights, kind="stable")), min(1.0, (rows - 0.5) / max(len(heights), 1))
    steps = gap * np.arange(len(heights))
    pushed = np.sort(heights) - steps
    middle = (np.maximum.accumulate(pushed) + np.minimum.accumulate(pushed[::-1])[::-1]) / 2
    return (middle.clip(-0.25, rows - 0.75 - gap * (len(heights) - 1)) + steps)[rank]


def _draw_atoms(result: xr.Dataset, figure: Figure) -> None:
    bits, kinds = result["bits"].values, result["kind"].values
    present = np.flatnonzero((bits > 0) | (len(bits) <= 4))
    drawn = np.sort(present[np.argsort(-bits[present], kind="stable")[:MOST_ATOMS]])
    figure.set_size_inches(11, max(3.5, 1.8 + 0.28 * len(drawn)))
    axes = figure.subplots()
    bars = axes.barh(np.arange(len(drawn)), bits[drawn], color=[KINDS[kind] for kind in kinds[drawn]])
    axes.bar_label(bars, fmt="%.3g", padding=3)
    axes.set_yticks(np.arange(len(drawn)), [shortened(label, 80) for label in result["atom"].values[drawn]])
    axes.invert_yaxis()
    axes.set(xlabel="bits about the state", ylabel="told by each of", xlim=(0, 1.12 * bits.max() or 1))
    totals = {kind: bits[kinds == kind].sum() for kind in KINDS}
    legend_below(
        axes, [Patch(color=KINDS[kind], label=f"{kind}: {total:.3g}") for kind, total in totals.items()]
    )
    cut = f"; the {len(drawn)} largest of {len(present)} atoms" * (len(drawn) < len(present))
    figure.suptitle(
        f"{shortened(result.attrs['model'])}: {float(result['information']):.3g} of the state's {float(result['state_bits']):.3g} bits, by {result['measure'].item()}{cut}",
        fontweight="bold",
    )
