"""The equilibria of a contest, and which of them are evolutionarily stable."""

import numpy as np
import xarray as xr

from evobrain import limits
from evobrain.errors import require_whole
from evobrain.files.models import ModelLike
from evobrain.games import results
from evobrain.games.model import require_solvable
from evobrain.games.reading import load_contest
from evobrain.games.stability import ESS, classified
from evobrain.results import datasets

STRATEGIES = ("equilibrium", "datum", "action")


def ess(model: ModelLike, population: int | None = None) -> xr.Dataset:
    """Find every extreme symmetric equilibrium of a contest, exactly.

    Parameters
    ----------
    model : model, path or catalogue name
        The world.
    population : int, optional
        Find those of this many animals that never meet themselves (Schaffer's ESS).

    Returns
    -------
    xarray.Dataset
        Each `strategy`, with its `stability`: ess, neutral or invadable.

    Examples
    --------
    >>> eb.ess(eb.load("hawk-dove", V=1, C=4))["strategy"].values.tolist()
    [[[0.25, 0.75]]]
    """
    contest = load_contest(model)
    require_solvable(contest)
    if population is not None:
        require_whole("population", population, 2, limits.POPULATION)
    found, continua = classified(contest.game, None if population is None else int(population))
    strategies = np.array([each.strategy for each in found])
    absent = np.full(strategies.shape[1:], np.nan)
    mutants = np.array([absent if each.mutant is None else each.mutant for each in found], float)
    membership = np.zeros((len(continua), len(found)), bool)
    for row, members in zip(membership, continua, strict=True):
        row[members] = True
    stable = sum(each.stability == ESS for each in found)
    variables = {
        "ess_count": stable,
        "strategy": (STRATEGIES, strategies.astype(float)),
        "payoff": ("equilibrium", [float(each.payoff) for each in found]),
        "stability": ("equilibrium", np.array([each.stability for each in found], object)),
        "mutant": (STRATEGIES, mutants),
        "exact_strategy": (STRATEGIES, np.frompyfunc(str, 1, 1)(strategies)),
        "exact_payoff": ("equilibrium", np.array([str(each.payoff) for each in found], object)),
        "continua": (("continuum", "equilibrium"), membership),
    }
    notes = [] if stable else ["There is no ESS."]
    if continua:
        notes.append(
            "Some equilibria form a continuum, of which only the extreme points are listed. Every mixture of them is an equilibrium too, and none is an ESS."
        )
    if any(levels is None for levels in contest.exact_levels):
        notes.append(
            "A distribution's probabilities are rounded to float64, which can break an exact tie. List its levels to avoid that."
        )
    asked = datasets.request("ess", contest, settings={"population": population})
    return results.result(contest, asked, variables, notes, equilibrium=np.arange(len(found)))
