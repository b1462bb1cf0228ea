"""Evolve a population of brains, and measure how close it came to the optimum."""

from typing import Any

import xarray as xr

from evobrain.files.models import ModelLike, load
from evobrain.studies.climbing import Climb
from evobrain.studies.runs import Progress, Run


def evolve(
    model: ModelLike, basis: Any = None, *, progress: Progress | None = None, **options: Any
) -> xr.Dataset:
    """Evolve brains in a world, and report the best one's exact regret.

    basis        a name, an array (data, functions), a function of the sense data, or {action: any of those}
    generations  exactly this many; by default, until the best brain converges or 10,000 have passed
    seed         drawn and reported if omitted
    toolbox      a DEAP Toolbox whose select, mate, mutate or evaluate replace the defaults
    progress     called with (generation, best regret so far) in each generation

    The other settings are population, algorithm, selection, tournament_size, truncation, baseline,
    elite, crossover, mutation_size and mutation_rate.
    """
    return plan(model, basis, **options).run(progress)


def plan(model: ModelLike, basis: Any = None, **options: Any) -> Run:
    return Climb(load(model), basis, **options)
