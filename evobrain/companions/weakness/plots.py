"""Tasks: where policies are true, the layers of a stack, the propositions, and trials of generalisation."""

import math
from collections.abc import Sequence

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from numpy.typing import NDArray

from evobrain.companions.weakness.results import exact
from evobrain.results.style import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    PURPLE,
    RED,
    cut_to,
    legend_below,
    shortened,
)

MOST_LABELS, MOST_COLLECTIVES, MOST_ROWS = 40, 8, 60
PALE = "#DDDDDD"
PROXIES = {"weakest": (BLUE, "o"), "shortest": (ORANGE, "s"), "random": (GREY, "^")}
ROLES = {"gone": "white", "unseen": PALE, "correct": GREEN, "wrong": INK, "discarded": RED}


def draw(result: xr.Dataset, figure: Figure) -> None:
    drawings = {
        "weakness": _draw_task,
        "stack": _draw_stack,
        "propositions": _draw_checks,
        "arithmetic": _draw_arithmetic,
        "generalise": _draw_generalise,
    }
    drawings[result.attrs["study"]](result, figure)


def _draw_task(result: xr.Dataset, figure: Figure) -> None:
    policies = (
        {} if result["over_constrained"] else {name: result[name].values for name in result["proxy"].values}
    )
    labels = [
        f"{name}, weakness {_count(count)}"
        for name, count in zip(policies, exact(result["weakness"]), strict=False)
    ]
    if not policies and "member_of" in result:
        counts = exact(result["collective_weakness"])[:MOST_COLLECTIVES]
        policies = dict(enumerate(result["collective_policy"].values[:MOST_COLLECTIVES]))
        parts = (
            ", ".join(result["part"].values[result["member_of"].values == number]) for number in policies
        )
        labels = [
            f"for {shortened(names, 24)}, weakness {_count(n)}"
            for names, n in zip(parts, counts, strict=True)
        ]
    truth, programs = result["truth"].values, result["program"].values
    chosen = np.array(list(policies.values()), bool).reshape(-1, len(programs)).T
    # In a large vocabulary, the policies' own programs come first.
    shown = np.sort(np.argsort(~chosen.any(axis=1), kind="stable")[:MOST_ROWS])
    kinds = np.full(len(policies), 4) if result["over_constrained"] else np.array([2, 3])
    colours, letters = ["white", GREY, BLUE, ORANGE, PURPLE], list("ABCDEFGH"[: len(policies)])
    figure.set_size_inches(10, min(10, 3 + 0.25 * (len(shown) + len(policies))))
    left, right = figure.subplots(1, 2, width_ratios=[12, 1 + len(policies)])
    wholes = [truth[policy].all(axis=0) * kind for policy, kind in zip(chosen.T, kinds, strict=True)]
    names = [*programs[shown], *(f"{letter}. {label}" for letter, label in zip(letters, labels, strict=True))]
    _grid(left, np.vstack([truth[shown], *wholes]), colours, names, result["state"].values)
    left.set(
        xlabel="state",
        title="Where each program and policy is true"
        + cut_to(len(shown), len(programs), "programs")
        + cut_to(
            len(policies), result.sizes.get("collective", 0) * bool(result["over_constrained"]), "policies"
        ),
    )
    if policies:
        _grid(right, np.vstack([chosen[shown] * kinds, np.zeros((len(kinds),) * 2)]), colours, [], letters)
    right.set(title="Programs held", visible=bool(policies))
    found = "utility" if result["proved"].all() else "best found, utility"
    verdict = (
        "over-constrained" if result["over_constrained"] else f"{found} {_count(exact(result['utility'])[0])}"
    )
    figure.suptitle(f"{shortened(result.attrs['model'])}: {verdict}", fontweight="bold")


def _draw_stack(result: xr.Dataset, figure: Figure) -> None:
    figure.set_size_inches(10, min(10, 2.8 + 0.4 * result.sizes["layer"]))
    axes = figure.subplots()
    figures = zip(
        result["vocabulary_size"].values, exact(result["weakness"]), exact(result["utility"]), strict=True
    )
    labels = [
        f"{layer}: {size:,} programs\n"
        + (f"weakness {_count(weakness)}, utility {_count(utility)}" if weakness else "no policy")
        for layer, (size, weakness, utility) in enumerate(figures)
    ]
    roles = (result["role"].values[..., None] == np.array(list(ROLES))).argmax(axis=-1)
    _grid(axes, roles[::-1], list(ROLES.values()), labels[::-1], result["state"].values)
    axes.set(xlabel="state", ylabel="layer")
    handles = [Patch(facecolor=colour, edgecolor=GREY, label=role) for role, colour in ROLES.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(ROLES))
    figure.suptitle(f"{shortened(result.attrs['model'])}: the stack", fontweight="bold")


