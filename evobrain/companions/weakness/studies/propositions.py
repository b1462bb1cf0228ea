"""The paper's propositions, as checks on one vocabulary."""

from dataclasses import fields

import numpy as np
import xarray as xr

from evobrain import limits
from evobrain.companions.weakness.propositions import CLAIMS, Examination, Tally
from evobrain.companions.weakness.reading import TaskLike, read_task_file
from evobrain.companions.weakness.results import result
from evobrain.errors import require_whole
from evobrain.foundations.randomness import resolve_seed, storable_seed


def propositions(task: TaskLike, *, cases: int = 5000, seed: int | None = None) -> xr.Dataset:
    """Try each reading of Bennett's three propositions on a task's vocabulary, and on the task itself if given.

    Parameters
    ----------
    task : Task, path or dict
        A task, a TOML file, or a dict laid out like one.
    cases : int
        For each claim, all cases are tried if there are no more than this, and otherwise this many are
        drawn.
    seed : int, optional
        Fixes the result. It is drawn and reported if omitted.

    Returns
    -------
    xarray.Dataset
        Whether each holds, with any counterexample.
    """
    file, seed = read_task_file(task), resolve_seed(seed)
    require_whole("cases", cases, 1, limits.CHECKED_CASES)
    tallies = Examination(file.vocabulary, file.own, int(cases), seed).tallies.values()
    claims, controls = zip(*CLAIMS.values(), strict=True)
    columns = {
        name: [getattr(tally, name) for tally in tallies]
        for name in ("verdict", *(field.name for field in fields(Tally)))
    }
    columns |= {"claim": list(claims), "control": list(controls)}
    variables = {name: ("check", np.array(values)) for name, values in columns.items()}
    settings, coordinates = {"cases": cases, "seed": seed}, {"check": list(CLAIMS)}
    return result("propositions", file, settings, variables | {"seed": storable_seed(seed)}, coordinates, [])
