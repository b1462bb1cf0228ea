"""One colour-blind-safe style, and users' text kept as text."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.lines import Line2D
from numpy.typing import NDArray

from evobrain.errors import unknown
from evobrain.files.disk import replacing

# Okabe and Ito's palette
BLUE, ORANGE, GREEN, PURPLE, SKY, RED, YELLOW = PALETTE = (
    "#0072B2",
    "#E69F00",
    "#009E73",
    "#CC79A7",
    "#56B4E9",
    "#D55E00",
    "#F0E442",
)
INK, GREY = "#222222", "#888888"
LEGEND_CHARACTERS = 72
FORMATS = (".png", ".svg", ".pdf")
# For scripts that matplotlib's own font lacks: the usual ones of Linux, macOS and Windows
OTHER_FONTS = (
    *(
        f"Noto Sans {script}"
        for script in ("CJK JP", "CJK SC", "Devanagari", "Bengali", "Tamil", "Thai", "Ethiopic")
    ),
    *("WenQuanYi Micro Hei", "Droid Sans Fallback", "Arial Unicode MS"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI", "Leelawadee UI"),
)

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": mpl.rcsetup.cycler(color=PALETTE),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "font.family": ["sans-serif", *sorted({*OTHER_FONTS} & {*fontManager.get_font_names()})],
    "font.size": 10,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "axes.formatter.use_mathtext": False,
    "text.parse_math": False,  # a label may hold $
    "text.usetex": False,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",  # text stays text, to edit, and for the viewer to find a font for
    "svg.hashsalt": "evobrain",
}


def use_style() -> None:
    """Draw your own figures in evobrain's style from now on. Your own labels may still hold mathematics."""
    mpl.rcParams.update({key: value for key, value in STYLE.items() if not key.startswith("text.")})


@contextmanager
def styled(axes: Axes | None, size: tuple[float, float] = (6, 4.2)) -> Iterator[Axes]:
    """The axes to draw on, in a figure of their own if none are given."""
    with mpl.rc_context(STYLE):
        yield axes or Figure(figsize=size, layout="constrained").subplots()


def colours(count: int) -> NDArray:
    if count <= len(PALETTE):
        return mpl.colors.to_rgba_array(PALETTE[:count])
    return mpl.colormaps["viridis"](np.linspace(0, 1, count))


def legend_below(axes: Axes, handles: list[Any] | None = None, columns: int = 3) -> None:
    """Labels are set afterwards, since matplotlib hides those that begin with an underscore."""
    handles = axes.get_legend_handles_labels()[0] if handles is None else handles
    longest = max((len(str(handle.get_label())) for handle in handles), default=1)
    columns = max(
        1, min(columns, LEGEND_CHARACTERS // (longest + 4))
    )  # a wider legend would squeeze the axes
    legend = axes.legend(
        handles, ["."] * len(handles), loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=columns
    )
    for text, handle in zip(legend.get_texts(), handles, strict=True):
        text.set_text(handle.get_label())


def some_of(handles: list[Any], most: int) -> list[Any]:
    """The first entries of a legend, and one that counts the rest."""
    rest = Line2D([], [], ls="", label=f"and {len(handles) - most + 1:,} more")
    return handles if len(handles) <= most else [*handles[: most - 1], rest]


def cut_to(shown: int, total: int, what: str) -> str:
    """For a title, so that a panel never leaves anything out unsaid."""
    return f" ({shown:,} of {total:,} {what})" if shown < total else ""


def shortened(text: object, most: int = 40) -> str:
    text = re.sub(r"[\0-\t\v-\x1f]", " ", str(text))  # SVG allows no control characters
    return text if len(text) <= most else text[: most - 1] + "\N{HORIZONTAL ELLIPSIS}"


def save_figure(figure: Figure, path: Path) -> None:
    if path.suffix.lower() not in FORMATS:
        raise unknown("figure format", path.suffix, FORMATS)
    with replacing(path) as draft, mpl.rc_context(STYLE), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure.savefig(draft, dpi=150)
    messages = {str(warning.message) for warning in caught}
    lacking = {message for message in messages if message.startswith("Glyph ")}  # one for every letter
    if lacking and path.suffix.lower() != ".svg":
        messages.add(
            f"{path}: no installed font has {len(lacking)} of its letters. Draw it as .svg, or install the Noto fonts and delete {mpl.get_cachedir()}"
        )
    for message in messages - lacking:
        warnings.warn(message, stacklevel=3)
