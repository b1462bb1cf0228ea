"""Worden's flow of causation, drawn for one world."""

from collections.abc import Sequence

import xarray as xr
from matplotlib.axes import Axes
from matplotlib.patches import FancyBboxPatch

from evobrain.errors import InputError
from evobrain.files.expressions import number
from evobrain.results.saving import provenance
from evobrain.results.style import BLUE, GREY, INK, ORANGE, shortened, styled

MOST_LINES = 6
WIDTH, HEIGHT = 2.0, 1.75
PLACES = {
    "states": (1.1, 1.35),
    "senses": (2.6, -1.35),
    "brain": (5.2, -1.35),
    "actions": (7.8, -1.35),
    "outcomes": (9.3, 1.35),
}


def plot_causation(result: xr.Dataset, axes: Axes | None = None) -> Axes:
    """States cause sense data, the brain turns those into an action, and state and action cause an outcome."""
    if not {"prior", "payoff", "optimum", "optimal_choice"} <= set(result.data_vars):
        raise InputError("expected the result of solve, evolve or score on an encounter")
    states = zip(result["state"].values, result["prior"].values, strict=True)
    taken = [
        float(result["probability"][result["optimal_choice"] == i].sum())
        for i in range(result.sizes["action"])
    ]
    boxes = {
        "states": ("States S", [f"{shortened(state, 15)}: {chance:.3g}" for state, chance in states]),
        "senses": ("Sense data D", [shortened(sense, 22) for sense in result["sense"].values] or ["none"]),
        "brain": (
            "Decision functions F",
            [
                "the largest wins",
                "at best F = G",
                f"optimum {float(result['optimum']):.5g}",
                f"blind {float(result['blind']):.5g}",
            ],
        ),
        "actions": (
            "Actions A, at best",
            [
                f"{shortened(action, 15)}: {100 * share:.3g}%"
                for action, share in zip(result["action"].values, taken, strict=True)
            ],
        ),
        "outcomes": ("Outcomes O, values V", _outcomes(result)),
    }
    with styled(axes, (10, 5)) as axes:
        patches = {name: _box(axes, PLACES[name], *content) for name, content in boxes.items()}
        for cause, effect, label, offset in [
            ("states", "senses", "P(D | S)", (28, 12)),
            ("senses", "brain", "", (0, 0)),
            ("brain", "actions", "", (0, 0)),
            ("actions", "outcomes", "P(O | S, A)", (-36, 12)),
            ("states", "outcomes", "P(O | S, A)", (0, 10)),
        ]:
            arrow = {
                "arrowstyle": "-|>",
                "color": INK,
                "lw": 1.4,
                "mutation_scale": 16,
                "patchA": patches[cause],
                "patchB": patches[effect],
            }
            axes.annotate("", PLACES[effect], PLACES[cause], arrowprops=arrow)
            middle = tuple((a + b) / 2 for a, b in zip(PLACES[cause], PLACES[effect], strict=True))
            axes.annotate(
                label, (middle[0], middle[1]), offset, textcoords="offset points", ha="center", va="center"
            )
        axes.axhline(0, color=GREY, ls="--", lw=1)
        axes.text(5.2, 0.06, "the environment", color=GREY, ha="center", va="bottom")
        axes.text(5.2, -0.08, "the animal", color=GREY, ha="center", va="top")
        axes.set(xlim=(-0.05, 10.45), ylim=(-2.4, 2.4))
        axes.set_title(f"The flow of causation in {shortened(result.attrs['model'])}")
        axes.set_axis_off()
    return axes


def _outcomes(result: xr.Dataset) -> list[str]:
    made = provenance(result)
    named = (made.get("recipe") or {}).get("outcomes", {})
    lines = [
        f"{shortened(name, 15)}: {number(value, made['model']['parameters']):.4g}"
        for name, value in named.items()
    ]
    return [*lines, f"payoffs {float(result['payoff'].min()):.5g} to {float(result['payoff'].max()):.5g}"]


def _box(axes: Axes, centre: tuple[float, float], title: str, lines: Sequence[str]) -> FancyBboxPatch:
    (x, y), colour = centre, BLUE if centre[1] > 0 else ORANGE
    if len(lines) > MOST_LINES:
        lines = [*lines[: MOST_LINES - 1], f"and {len(lines) - MOST_LINES + 1:,} more"]
    box = FancyBboxPatch(
        (x - WIDTH / 2, y - HEIGHT / 2),
        WIDTH,
        HEIGHT,
        boxstyle="round,pad=0.03",
        ec=colour,
        fc=(colour, 0.1),
        lw=1.5,
    )
    axes.add_patch(box)
    axes.text(x, y + HEIGHT / 2 - 0.08, title, ha="center", va="top", fontweight="bold")
    axes.text(x, y - 0.14, "\n".join(lines), ha="center", va="center", fontsize=9, linespacing=1.4)
    return box
