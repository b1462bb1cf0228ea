"""How shares move in an infinite population, and how often a mutant takes over a finite one."""

from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain import limits
from evobrain.errors import InputError, located, require_between, require_whole, unknown
from evobrain.files.models import ModelLike
from evobrain.foundations.probability import normalised
from evobrain.foundations.rationals import rational
from evobrain.games import dynamics, results
from evobrain.games.model import Contest, require_discrete
from evobrain.games.reading import load_contest
from evobrain.games.states import shares_of
from evobrain.results import datasets

PROCESSES = ("pairwise", "moran")
STEPS = 1_000  # times at which a path is reported
DURATION = 100  # by default, in units of 1 / stakes


def replicator(
    model: ModelLike,
    start: Any = None,
    *,
    time: float | None = None,
    mutation_rate: float = 0.0,
    baseline: float | None = None,
) -> xr.Dataset:
    """Follow the replicator equation or, with `mutation_rate`, the replicator-mutator equation.

    Parameters
    ----------
    model : model, path or catalogue name
        The world.
    start : dict or array, optional
        {action: share}, or an array (actions,) or (data, actions). By default K : K - 1 : ... : 1.
    time : float, optional
        How long to follow it; by default 100 / the stakes.
    mutation_rate : float
        The chance that a child takes another action than its parent, on each datum.
    baseline : float, optional
        The payoff that leaves no offspring; by default 0, or the lowest payoff if that is below 0.

    Returns
    -------
    xarray.Dataset
        The `path`, and the `strategy` at its end.
    """
    contest = load_contest(model)
    require_discrete(contest)
    given, stakes = _start(contest, start), contest.stakes() or 1.0
    with located("start"):
        shares = np.array([normalised(row) for row in given])
    limits.require_within("data x actions, on a path", shares.size, limits.PATH_CHANCES)
    time = DURATION / stakes if time is None else time
    require_between("time", time, 1e-12 / stakes, limits.REPLICATOR_TIME / stakes)
    require_between("mutation_rate", mutation_rate, 0, 1)
    times = np.linspace(0, time, STEPS + 1)
    if mutation_rate:
        lowest = float(contest.payoff_among().min())
        baseline = min(0.0, lowest) if baseline is None else baseline
        require_between("baseline", baseline, -limits.MAGNITUDE, lowest)
        path = dynamics.mutator_path(contest, shares, times, mutation_rate, baseline)
    elif baseline is not None:
        raise InputError("baseline has no effect without mutation_rate; leave it out")
    else:
        path = dynamics.replicator_path(contest, shares, times)
    mean, advantage = contest.payoff_and_advantage(path[-1])
    variables = {
        "mean": mean,
        "advantage": advantage,
        "strategy": (("datum", "action"), path[-1]),
        "path": (("time", "datum", "action"), path),
    }
    settings = {
        "start": None if start is None else given.tolist(),
        "time": time,
        "mutation_rate": mutation_rate,
        "baseline": baseline,
    }
    asked = datasets.request("replicator", contest, settings=settings)
    return results.result(contest, asked, variables, [], time=times)


def fixation(
    model: ModelLike,
    population: int,
    *,
    process: str = "pairwise",
    intensity: float | None = None,
    baseline: float | None = None,
) -> xr.Dataset:
    """Compute the chance that one mutant takes over a finite population, for each pair of pure policies.

    Parameters
    ----------
    model : model, path or catalogue name
        The world.
    population : int
        The number of animals. None meets itself.
    process : str
        "pairwise" is imitation by the Fermi rule, and "moran" is births in proportion to payoff.
    intensity : float, optional
        Of pairwise selection; by default 1.
    baseline : float, optional
        The payoff that gives no births in the Moran process; by default 0.

    Returns
    -------
    xarray.Dataset
        `fixation`, by mutant and resident.
    """
    contest = load_contest(model)
    require_discrete(contest)
    require_whole("population", population, 2, limits.POPULATION)
    if process not in PROCESSES:
        raise unknown("process", process, PROCESSES)
    idle, value = ("intensity", intensity) if process == "moran" else ("baseline", baseline)
    if value is not None:
        raise InputError(f"{idle} has no effect in the {process} process; leave it out")
    data, actions = len(contest.occurring), len(contest.actions)
    limits.require_within("data, for fixation", data, limits.PURE_POLICIES.bit_length() - 1)
    limits.require_within("pure policies", actions**data, limits.PURE_POLICIES)
    limits.require_within(
        "pairs of policies x population", actions ** (2 * data) * population, limits.ARRAY_ENTRIES
    )
    policies = dynamics.pure_policies(data, actions)
    matrix = dynamics.policy_matrix(contest.game, policies)
    if process == "moran":
        baseline = 0.0 if baseline is None else baseline
        require_between("baseline", baseline, -limits.MAGNITUDE, limits.MAGNITUDE)
        matrix = matrix - rational(baseline)
    else:
        intensity = 1.0 if intensity is None else intensity
        require_between("intensity", intensity, 0, limits.MAGNITUDE)
    logs = dynamics.log_fixation(matrix, int(population), intensity)
    if np.isnan(logs).any():
        raise InputError(
            f"baseline: the Moran process needs every fitness above it, but it is {baseline:g}; set it below the lowest payoff, {float(matrix.min()) + (baseline or 0):g}"
        )
    variables = {
        "neutral": 1 / population,
        "fixation": (("mutant", "resident"), np.exp(logs)),
        "log10_fixation": (("mutant", "resident"), logs / np.log(10)),
    }
    labels = results.labels(contest)
    names = [
        "; ".join(
            contest.actions[a] + f" if {label}" * (data > 1) for a, label in zip(policy, labels, strict=True)
        )
        for policy in policies
    ]
    notes = ["A chance below 1e-300 loses digits or shows as 0; log10_fixation has it in full."]
    settings = {"population": population, "process": process, "intensity": intensity, "baseline": baseline}
    asked = datasets.request("fixation", contest, settings=settings)
    notes = notes if logs.min() < np.log(1e-300) else []
    return results.result(contest, asked, variables, notes, mutant=names, resident=names)


def _start(contest: Contest, start: Any) -> NDArray:
    if start is None:  # even shares are a rest point of many games
        start = np.arange(len(contest.actions), 0, -1) / np.arange(len(contest.actions) + 1).sum()
    with located("start"):
        return shares_of(contest, start)
