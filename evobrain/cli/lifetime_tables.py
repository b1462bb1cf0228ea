"""The results of studies of environments, for people and for JSON."""

import math
from collections.abc import Iterable
from typing import Any

import xarray as xr
from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

MOST_ROWS = 20

VALUES = {
    "perfect_information": ("perfect information", "with the state known"),
    "upper_bound": ("upper bound", "no agent earns more"),
    "optimum": ("optimum", "the optimal informed agent"),
    "basis_optimum": ("basis optimum", "the best brain in this basis"),
    "best": ("best", "the best evolved brain"),
    "mean": ("mean", "the final population"),
    "greedy": ("greedy", "always the arm that looks best"),
    "blind": ("blind", "the best single action"),
}


def summary(result: xr.Dataset) -> list[RenderableType]:
    study, name = result.attrs["study"], result.attrs["model"]
    if study == "compare":
        return _comparison(result)
    if study == "classify":
        return [Text(f"{name}: {result['class'].item()}", "bold"), "", _classification(result)]
    subject = result["class"].item() if study == "lifetime" else f"{result.attrs['basis']} basis"
    parts: list[RenderableType] = [
        Text(f"{name}: {subject}", "bold"),
        Text(_terms(result)),
        "",
        _values(result),
    ]
    if study == "summits":
        peaks = [
            (f"{value:.8g}", "; ".join(f"{memory} -> {action}" for memory, action in policy.items()))
            for value, policy in zip(result["peaks"].values, record(result)["peak_policies"], strict=True)
        ]
        return [
            *parts,
            "",
            Text(f"Verdict: {result['verdict'].item()}", "bold"),
            _table(("peak", "policy"), peaks),
        ]
    if study == "lifelong":
        return [*parts, "", _verdict(result), "", _brain(result)]
    if "policy" in result:
        action = "first action" if result["criterion"] == "horizon" else "action"
        worth = "relative value" if result["criterion"] == "average" else "value"
        columns = (
            result["state"].values,
            result["policy"].values,
            (f"{v:.8g}" for v in result["value"].values),
        )
        return [*parts, "", _table(("state", action, worth), zip(*columns, strict=True))]
    first = result["first_action_value"].to_series()
    return [*parts, "", Text(f"The best first action is {first.idxmax()}.")]


def record(result: xr.Dataset) -> dict[str, Any]:
    study = result.attrs["study"]
    if study == "classify":
        return {"classes": result["classes"].values.tolist()}
    if study == "compare":
        names = (
            "reward",
            "reward_low",
            "reward_high",
            "regret",
            "optimum",
            "perfect_information",
            "ergodic",
            "pareto",
        )
        return {name: _nested(result[name]) for name in names}
    if study == "summits":
        policies = [_policy(result, choice) for choice in result["peak_choice"].values]
        return {"peaks": result["peaks"].values.tolist(), "peak_policies": policies}
    if study == "lifelong":
        policy = {"policy": _policy(result, result["choice"].values)} if "choice" in result else {}
        return {"weights": _nested(result["weights"]), **policy}
    return {
        name: _nested(result[name])
        for name in ("first_action_value", "first_action_bound", "policy", "value")
        if name in result
    }


def _nested(array: xr.DataArray) -> dict[str, Any]:
    labels = array[array.dims[0]].values.tolist()
    if array.ndim > 1:
        return dict(zip(labels, map(_nested, array), strict=True))
    values = [None if isinstance(v, float) and not math.isfinite(v) else v for v in array.values.tolist()]
    return dict(zip(labels, values, strict=True))


def _policy(result: xr.Dataset, choice: Any) -> dict[str, str]:
    return dict(zip(result["memory"].values.tolist(), result["action"].values[choice].tolist(), strict=True))


def _table(header: tuple[str, ...], rows: Iterable[Iterable[Any]]) -> Table:
    table = Table(*(Column(Text(name)) for name in header), box=None, pad_edge=False, show_header=any(header))
    rows = list(rows)
    for row in rows[:MOST_ROWS]:
        table.add_row(*(Text(str(cell)) for cell in row))
    if len(rows) > MOST_ROWS:
        table.add_row(f"and {len(rows) - MOST_ROWS:,} more")
    return table


def _terms(result: xr.Dataset) -> str:
    discount = float(result["discount"])
    what = "Mean reward per cycle" if result["criterion"] == "average" else "Total reward"
    length = f"{int(result['horizon']):,} cycles" if result["criterion"] == "horizon" else "an endless life"
    sight = "sees its rewards" if result["sees_reward"] else "does not see its rewards"
    return f"{what} over {length}{f', discounted by {discount:g}' * (discount < 1)}. The agent {sight}."


def _values(result: xr.Dataset) -> Table:
    shown = {name: f"{float(result[name]):.8g}" for name in VALUES if name in result}
    if shown["upper_bound"] == shown["optimum"]:
        del shown["upper_bound"]
    return _table(("", "", ""), ((VALUES[name][0], value, VALUES[name][1]) for name, value in shown.items()))


def _verdict(run: xr.Dataset) -> Text:
    figures = f"regret {float(run['regret']):.3g}, tolerance {float(run['tolerance']):.3g}, seed {run['seed'].item()}"
    if run["converged"]:
        return Text(f"Converged in generation {int(run['converged_at']):,}: {figures}.", "bold green")
    return Text(f"Not converged after {int(run['generations']):,} generations: {figures}.", "bold yellow")


def _brain(run: xr.Dataset) -> Table:
    if "choice" in run:
        return _table(("memory", "action"), _policy(run, run["choice"].values).items())
    return _table(
        ("feature of an arm", "weight"), ((name, f"{w:.4g}") for name, w in _nested(run["weights"]).items())
    )


def _classification(result: xr.Dataset) -> Table:
    period = float(result["period"])
    rows = {
        "also": ", ".join(result["classes"].values[1:]) or "nothing wider",
        "communicating classes": int(result["communicating_classes"]),
        "traps": int(result["traps"]),
        "period": "not one for all states" if math.isnan(period) else int(period),
        "ergodic under some policy": "yes" if result["ergodic"] else "no",
        "single-peak guarantee": "applies"
        if result["single_peak"]
        else "does not apply: actions shape what follows",
    }
    return _table(("", ""), rows.items())


def _comparison(result: xr.Dataset) -> list[RenderableType]:
    errors = (result["reward_high"] - result["reward"]).values
    rows = [
        (
            agent,
            *(
                f"{mean:.4g} \N{PLUS-MINUS SIGN} {error:.2g}"
                for mean, error in zip(means, spread, strict=True)
            ),
            standing,
        )
        for agent, means, spread, standing in zip(
            result["agent"].values, result["reward"].values, errors, result["pareto"].values, strict=True
        )
    ]
    best = (
        "informed optimum",
        *("unknown" if math.isnan(v) else f"{v:.4g}" for v in result["optimum"].values),
        "",
    )
    method = f"{int(result['lives']):,} lives of {int(result['cycles']):,} cycles, with 95% intervals; seed {result['seed'].item()}"
    table = _table(("agent", *result["environment"].values, "Pareto"), [best, *rows])
    return [Text("Mean reward per cycle", "bold"), Text(method), "", table]
