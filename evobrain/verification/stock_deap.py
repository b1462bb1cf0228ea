"""The first and third claims again, with nothing but DEAP's own algorithm and operators."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from evobrain.encounters.plots.regret import plot_regret
from evobrain.evolution.scripts import stock_toolbox
from evobrain.games.plots.shares import plot_shares
from evobrain.runs.evolve import evolve
from evobrain.verification.checks import Check

# Hawk-dove with V / C = 1 / 4. A roulette needs payoffs above 0, so 3.5 is added to each.
HAWK_DOVE = {"contest": {"actions": ["hawk", "dove"], "payoff": [[0.5, 5.5], [3.5, 4.5]]}}
ESS = 0.25
WITHIN = 0.05


def with_stock_deap(seeds: Sequence[int]) -> Iterator[Check]:
    yield _check(seeds, "selTournament", "selStochasticUniversalSampling")
    yield _check(seeds, "selRandom", "selRandom").as_control(
        "control: DEAP without selection", "With selRandom"
    )


def _check(seeds: Sequence[int], in_encounter: str, in_contest: str) -> Check:
    options: dict[str, Any] = {"algorithm": "eaSimple", "population": 80, "seed": seeds[0]}
    alone = evolve("berries", toolbox=stock_toolbox(in_encounter, 0.05), generations=40, **options)
    # Crossing a hawk with a dove need not give one of each, which would shift the shares.
    contest = evolve(
        HAWK_DOVE, toolbox=stock_toolbox(in_contest, 0.005, mates=False), generations=200, **options
    )
    share = float(contest["share"][0])
    reached = float((alone["median_history"][-1] - alone["blind"]) / alone["gap"])
    return Check(
        "stock DEAP reaches the optimum and the ESS",
        f"With eaSimple, cxUniform, mutGaussian and {in_encounter}, the median brain in berries is optimal. With {in_contest} and no crossover, the share of hawks is within {WITHIN} of {ESS}.",
        f"The median brain earned {100 * reached:.1f}% of optimum - blind, and the share of hawks was {share:.3f}.",
        bool(np.isclose(reached, 1) and abs(share - ESS) <= WITHIN),
        {"share_of_gap": reached, "hawk_share": share},
        partial(_draw, alone, contest),
    )


def _draw(alone: Any, contest: Any, figure: Figure) -> None:
    left, right = figure.subplots(1, 2)
    plot_regret(alone, left)
    plot_shares(contest, right)