def _draw_checks(result: xr.Dataset, figure: Figure) -> None:
    figure.set_size_inches(9, 6)
    axes, cases = figure.subplots(), result["cases"].values
    places = np.arange(len(cases))
    for name, label, colour, shift in (
        ("failures", "the claim", RED, -0.2),
        ("control_failures", "its control", PALE, 0.2),
    ):
        axes.barh(places + shift, result[name].values / np.maximum(cases, 1), 0.4, color=colour, label=label)
    rows = zip(result["check"].values, result["verdict"].values, cases, strict=True)
    axes.set_yticks(places, [f"{name}: {verdict} ({count:,} cases)" for name, verdict, count in rows])
    axes.set(xlim=(0, 1), ylim=(len(cases), -1), xlabel="share of the cases in which it is false")
    legend_below(axes)
    figure.suptitle(f"{shortened(result.attrs['model'])}: Bennett's claims", fontweight="bold")


def _draw_arithmetic(result: xr.Dataset, figure: Figure) -> None:
    figure.set_size_inches(12, 7)
    titles = {
        "extent": "share of the 16 rows allowed",
        "false_positives": "wrong rows allowed",
        "rate": "share of trials exactly right",
    }
    panels = figure.subplots(2, 3, sharex=True, sharey="col")
    for operation, row in zip(result["operation"].values, panels, strict=True):
        table = result.sel(operation=operation).sortby("examples")
        for axes, (name, title) in zip(row, titles.items(), strict=True):
            _curves(axes, table, name)
            axes.set(
                title=f"{operation}: {name.replace('_', ' ')}", ylabel=title, xticks=table["examples"].values
            )
        for proxy, (colour, marker) in list(PROXIES.items())[:2]:
            published = table["published_extent"].sel(proxy=proxy)
            row[0].plot(
                table["examples"],
                published,
                ":",
                color=colour,
                marker=marker,
                mfc="white",
                label=f"{proxy}, published",
            )
    for axes in panels[-1]:
        axes.set_xlabel("rows learned from")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    figure.suptitle(
        f"Two-bit arithmetic by exact search: {int(result['trials']):,} trials a point, 95% intervals",
        fontweight="bold",
    )


def _draw_generalise(result: xr.Dataset, figure: Figure) -> None:
    figure.set_size_inches(13, 4.4)
    titles = {
        "extent": ("Allows the Bayes action", "share of held-out encounters"),
        "false_positives": ("Allows a worse action", "share of held-out encounters"),
        "holdout_regret": ("Acts blindly where undecided", "regret on held-out data"),
        "holdout_regret_guessing": ("Guesses where undecided", "regret on held-out data"),
    }
    table, panels = result.sortby("examples"), figure.subplots(1, 4, sharex=True)
    examples = table["examples"].values
    for axes, (name, (title, label)) in zip(panels, titles.items(), strict=True):
        _curves(axes, table, name)
        if "regret" in name:
            axes.plot(
                examples,
                table["holdout_regret_blind"][:, 0],
                "--_",
                color=INK,
                lw=1,
                ms=12,
                label="best blind action",
            )
            axes.set_ylim(bottom=0)
        axes.set(title=title, ylabel=label, xlabel="data learned from", xscale="log")
        axes.set_xticks(examples, [f"{count:,}" for count in examples])
        axes.set_xticks([], minor=True)
    figure.legend(*panels[-1].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    figure.suptitle(
        f"{shortened(result.attrs['model'])}: {int(result['trials']):,} trials a point, 95% intervals",
        fontweight="bold",
    )


def _curves(axes: Axes, table: xr.Dataset, name: str) -> None:
    for place, (proxy, (colour, marker)) in enumerate(PROXIES.items()):
        mean, interval = (table[variable].sel(proxy=proxy).values for variable in (name, f"{name}_interval"))
        label = proxy + " (best found)" * bool(
            "proved" in table and table["proved"].sel(proxy=proxy).min() < 1
        )
        beside = table["examples"].values * (1 + 0.012 * (place - 1))  # so that no bar hides another
        axes.errorbar(
            beside, mean, np.abs(interval.T - mean), color=colour, marker=marker, capsize=2, label=label
        )


def _grid(
    axes: Axes, kinds: NDArray, colours: list[str], rows: Sequence[str], columns: Sequence[str] | NDArray
) -> None:
    palette = ListedColormap(colours)
    axes.imshow(
        kinds, cmap=palette, vmin=-0.5, vmax=len(colours) - 0.5, aspect="auto", interpolation="nearest"
    )
    axes.set_yticks(range(len(rows)), [shortened(row, 60) for row in rows])
    step = math.ceil(len(columns) / MOST_LABELS)
    labels = [shortened(column, 14) for column in columns[::step]]
    axes.set_xticks(range(0, len(columns), step), labels, rotation=90 * (sum(map(len, labels)) > 50))
    if step == 1:
        axes.vlines(np.arange(0.5, len(columns) - 1), -0.5, len(kinds) - 0.5, color="white")
    axes.hlines(np.arange(0.5, len(kinds) - 1), -0.5, len(columns) - 0.5, color="white")


def _count(count: int | None) -> str:
    return f"{count or 0:,}" if (count or 0) < 10**9 else f"2^{math.log2(count or 1):.1f}"
