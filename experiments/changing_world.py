"""Predators become five times as common for a while, and the population's threshold follows."""

from pathlib import Path

import evobrain as eb

ROOT = Path(__file__).resolve().parents[1]

schedule = {"p": {0: 0.01, 1000: 0.05, 2000: 0.01}}
run = eb.evolve("smoke-detector", "linear", encounters=100, schedule=schedule, generations=3000, seed=1)
curves = run[["optimum_history", "best_history", "mean_history"]].to_pandas()
curves[::10].to_csv(ROOT / "data" / "changing_world.csv", float_format="%.6g")
eb.plot(run, ROOT / "figures" / "changing_world.png")
