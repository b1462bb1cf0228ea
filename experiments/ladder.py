"""Legg's ladder of agents, Freq, Q-learning and an evolved learner, on the same programs."""

from pathlib import Path

import evobrain as eb

ROOT = Path(__file__).resolve().parents[1]

learner = eb.evolve_learner(seed=2027)
eb.plot(learner, ROOT / "figures" / "learner.png")
learner["weights"].to_series().to_csv(ROOT / "data" / "learner.csv")

equal = dict.fromkeys(learner["feature"].values, 1)  # what the features are worth without evolution
ladder = eb.intelligence(["ladder", learner, equal], seed=2027)
ladder = ladder.assign_coords(agent=[*ladder["agent"].values[:-2], "evolved brain", "equal weights"])
eb.plot(ladder.drop_sel(agent="equal weights"), ROOT / "figures" / "ladder.png")
table = ladder["interval_history"].to_series().unstack("bound")[["low", "high"]]
table.insert(0, "score", ladder["score_history"].to_series())
table.loc[ladder["agent"].values].to_csv(ROOT / "data" / "ladder.csv", float_format="%.2f")
