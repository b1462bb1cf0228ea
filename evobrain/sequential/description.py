"""The studies of an environment."""

import math
from typing import Any

import xarray as xr
from numpy.typing import NDArray

from evobrain.results.description import (
    Parts,
    Table,
    Text,
    along,
    columns,
    figures,
    heading,
    labelled,
    nested,
    plus_or_minus,
    table,
    verdict,
)

VALUES = {
    "perfect_information": ("perfect information", "with the state known"),
    "upper_bound": ("upper bound", "no agent earns more"),
    "optimum": ("optimum", "the optimal informed agent"),
    "basis_optimum": ("basis optimum", "the best brain in this basis"),
    "best": ("best", "the best evolved brain"),
    "fitness": ("fitness", "this brain"),
    "mean": ("mean", "the final population"),
    "greedy": ("greedy", "always the arm that looks best"),
    "blind": ("blind", "the best single action"),
}


def summary(result: xr.Dataset) -> Parts:
    study, name = result.attrs["study"], result.attrs["model"]
    if study == "compare":
        return _comparison(result)
    if study == "classify":
        return [heading(f"{name}: {result['class'].item()}"), "", _classification(result)]
    subject = result["class"].item() if study == "solve" else f"{result.attrs['basis']} basis"
    parts: Parts = [heading(f"{name}: {subject}"), _terms(result), "", _values(result), ""]
    if study == "landscape":
        peaks = (
            (f"{value:.8g}", "; ".join(f"{memory} -> {action}" for memory, action in policy.items()))
            for value, policy in zip(result["peaks"].values, record(result)["peak_policies"], strict=True)
        )
        return [*parts, heading(f"Verdict: {result['verdict'].item()}"), table(("peak", "policy"), peaks)]
    if study == "evolve":
        return [*parts, _verdict(result), "", _brain(result)]
    if study == "score":
        return [*parts, f"Its regret is {float(result['regret']):.6g}."]
    if "policy" in result:
        action = "first action" if result["criterion"] == "horizon" else "action"
        worth = "relative value" if result["criterion"] == "average" else "value"
        rows = ((*words, f"{value:.8g}") for *words, value in columns(result, "state", "policy", "value"))
        return [*parts, table(("state", action, worth), rows)]
    return [*parts, f"The best first action is {result['first_action_value'].to_series().idxmax()}."]


def record(result: xr.Dataset) -> dict[str, Any]:
    study = result.attrs["study"]
    if study == "classify":
        return {"classes": result["classes"]}
    if study == "compare":
        names = ("reward", "regret", "optimum", "perfect_information", "ergodic", "pareto")
        intervals = labelled(
            result["interval"].values.tolist(),
            *(result[name].values.tolist() for name in result["reward"].dims),
        )
        return {name: nested(result[name]) for name in names} | {"interval": intervals}
    if study == "landscape":
        policies = [_policy(result, choice) for choice in result["peak_choice"].values]
        return {"peaks": result["peaks"], "peak_policies": policies}
    if study == "evolve":
        policy = {"policy": _policy(result, result["choice"].values)} if "choice" in result else {}
        return {"weights": nested(result["weights"]), **policy}
    shown = ("first_action_value", "first_action_bound", "policy", "value")
    return {name: nested(result[name]) for name in shown if name in result}


def _policy(result: xr.Dataset, choice: NDArray) -> dict[str, str]:
    return labelled(result["action"].values[choice].tolist(), result["memory"].values.tolist())


def _terms(result: xr.Dataset) -> str:
    discount = float(result["discount"])
    what = "Mean reward per cycle" if result["criterion"] == "average" else "Total reward"
    length = f"{int(result['horizon']):,} cycles" if result["criterion"] == "horizon" else "an endless life"
    sight = "sees its rewards" if result["sees_reward"] else "does not see its rewards"
    return f"{what} over {length}{f', discounted by {discount:g}' * (discount < 1)}. The agent {sight}."


def _values(result: xr.Dataset) -> Table:
    shown = {
        name: f"{float(result[name]):.8g}" for name in VALUES if name in result and not result[name].dims
    }
    if shown["upper_bound"] == shown["optimum"]:
        del shown["upper_bound"]
    return figures(((VALUES[name][0], value, VALUES[name][1]) for name, value in shown.items()))


def _verdict(run: xr.Dataset) -> Text:
    words = (
        f"Converged in generation {int(run['converged_at']):,}"
        if run["converged"]
        else f"Not converged after {int(run['generations']):,} generations"
    )
    judged = "mean_regret" if "mean_regret" in run else "regret"
    found = f"{judged.replace('_', ' ')} {float(run[judged]):.3g}, tolerance {float(run['tolerance']):.3g}, seed {run['seed'].item()}"
    return verdict(f"{words}: {found}.", run["converged"])


def _brain(run: xr.Dataset) -> Table:
    if "strategy" in run:
        rows = (
            (memory, *(f"{chance:.3f}" for chance in chances))
            for memory, chances in columns(run, "memory", "strategy")
        )
        return table(("memory", *run["action"].values), rows)
    if "choice" in run:
        return table(("memory", "action"), _policy(run, run["choice"].values).items())
    return along(run, "function", ["weights"])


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
    return table(("", ""), rows.items())


def _comparison(result: xr.Dataset) -> Parts:
    errors = abs(result["interval"] - result["reward"]).max("bound").values
    rows = [
        (
            agent,
            *(f"{mean:.4g}{plus_or_minus(error)}" for mean, error in zip(means, spread, strict=True)),
            standing,
        )
        for (agent, means, standing), spread in zip(
            columns(result, "agent", "reward", "pareto"), errors, strict=True
        )
    ]
    best = (
        "informed optimum",
        *("unknown" if math.isnan(v) else f"{v:.4g}" for v in result["optimum"].values),
    )
    method = f"{int(result['lives']):,} lives of {int(result['cycles']):,} cycles, with 95% intervals; seed {result['seed'].item()}"
    rewards = table(("agent", *result["environment"].values, "Pareto"), [best, *rows])
    return [heading("Mean reward per cycle"), method, "", rewards]
