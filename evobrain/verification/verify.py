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
from evobrain.verification import convergence, peaks, stability
from evobrain.verification.checks import Check
from evobrain.verification.report import write_report

SEEDS, MOST_CHECKS = 20, 9


def verify(
    model: Any = None,
    *,
    seed: int = 1,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    progress: datasets.Progress | None = None,
) -> xr.Dataset:
    """Check that evolution reaches the Bayes optimum, that there are no local maxima, and that contests end at the ESS.

    Given a model, make the checks that apply to it. `out` is a folder for an HTML report and its figures.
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
    elif isinstance(model, Contest):
        yield from stability.in_a_contest(model, seeds)
    else:
        yield from convergence.in_a_model(load_encounter(model), seeds)
        yield from peaks.in_a_model(model, seeds)
