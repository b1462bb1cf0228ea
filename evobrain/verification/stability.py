"""The third claim: a contest ends at the ESS."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.figure import Figure

from evobrain.files.models import load
from evobrain.games.model import Contest
from evobrain.games.plots.shares import plot_shares
from evobrain.runs.evolve import evolve
from evobrain.verification.checks import Check

RATIOS = (0.1, 0.25, 0.6, 0.8)  # V / C. One half would hide any bias
WITHIN = 0.02
SEEDS_FOR_A_MODEL = 3
BY_RANK = {"selection": "truncation", "population": 1024, "generations": 400}


def in_hawk_dove(seeds: Sequence[int]) -> Iterator[Check]:
    def check(**settings: Any) -> Check:
        runs = [
            evolve(load("hawk-dove", V=ratio, C=1), seed=seed, **settings)
            for ratio, seed in zip(RATIOS, seeds, strict=False)
        ]
        shares = [float(run["share"].sel(action="hawk")) for run in runs]
        errors, settled = np.abs(np.subtract(shares, RATIOS)), sum(bool(run["converged"]) for run in runs)
        return Check(
            "hawk-dove ends at the ESS",
            f"For V / C of {', '.join(map(str, RATIOS))}, each with its own seed, the population settles with a share of hawks within {WITHIN} of V / C.",
            f"The largest error was {errors.max():.3f}, and {settled} of {len(runs)} populations settled.",
            bool(errors.max() <= WITHIN and settled == len(runs)),
            {"V_over_C": RATIOS, "hawk_share": shares, "settled": settled},
            partial(_draw, runs[1:3]),
        )

    yield check()
    yield check(**BY_RANK).as_control(
        "control: selection by rank", "With truncation in place of proportional selection"
    )


def in_a_contest(contest: Contest, seeds: Sequence[int]) -> Iterator[Check]:
    runs = [evolve(contest, seed=seed) for seed in seeds[:SEEDS_FOR_A_MODEL]]
    yield _at_an_ess(runs)
    # Selection by rank does find a pure ESS, so the control is a game in which nothing can.
    runs = [evolve(WITHOUT_AN_ESS, seed=seeds[0], population=1024, generations=1000)]
    yield _at_an_ess(runs).as_control(
        "control: a game with no ESS", "In rock-paper-scissors where a loss outweighs a win"
    )


WITHOUT_AN_ESS = {
    "contest": {"actions": ["rock", "paper", "scissors"], "payoff": [[0, -2, 1], [1, 0, -2], [-2, 1, 0]]}
}


def _at_an_ess(runs: Sequence[xr.Dataset]) -> Check:
    nearest = [run["nearest_stability"].item() for run in runs]
    settled = [bool(run["converged"]) for run in runs]
    solved = "unknown" not in nearest
    goal = "an ESS" if solved else "a strategy that no mutant improves on"
    arrived = sum(done and kind in ("ess", "unknown") for done, kind in zip(settled, nearest, strict=True))
    absent = " This game has no ESS." * bool(solved and runs[0]["ess"].isnull().all())
    return Check(
        f"the contest ends at {'an ESS' if solved else 'an equilibrium'}",
        f"With every seed, the population settles at {goal}.",
        f"{sum(settled)} of {len(runs)} settled, and {arrived} did so at {goal}.{absent}",
        arrived == len(runs),
        {
            "settled": settled,
            "nearest": nearest,
            **{name: [float(run[name]) for run in runs] for name in ("spread", "advantage")},
        },
        partial(_draw, runs[:2]),
    )


def _draw(runs: Sequence[xr.Dataset], figure: Figure) -> None:
    for run, axes in zip(runs, figure.subplots(1, len(runs), squeeze=False)[0], strict=True):
        plot_shares(run, axes)
