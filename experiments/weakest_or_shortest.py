"""The weakest and the shortest policy on held-out sense data: five noisy cues, and the UCI mushrooms."""

import contextlib
import os
from pathlib import Path

import numpy as np
import pandas as pd

import evobrain as eb

ROOT = Path(__file__).resolve().parents[1]
NUMBERS = ROOT / "data" / "held_out_mushrooms.nc"
ACTIONS = {"leave": {"edible": 0, "poisonous": 0}, "eat": {"edible": 5, "poisonous": -15}}
MUSHROOMS = {
    "name": "mushrooms",
    "table": {"file": "tables/mushrooms.csv", "state": "type"},
    "actions": ACTIONS,
}
SENSES = {
    f"cue{i}": {"edible": {"yes": p, "no": 1 - p}, "poisonous": {"yes": 1 - p, "no": p}}
    for i, p in enumerate([0.8, 0.75, 0.7, 0.65, 0.6])
}

# Small enough for every search to be proved
cues = eb.load(
    {"name": "five cues", "states": {"edible": 0.75, "poisonous": 0.25}, "senses": SENSES, "actions": ACTIONS}
)
small = eb.generalise(cues, holdout=[0.875, 0.75, 0.5, 0.25], depth=3, trials=100, budget=10**8, seed=1)
eb.plot(small, ROOT / "figures" / "held_out_cues.png")
kept = [name for name, variable in small.items() if variable.dims == ("holdout", "proxy")]
small[kept].to_dataframe().to_csv(ROOT / "data" / "held_out_cues.csv", float_format="%.4g")

# Those count states, as Bennett's experiments do. These count statements, as his definitions do.
rng, rows = np.random.default_rng(1), []
for trial in range(20):
    task = eb.Task.from_encounter(cues, depth=2, data=rng.choice(32, 8, replace=False))
    found = eb.weakness(task)
    for proxy in () if found["over_constrained"] else ("weakest", "shortest"):
        policy = found["program"].values[found[proxy].values]
        regret = float(eb.score(task.brain(policy), cues)["regret"])
        proved = bool(found["proved"].sel(proxy=proxy))
        rows.append(
            {"trial": trial, "proxy": proxy, "rules": len(policy), "regret": regret, "proved": proved}
        )
pd.DataFrame(rows).astype({"proved": str}).replace({"True": "TRUE", "False": "FALSE"}).to_csv(
    ROOT / "data" / "held_out_statements.csv", index=False, float_format="%.4g"
)

if "EVOBRAIN_DATA" in os.environ:
    with contextlib.chdir(os.environ["EVOBRAIN_DATA"]):
        large = eb.generalise(MUSHROOMS, holdout=[0.998, 0.99, 0.95, 0.75], seed=1)
    eb.save(large, NUMBERS, overwrite=True)
else:
    print("Redrawing from saved numbers; docs/tables.md says where to download the mushrooms.")
eb.plot(NUMBERS, ROOT / "figures" / "held_out_mushrooms.png")
