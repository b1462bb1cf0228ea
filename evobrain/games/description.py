"""Equilibria, evolution and dynamics in a contest."""

import math
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

import evobrain as eb
from evobrain.results.description import MOST_ROWS, Parts, Text, heading, labelled, nested, table, verdict

LONGEST_FRACTION = 11  # characters
NEAREST = {
    "ess": "an ESS",
    "neutral": "neutrally stable",
    "invadable": "invadable",
    "continuum": "within a continuum",
    "unknown": "found numerically",
}


def record(result: xr.Dataset) -> dict[str, Any]:
    data, actions = (result[name].values.tolist() for name in ("datum", "action"))

    def strategy(chances: NDArray) -> dict[str, Any] | None:
        unknown = chances.dtype == float and np.isnan(chances).any()
        return None if unknown else labelled(chances.tolist(), data, actions)

    if result.attrs["study"] == "fixation":
        return {key: nested(result[key]) for key in ("fixation", "log10_fixation")}
    if result.attrs["study"] == "replicator":
        return {"strategy": strategy(result["strategy"].values), "time": float(result["time"][-1])}
    if result.attrs["study"] == "evolve":
        strategies = {name: strategy(result[name].values) for name in ("strategy", "nearest", "ess")}
        return strategies | {"share": nested(result["share"])}
    keys = ("strategy", "payoff", "stability", "mutant", "exact_strategy", "exact_payoff")
    columns = [
        list(map(strategy, values)) if (values := result[key].values).ndim > 1 else values.tolist()
        for key in keys
    ]
    return {
        "equilibria": [dict(zip(keys, row, strict=True)) for row in zip(*columns, strict=True)],
        "continua": [np.flatnonzero(members).tolist() for members in result["continua"].values],
    }


def summary(result: xr.Dataset) -> Parts:
    describe = {"ess": _equilibria, "evolve": _evolution, "replicator": _path, "fixation": _fixation}
    method, *parts = describe[result.attrs["study"]](result, eb.provenance(result)["settings"])
    states, actions = result.sizes["state"], result.sizes["action"]
    title = (
        f"{result.attrs['model']}: a contest with {f'{states:,} states and ' * (states > 1)}{actions} actions"
    )
    return [heading(title), method, "", *parts]


def _short(exact: str, value: float) -> str:
    return exact if len(exact) <= LONGEST_FRACTION else f"{value:.6g}"


def _in_words(result: xr.Dataset, chances: NDArray, exact: NDArray | None = None) -> str:
    """A line for each datum, naming the actions that are taken."""
    lines, actions = [], result["action"].values
    for d, datum in enumerate(result["datum"].values):
        words = [
            f"{actions[a]} {f'{chances[d, a]:.4g}' if exact is None else _short(exact[d, a], chances[d, a])}"
            for a in np.flatnonzero(chances[d])
        ]
        mix = ", ".join(words) if len(words) > 1 else actions[chances[d].argmax()]
        lines.append(f"{datum}: {mix}" if len(chances) > 1 else mix)
    return "\n".join(lines)


def _equilibria(result: xr.Dataset, settings: dict[str, Any]) -> Parts:
    keys = ("strategy", "exact_strategy", "payoff", "exact_payoff", "stability", "mutant")
    rows = [
        [
            str(i),
            stability,
            _in_words(result, strategy, exact),
            _short(exact_payoff, payoff),
            _in_words(result, mutant) if stability == "invadable" else "",
        ]
        for i, (strategy, exact, payoff, exact_payoff, stability, mutant) in enumerate(
            zip(*(result[key].values for key in keys), strict=True)
        )
    ]
    rows.sort(key=lambda row: row[1] != "ess")
    continua = [
        f"Continuum: every mixture of {', '.join(map(str, np.flatnonzero(members)))}"
        for members in result["continua"].values[:MOST_ROWS]
    ]
    size = settings["population"]
    return [
        "solved exactly" + (f", for a population of {size:,}" if size else ""),
        table(["", "stability", "strategy", "payoff", "invaded by" * any(row[-1] for row in rows)], rows),
        *[""] * bool(continua),
        *continua,
    ]


def _evolution(result: xr.Dataset, settings: dict[str, Any]) -> Parts:
    rule = "cma" if settings["algorithm"] == "cma" else f"{settings.get('selection', 'your own')} selection"
    rule += f" above {settings['baseline']:.6g}" if "baseline" in settings else ""
    met = (
        f"{settings['encounters']:,} sampled pairings each" if settings["encounters"] else "expected payoffs"
    )
    last, known = int(result["generations"]), not math.isnan(result["distance"])
    method = f"{result.attrs['basis']} basis, {met}, {rule}, population {settings['population']:,}, {last:,} generations, seed {result['seed'].item()}"
    if result["strategy"].size <= MOST_ROWS:
        data = result["datum"].values
        shown = [result[key].values for key in ("strategy", "nearest")[: 1 + known]]
    else:
        data, shown, known = np.array(["all"]), [result["share"].values[None]], False
    rows = [
        [datum, action, *(f"{values[d, a]:.4f}" for values in shown)]
        for d, datum in enumerate(data)
        for a, action in enumerate(result["action"].values)
    ]
    headings = ["datum", "action", f"mean of generations {int(result['averaged_from']):,} to {last:,}"]
    if known:
        headings.append(f"nearest equilibrium ({NEAREST[result['nearest_stability'].item()]})")
    found = f"spread {float(result['spread']):.2g}, best mutant's advantage {float(result['advantage']):.2g} (the target is {float(result['tolerance']):.2g})"
    if not math.isnan(result["distance"]):
        found += f", distance from an equilibrium {float(result['distance']):.2g}"
    words = "Converged" if result["converged"] else "Not judged" if "evaluated" in result else "Not converged"
    return [Text(method), table(headings, rows), "", verdict(f"{words}: {found}", result["converged"])]


def _path(result: xr.Dataset, settings: dict[str, Any]) -> Parts:
    path, method = result["path"].values, "the replicator equation"
    if settings["mutation_rate"]:
        method += f", with mutation {settings['mutation_rate']:g} and baseline {settings['baseline']:g}"
    rows = [
        [datum, action, f"{path[0, d, a]:.6g}", f"{path[-1, d, a]:.6g}"]
        for d, datum in enumerate(result["datum"].values)
        for a, action in enumerate(result["action"].values)
    ]
    ends = table(["datum", "action", "at the start", f"at time {settings['time']:.6g}"], rows)
    return [method, ends, "", f"The best mutant's advantage is then {float(result['advantage']):.3g}"]


def _fixation(result: xr.Dataset, settings: dict[str, Any]) -> Parts:
    names = [name.replace("; ", ";\n") for name in result["mutant"].values]
    logs = result["log10_fixation"].values
    method = (
        f"the Moran process with baseline {settings['baseline']:g}"
        if settings["process"] == "moran"
        else f"pairwise comparison at intensity {settings['intensity']:g}"
    )
    rows = [
        [mutant, resident, f"{10**log:.6g}" if log > -300 else f"10^{log:.6f}"]
        for mutant, line in zip(names, logs, strict=True)
        for resident, log in zip(names, line, strict=True)
        if mutant != resident
    ]
    method += f", population {settings['population']:,}; a neutral mutant fixes with chance {float(result['neutral']):.6g}"
    return [method, table(["mutant", "resident", "chance of fixation"], rows)]
