"""The first claim: evolution arrives at the Bayes optimum."""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from evobrain.encounters.model import Encounter
from evobrain.encounters.plots.policy import plot_policy
from evobrain.encounters.plots.regret import plot_regret
from evobrain.runs.evolve import evolve
from evobrain.verification.checks import Check

WORLDS, SEEDS_FOR_A_MODEL = 20, 10
GENERATIONS = 600
ENOUGH = (
    0.8  # of the runs. Each arrives with a chance above 0.95, so a sound product passes whatever the seed
)
MEDIAN_WITHIN = 10  # times the best brain's tolerance, since every child carries a fresh mutation
NO_SELECTION = {"tournament_size": 1, "elite": 0}


def random_world(seed: int, states: int = 6, data: int = 64, actions: int = 4) -> Encounter:
    """One in which each action is best in some state, so that the senses matter."""
    rng = np.random.default_rng(seed)
    payoff = rng.normal(size=(states, actions)) + 2 * np.eye(states, actions)
    prior, likelihood = rng.dirichlet(np.full(states, 4.0)), rng.dirichlet(np.full(data, 0.5), states)
    return Encounter.from_arrays(prior, likelihood, payoff, name="a random world")


def in_random_worlds(seeds: Sequence[int]) -> Iterator[Check]:
    worlds = {seed: random_world(seed) for seed in seeds[:WORLDS]}

    def runs(basis: str, **settings: Any) -> list[xr.Dataset]:
        return [
            evolve(world, basis, generations=GENERATIONS, seed=seed, **settings)
            for seed, world in worlds.items()
        ]

    for basis in ("table", "posterior"):
        yield arrival(f"convergence, {basis} basis", runs(basis))
    yield _without_selection(runs("posterior", **NO_SELECTION))


def in_a_model(model: Encounter, seeds: Sequence[int]) -> Iterator[Check]:
    """The founders are all the worst possible brain, since in a small world a random one is often the best."""

    def runs(**settings: Any) -> list[xr.Dataset]:
        options = {"generations": GENERATIONS, "founders": -model.payoff.T, **settings}
        return [evolve(model, "posterior", seed=seed, **options) for seed in seeds[:SEEDS_FOR_A_MODEL]]

    if model.solution.loss.any():
        yield arrival("convergence, posterior basis", runs())
        yield _without_selection(runs(**NO_SELECTION))


def arrival(name: str, runs: Sequence[xr.Dataset]) -> Check:
    def counted(holds: Any) -> int:
        return sum(bool(holds(run)) for run in runs)

    def median_regret(run: xr.Dataset) -> float:
        late = run["median_history"].values[-GENERATIONS // 10 :]
        return float(np.mean(float(run["optimum"]) - late))

    needed = math.ceil(ENOUGH * len(runs))
    founded = counted(lambda run: run["converged_at"] == 0)
    best = counted(lambda run: run["converged"])
    median = counted(
        lambda run: (
            median_regret(run) <= MEDIAN_WITHIN * run["tolerance"] + 8 * math.ulp(run["optimum"].item())
        )
    )
    typical = sorted(runs, key=median_regret)[len(runs) // 2]
    return Check(
        name,
        f"No founder solves its world, yet in at least {needed} of {len(runs)} runs the best brain comes within 0.1% of (optimum - blind), and the population's median within 1%.",
        f"Of {len(runs)} runs, the best brain arrived in {best}, the median in {median}, and a founder in {founded}.",
        not founded and min(best, median) >= needed,
        {
            "runs": len(runs),
            "best_arrived": best,
            "median_arrived": median,
            "solved_by_a_founder": founded,
            "regrets": [float(run["regret"]) for run in runs],
            "median_regrets": list(map(median_regret, runs)),
            "tolerances": [float(run["tolerance"]) for run in runs],
        },
        partial(_draw, typical),
    )


def _without_selection(runs: Sequence[xr.Dataset]) -> Check:
    return arrival("", runs).as_control("control: no selection", "With parents drawn at random")


def _draw(run: xr.Dataset, figure: Any) -> None:
    left, right = figure.subplots(1, 2)
    plot_regret(run, left)
    plot_policy(run, right)
