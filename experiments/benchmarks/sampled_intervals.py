"""How often a sampled world's 95% intervals hold the closed form, with penalties from 1 to 1e12."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import binom, norm

import evobrain as eb

TRIALS = 25
rng = np.random.default_rng(2027)


def case(kind, count):
    """A world, a rule to stay, its value, and the optimum. The rule's risk is worth 0.001 to 100."""
    death = 10 ** rng.uniform(0, 12)
    risk = min(0.3, 10 ** rng.uniform(-3, 2) / death)
    if kind == "coins":
        p, q = rng.uniform(0.03, 0.15), rng.uniform(0.8, 0.97)
        sense, heads = (
            {"safe": {"0": 1 - p, "1": p}, "predator": {"0": 1 - q, "1": q}},
            np.arange(-1, count + 1),
        )
        values, most = (
            0.9 * binom.cdf(heads, count, p) - 0.1 * death * binom.cdf(heads, count, q),
            int(binom.ppf(risk, count, q)),
        )
        return sense, death, lambda x: x.sum(axis=0) <= most, values[most + 1], values.max()
    apart = rng.uniform(2, 14)
    mean, best = apart / count**0.5, np.log(9 / death) / apart + apart / 2
    sense = {
        state: {"distribution": "normal", "mean": m, "sd": 1}
        for state, m in [("safe", 0), ("predator", mean)]
    }
    optimum, cut = 0.9 * norm.cdf(best) - 0.1 * death * norm.cdf(best - apart), norm.ppf(risk)
    if kind == "any one low":
        safe, predator = -np.expm1(count * norm.logsf([mean + cut, cut]))
        return (
            sense,
            death,
            lambda x: x.min(axis=0) < mean + cut,
            0.9 * safe - 0.1 * death * predator,
            optimum,
        )
    direction = rng.normal(1, 1, count)
    direction /= np.linalg.norm(direction)
    cut += mean * direction.sum()
    return sense, death, lambda x: direction @ x < cut, 0.9 * norm.cdf(cut) - 0.1 * death * risk, optimum


rows = []
for kind, count in [
    ("linear", 2),
    ("linear", 5),
    ("linear", 20),
    ("any one low", 2),
    ("any one low", 10),
    ("coins", 30),
]:
    held = []
    for _ in range(TRIALS):
        sense, death, stays, value, optimum = case(kind, count)
        world = {
            "states": {"safe": 0.9, "predator": 0.1},
            "senses": {f"s{i}": sense for i in range(count)},
            "actions": {"flee": {"safe": 0, "predator": 0}, "stay": {"safe": 1, "predator": -death}},
        }
        scored = eb.score(
            lambda data, stays=stays: np.where(stays(np.array(list(data.values()))), "stay", "flee"), world
        )
        low, high = scored["regret_interval"].values
        held.append(
            [
                low <= optimum - value <= high,
                abs(scored["optimum"] - optimum) <= 2.131 * scored["optimum_error"],
            ]
        )
    regrets, optima = np.sum(held, axis=0)
    rows.append(
        {
            "rule": kind,
            "senses": count,
            "trials": TRIALS,
            "regret_covered": regrets,
            "optimum_covered": optima,
        }
    )
    print(rows[-1])
pd.DataFrame(rows).to_csv(Path(__file__).parents[2] / "data/benchmarks/sampled_intervals.csv", index=False)
