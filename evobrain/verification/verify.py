"""Run the checks, and set down what they found."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from evobrain.encounters.reading import load_encounter
from evobrain.errors import InputError
from evobrain.files.models import load
from evobrain.foundations.randomness import resolve_seed
from evobrain.games.model import Contest
from evobrain.results import datasets
from evobrain.results.folders import claim, clear_beside_result
from evobrain.results.saving import RESULT_NAME, write_result
from evobrain.verification import convergence, peaks, stability, stock_deap
from evobrain.verification.checks import Check
from evobrain.verification.report import write_report

SEEDS, MOST_CHECKS = 20, 11


def verify(
    model: Any = None,
    *,
    seed: int = 1,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    progress: datasets.Progress | None = None,
) -> xr.Dataset:
    """Check that evolution reaches the Bayes optimum, that there are no local maxima, and that contests end at the ESS.

    Parameters
    ----------
    model : model, path or catalogue name, optional
        Make only the checks that apply to this world.
    seed : int
        Picks the worlds and the runs' seeds.
    out : path, optional
        A folder for an HTML report and its figures.
    overwrite : bool
        Replace something else that is already there.
    progress : function, optional
        Called with how much is done, and the most that there is to do.

    Returns
    -------
    xarray.Dataset
        Whether each check, and each negative control, `passed`.
    """
    model, seed = None if model is None else load(model), resolve_seed(seed)
    asked, checks = datasets.request("verify", model, seed=seed), []
    folder = None if out is None else Path(out).expanduser()
    if folder:
        claim(folder, asked, overwrite)
    for check in _checks(model, np.random.SeedSequence(seed).generate_state(SEEDS).tolist()):
        checks.append(check)
        if progress:
            progress(len(checks), MOST_CHECKS)

    if not checks:
        raise InputError("no check applies to this model, since every brain is equally fit in it")

    texts = {
        "test": [check.test for check in checks],
        "finding": [check.finding for check in checks],
        "figures": [json.dumps(check.figures) for check in checks],
    }
    variables = {name: ("check", np.array(values, object)) for name, values in texts.items()}
    variables |= {
        name: ("check", np.array([bool(getattr(check, name)) for check in checks]))
        for name in ("passed", "control")
    }
    attributes = datasets.attributes(model or "the three claims", asked, [])
    result = xr.Dataset(variables, {"check": np.array([check.name for check in checks], object)}, attributes)
    if folder:
        write_result(result, folder / RESULT_NAME)
        clear_beside_result(folder)
        write_report(result, checks, folder)
    return result


def _checks(model: Any, seeds: list[int]) -> Iterator[Check]:
    if model is None:
        yield from convergence.in_random_worlds(seeds)
        yield from peaks.in_random_worlds(seeds)
        yield from stability.in_hawk_dove(seeds)
        yield from stock_deap.with_stock_deap(seeds)
    elif isinstance(model, Contest):
        yield from stability.in_a_contest(model, seeds)
    else:
        yield from convergence.in_a_model(load_encounter(model), seeds)
        yield from peaks.in_a_model(model, seeds)
