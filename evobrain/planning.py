"""Evolve a population of brains, and measure how close it came to the optimum."""

from typing import Any

import xarray as xr

from evobrain.evolution.checkpoints import SECONDS
from evobrain.evolution.settings import SETTINGS
from evobrain.files.disk import PathLike
from evobrain.files.models import ModelLike, load
from evobrain.games.model import Contest
from evobrain.results.datasets import Progress
from evobrain.sequential.model import Lifetime
from evobrain.studies.contests.evolution import ContestRun
from evobrain.studies.encounters.evolution import EncounterRun
from evobrain.studies.lifetimes.evolution import LifetimeRun
from evobrain.studies.lives import kinds
from evobrain.studies.runs import Run, run_planned

# Every keyword that some kind of run takes
OPTIONS = {"basis", *kinds.OPTIONS, *SETTINGS}
OPTIONS |= {
    name
    for kind in (Run, EncounterRun, ContestRun, LifetimeRun)
    for name in kind.__init__.__kwdefaults__ or ()
}  # type: ignore[misc]


def evolve(
    model: ModelLike,
    basis: Any = None,
    *,
    progress: Progress | None = None,
    checkpoint: PathLike | None = None,
    checkpoint_seconds: float = SECONDS,
    **options: Any,
) -> xr.Dataset:
    """Evolve brains in a world, and report the best one's exact regret.

    basis        a name, an array (data, functions), a function of the sense data, or {action: any of those}
    generations  exactly this many; by default, until the best brain converges or 10,000 have passed
    seed         drawn and reported if omitted
    toolbox      a DEAP Toolbox whose select, mate, mutate or evaluate replace the defaults
    checkpoint   a file that is kept up to date, every checkpoint_seconds; the same call then resumes
    progress     called in each generation with (its number, the most that there can be)

    The method: population, algorithm, selection, tournament_size, truncation, baseline, elite,
    crossover, mutation_size, mutation_rate. Landscapes: founders, subspace, new_genes, gene_rate,
    gene_cost, split, trace. Real lives: encounters, schedule, shared, stochastic, prices, percepts,
    boundaries, ordered. Real lives and contests run for a default length, and are judged as populations.
    """
    return run_planned(
        plan, {"model": model, "basis": basis, **options}, progress, checkpoint, checkpoint_seconds
    )


def plan(model: Any, basis: Any = None, **options: Any) -> Run:
    if not callable(model):  # a function is a sampler of encounters
        model = load(model)
    if isinstance(model, Lifetime):
        return LifetimeRun(model, basis, **options)
    if isinstance(model, Contest):
        return ContestRun(model, basis, **options)
    return kinds.plan_lives(model, basis, options) or EncounterRun(model, basis, **options)
