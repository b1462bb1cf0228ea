"""Two evolving percepts mark off a band of amounts, which beats the best two that keep their order."""

from pathlib import Path

import matplotlib.pyplot as plt

import evobrain as eb

eb.use_style()
ROOT = Path(__file__).resolve().parents[1]

runs = eb.sweep(
    "resource",
    {"percepts": [1, 2, 3], "ordered": [False, True]},
    generations=200,
    replicates=10,
    seed=1,
    workers=1,
)
names = ["best_mean", "best_low", "best_high", "optimum_mean"]
runs[names].to_dataframe().rename(lambda truth: str(truth).upper(), level="ordered").to_csv(
    ROOT / "data" / "fitness_against_truth.csv", float_format="%.6g"
)

figure, (left, right) = plt.subplots(1, 2, figsize=(11, 4.6), layout="constrained")
eb.panel("sweep", runs, left, y="best", x="percepts")
left.set_xticks([1, 2, 3])
for row, ordered in enumerate([True, False]):
    run = eb.evolve("resource", percepts=2, ordered=ordered, generations=200, seed=1)
    colours = [["#0072B2", "#E69F00"][percept] for percept in run["percept"].values]
    right.scatter(run["sense_data"].values[:, 0], [-1.5 - 1.5 * row] * len(colours), 150, colours, marker="|")
right.plot(run["state"].values.astype(float), run["payoff"].sel(action="take"), "k.-", label="take it")
right.axhline(5, color="grey", ls="--", label="look elsewhere")
right.set_yticks([-3, -1.5, 0, 5, 10], ["free percepts", "ordered percepts", "0", "5", "10"])
right.set(xlim=(0, 10), xlabel="amount", title="Value, and the two percepts that evolved")
right.legend(frameon=False)
figure.savefig(ROOT / "figures" / "fitness_against_truth.png", dpi=150)
