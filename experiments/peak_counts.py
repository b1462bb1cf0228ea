"""How the number of peaks changes as a polynomial basis grows, in random worlds of twelve data."""

from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

import evobrain as eb

eb.use_style()
ROOT = Path(__file__).resolve().parents[1]
DATA, WORLDS = 12, 30

rng, rows = np.random.default_rng(1), []
for number in range(WORLDS):
    payoff = np.column_stack([np.zeros(DATA), rng.normal(size=DATA)])
    world = eb.Encounter.from_arrays(np.full(DATA, 1 / DATA), np.eye(DATA), payoff, data=range(DATA))
    for degree in range(DATA):
        result = eb.landscape(world, f"polynomial:{degree}" if degree else "constant", seed=1)
        assert result["complete"]
        regret = float(result["optimum"] - result["basis_optimum"])
        rows.append(
            {"world": number, "functions": degree + 1, "peaks": int(result["peak_count"]), "regret": regret}
        )
table = pd.DataFrame(rows)
table.to_csv(ROOT / "data" / "peak_counts.csv", index=False, float_format="%.6g")

figure = Figure(figsize=(10, 4), layout="constrained")
labels = {"peaks": "peaks", "regret": "regret of the basis's best brain"}
for axes, (name, label) in zip(figure.subplots(1, 2), labels.items(), strict=True):
    by_world = table.pivot(index="functions", columns="world", values=name)
    axes.plot(by_world, color="#888888", lw=0.6, alpha=0.5)
    axes.plot(by_world.mean(axis=1), color="#0072B2", lw=2.5, marker="o", label=f"mean of {WORLDS} worlds")
    axes.set(xlabel="functions in the basis", ylabel=label)
    axes.spines[["top", "right"]].set_visible(False)
axes.legend(frameon=False)
figure.suptitle("Peaks multiply as a basis grows, then merge into one")
figure.savefig(ROOT / "figures" / "peak_counts.png", dpi=120)
