"""How the size of the population decides how near it gets in 10 generations, by basis."""

from pathlib import Path

import evobrain as eb

ROOT = Path(__file__).resolve().parents[1]

vary = {"population": [4, 8, 16, 32, 64, 128], "basis": ["linear", "polynomial:2", "radial:8"]}
swept = eb.sweep("mimicry", vary, generations=10, replicates=40, seed=1)
shown = [f"{name}_{part}" for name in ("best", "converged") for part in ("mean", "low", "high")]
swept[shown].to_dataframe().to_csv(ROOT / "data" / "population_size.csv")
eb.plot(swept, ROOT / "figures" / "population_size.png")
