"""Who weighs the drives: evolution, Hebbian learning or both. Beside it, an agent keeps three needs met."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import evobrain as eb

eb.use_style()
ROOT = Path(__file__).resolve().parents[1]
SEEDS, GENERATIONS = range(5), 60
BLUE, ORANGE, GREEN, PURPLE, GREY = "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#888888"

rng = np.random.default_rng(0)
states, levels = ["food", "water", "predator"], ["low", "middling", "high"]
forager = eb.load(
    {
        "states": dict(zip(states, [0.45, 0.35, 0.2], strict=True)),
        "senses": {
            sense: {
                state: dict(zip(levels, rng.dirichlet([2, 2, 2]).tolist(), strict=True)) for state in states
            }
            for sense in ("sight", "smell", "sound", "damp")
        },
        "actions": {
            "eat": {"food": 2, "water": 0, "predator": -4},
            "drink": {"food": 0, "water": 2, "predator": -4},
            "flee": {"food": 0, "water": 0, "predator": 0},
        },
    }
)
percent = 100 / float(eb.solve(forager)["gap"])
figure = Figure(figsize=(13, 5.5), layout="constrained")
regret, needs = figure.subplots(1, 2)
rows = []

for label, learning, colour in (("evolution", "none", BLUE), ("both", "reward", GREEN)):
    runs = [eb.control(forager, learning=learning, generations=GENERATIONS, seed=seed) for seed in SEEDS]
    curves = percent * np.array([run["mean_regret_history"] for run in runs])
    regret.plot(curves.mean(axis=0), color=colour, label=f"{label}: the population")
    regret.fill_between(
        range(GENERATIONS + 1), curves.min(axis=0), curves.max(axis=0), color=colour, alpha=0.2, lw=0
    )
    best = [percent * float(run["regret"]) for run in runs]
    regret.plot(
        [GENERATIONS + 2] * len(best), best, "o", color=colour, alpha=0.7, label=f"{label}: the best brain"
    )
    rows += [(label, seed, value) for seed, value in zip(SEEDS, best, strict=True)]
for label, learning, colour in (
    ("Hebbian, rewarded", "reward", ORANGE),
    ("Hebbian, by habit", "habit", PURPLE),
):
    alone = [
        percent * float(eb.control(forager, weights=1, learning=learning, seed=seed)["regret"])
        for seed in SEEDS
    ]
    regret.axhline(np.mean(alone), color=colour, label=label)
    rows += [(label, seed, value) for seed, value in zip(SEEDS, alone, strict=True)]
regret.axhline(100, color=GREY, ls="--", lw=1, label="best blind action")
regret.set(xlabel="generation", ylabel="regret, % of optimum \N{MINUS SIGN} blind", ylim=(-0.01, 150))
regret.set_yscale("symlog", linthresh=0.1, linscale=0.5)
regret.yaxis.set_major_formatter("{x:g}")
regret.set_title("A forager's 39 drives, five seeds", loc="left")
pd.DataFrame(rows, columns=["method", "seed", "regret_percent"]).to_csv(
    ROOT / "data" / "drives.csv", index=False, float_format="%.4g"
)

growth = {"food": 0.04, "water": 0.08, "safety": 0.15}
weighed, fixed = (
    eb.needs(growth, steps=60, feedback=feedback)["level"].to_pandas() for feedback in (True, False)
)
for need, colour in zip(growth, (GREEN, BLUE, ORANGE), strict=True):
    needs.plot(weighed[need], color=colour, label=f"{need}, +{growth[need]} a step")
    needs.plot(fixed[need], color=colour, ls=":", lw=1)
needs.plot([], color=GREY, ls=":", label="with fixed weights")
needs.axhline(1, color="#D55E00", ls="--", lw=1, label="failure")
needs.set(xlabel="step", ylabel="need", ylim=(0, 1.1))
needs.set_title("One act at a time, each drive weighed by its need", loc="left")
weighed.join(fixed.add_suffix("_fixed")).to_csv(ROOT / "data" / "needs.csv", float_format="%.4g")

for axes in figure.axes:
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.13), ncols=2, frameon=False)
figure.savefig(ROOT / "figures" / "drives.png", dpi=150)
