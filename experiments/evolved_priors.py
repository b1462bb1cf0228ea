"""Brains that estimate a chance from five observations evolve Bayesian updating, with their world's prior."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from scipy.special import roots_jacobi

import evobrain as eb

eb.use_style()
ROOT = Path(__file__).resolve().parents[1]
SEEN, STEPS = 5, 91

# Gauss-Jacobi points stand in for Beta(2, 6) exactly, as every value here is a polynomial of low degree.
points, weights = roots_jacobi(8, 6 - 1, 2 - 1)
theta, estimates = (points + 1) / 2, np.arange(STEPS + 1) / STEPS
once = eb.Encounter.from_arrays(
    weights / weights.sum(), np.c_[theta, 1 - theta], -((theta[:, None] - estimates) ** 2), data=["yes", "no"]
)
world = eb.repeated(once, SEEN)


def updating(model, seed):
    """A Beta(a, b) prior estimates (a + k) / (a + b + n), so a line through the estimates gives a and b."""
    run = eb.evolve(model, generations=1000, seed=seed)
    successes, estimated = run["sense_data"].sel(sense="datum_yes").values, estimates[run["choice"].values]
    slope, intercept = np.polyfit(successes, estimated, 1)
    a = intercept / slope
    by_count = {f"estimate_{k:.0f}": x for k, x in zip(successes, estimated, strict=True)}
    return {"loss": -float(run["best"]), "a": a, "b": 1 / slope - SEEN - a, **by_count}


def error(rule):
    return -float(eb.score(lambda seen: np.rint(STEPS * rule(seen["datum_yes"])), world)["fitness"])


runs = eb.sweep(world, study=updating, replicates=12, seed=1, workers=1)
rules = {
    "Beta(2, 6) prior": lambda k: (2 + k) / 13,
    "flat prior": lambda k: (1 + k) / 7,
    "no learning": lambda k: 0.25 + 0 * k,
}
figures = {
    name: [float(runs[f"{name}_{part}"]) for part in ("mean", "low", "high")] for name in ("loss", "a", "b")
}
figures |= {f"loss with {name}": [error(rule)] * 3 for name, rule in rules.items()}
rows = [f'"{name}",' + ",".join(f"{x:.6g}" for x in values) for name, values in figures.items()]
(ROOT / "data" / "evolved_priors.csv").write_text("\n".join(["figure,mean,low,high", *rows, ""]))

k = np.arange(SEEN + 1)
mean, low, high = np.array([[runs[f"estimate_{i}_{part}"] for i in k] for part in ("mean", "low", "high")])
figure, axes = plt.subplots(figsize=(7, 4.5), layout="constrained")
for (name, rule), dashes in zip(rules.items(), ["-", "--", ":"], strict=True):
    axes.plot(k, rule(k), color="black", ls=dashes, lw=1, label=f"{name}: error {error(rule):.5f}")
evolved = f"evolved, 12 seeds, 95% interval: error {figures['loss'][0]:.5f}"
axes.errorbar(k, mean, np.abs([mean - low, high - mean]), fmt="o", color="#0072B2", label=evolved)
axes.set(xlabel="successes in five observations", ylabel="estimate")
axes.set_title(f"The evolved brains imply the prior Beta({figures['a'][0]:.2f}, {figures['b'][0]:.2f})")
axes.legend(frameon=False)
figure.savefig(ROOT / "figures" / "evolved_priors.png", dpi=150)
