"""A quadratic brain finds both thresholds of the mimicry world."""

from pathlib import Path

import evobrain as eb

ROOT = Path(__file__).resolve().parents[1]

run = eb.evolve("mimicry", "polynomial:2", population=30, generations=40, seed=1)
run[["best_history", "mean_history", "median_history"]].to_pandas().to_csv(ROOT / "data" / "mimicry.csv")
eb.plot(run, ROOT / "figures" / "mimicry.png")
