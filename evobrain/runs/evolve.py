"""Evolve a population of brains, and measure how close it came to the optimum."""

from typing import Any, Unpack

import xarray as xr

from evobrain.evolution.assembly import assemble_and_run
from evobrain.evolution.checkpoints import SECONDS
from evobrain.evolution.options import OPTIONS, Options, checked, documented, refuse
from evobrain.evolution.run import Run
from evobrain.files.disk import PathLike
from evobrain.files.models import ModelLike, load
from evobrain.foundations.compilation import serial_blas
from evobrain.games.model import Contest
from evobrain.results.datasets import Progress
from evobrain.runs import contests, encounters, environments, samplers
from evobrain.sequential.model import Lifetime
from evobrain.sequential.worlds import TERMS

SEQUENTIAL = dict.fromkeys(TERMS, "a life there has no cycles; it is for environments")


@documented(OPTIONS)
def evolve(
    model: ModelLike,
    basis: Any = None,
    *,
    progress: Progress | None = None,
    checkpoint: PathLike | None = None,
    checkpoint_seconds: float = SECONDS,
    **options: Unpack[Options],
) -> xr.Dataset:
    """Evolve brains in a world, and report exactly how close they came to the optimum or the ESS.

    The defaults below are those for exact fitness in an encounter. Sampled lives, softmax brains and
    contests have their own, run for a default length, and are judged as populations.

    Parameters
    ----------
    model : model, path, catalogue name or function
        An encounter, a contest or an environment; or a function that draws encounters.
    basis : str, array, function or dict, optional
        A name, an array (data, functions), a function of the sense data, or {action: any of those}.
    progress : function, optional
        Called in each generation with its number and the most that there can be.
    checkpoint : path, optional
        A file that is kept up to date. The same call then resumes from it.
    checkpoint_seconds : float
        How often that file is written.
    **options

    Returns
    -------
    xarray.Dataset
        The verdict, the histories, the last population and the best brain.

    Examples
    --------
    >>> bool(eb.evolve("berries", seed=1)["converged"])
    True
    """
    return assemble_and_run(
        assemble, {"model": model, "basis": basis, **options}, progress, checkpoint, checkpoint_seconds
    )


def assemble(model: Any, **given: Any) -> Run:
    options, world = checked(given), model if callable(model) else load(model)
    with serial_blas():
        if isinstance(world, Lifetime):
            return environments.assemble(world, options)
        refuse(options, "a sampler" if callable(world) else world.name, SEQUENTIAL)
        if callable(world):
            return samplers.assemble(world, options)
        return (
            contests.assemble(world, options)
            if isinstance(world, Contest)
            else encounters.assemble(world, options)
        )
