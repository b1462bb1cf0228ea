"""What a brain does with new sense data."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from evobrain.encounters.brain_files import load_brain
from evobrain.encounters.brains import Brain
from evobrain.errors import located, unknown
from evobrain.files.disk import PathLike
from evobrain.files.observations import read_observations
from evobrain.files.schema import Reading, validated
from evobrain.foundations.channels import decode
from evobrain.foundations.randomness import resolve_seed, storable_seed

TABLE_OPTIONS = ("columns", "decimal", "encoding", "missing", "sheet")


def act(
    brain: Brain | xr.Dataset | PathLike,
    readings: Any,
    *,
    allow_unseen: bool = False,
    seed: int | None = None,
    **table: Any,
) -> xr.Dataset:
    """Say what a brain does with new sense data.

    Parameters
    ----------
    brain : Brain, result or path
        A brain, or the best brain of a result.
    readings : path, DataFrame or dict
        A table file, a DataFrame or {sense: readings}.
    allow_unseen : bool
        Act even on data that the brain has no weights for.
    seed : int, optional
        Fixes the actions of a softmax brain.
    **table
        For a file, the keys of [table]: columns, decimal, encoding, missing and sheet.

    Returns
    -------
    xarray.Dataset
        The `action` on each row.
    """
    brain, is_file = load_brain(brain), isinstance(readings, str | os.PathLike)
    for name in table.keys() - set(TABLE_OPTIONS if is_file else ()):
        raise unknown("option", name, ["allow_unseen", *TABLE_OPTIONS * is_file])
    seed = resolve_seed(seed)
    drawn = {"seed": storable_seed(seed)} if brain.softmax else {}
    if not is_file:
        return xr.Dataset(
            {"action": ("row", brain.act(readings, allow_unseen=allow_unseen, seed=seed)), **drawn}
        )
    channels = brain.channels
    kinds = {
        "senses": [channel.name for channel in channels],
        "numeric": [channel.name for channel in channels if channel.levels is None],
        "categorical": [channel.name for channel in channels if channel.levels is not None],
    }
    with located(readings):
        own = (
            {"missing": channels[0].missing} if channels else {}
        )  # those of the table that the brain came from
        reading = validated(Reading, own | table | kinds | {"weight": False, "ignore_case": False})
        rows = read_observations(Path(readings).expanduser(), reading)
        columns = dict(zip(kinds["senses"], decode(rows.channels, rows.data).values(), strict=True))
        actions = np.broadcast_to(
            brain.act(columns, allow_unseen=allow_unseen, seed=seed), len(rows.lines)
        ).copy()
        return xr.Dataset({"action": ("row", actions), **drawn}, {"line": ("row", rows.lines)})
