"""Exact counts in a result, and what else the studies of a task file share."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain import limits
from evobrain.companions.weakness.reading import TaskFile
from evobrain.errors import require_whole
from evobrain.results import datasets


def stored(counts: Sequence[int | None]) -> NDArray:
    """Integers, or floats with NaN for none. Counts too large for those are text, which `int` reads."""
    largest = max((abs(count) for count in counts if count is not None), default=0)
    if None not in counts and largest < 2**63:
        return np.array(counts, np.int64)
    if largest < 2**53:
        return np.array(counts, float)
    return np.array(["" if count is None else str(count) for count in counts])


def exact(stored: xr.DataArray) -> list[int | None]:
    """The inverse of `stored`."""
    return [None if count == "" or count != count else int(count) for count in stored.values.ravel().tolist()]


def checked_budget(budget: int) -> int:
    require_whole("budget", budget, 0, limits.SEARCH_STEPS)
    return int(budget)


def result(
    study: str,
    file: TaskFile,
    settings: Mapping[str, Any],
    variables: Mapping[str, Any],
    coordinates: Mapping[str, Any],
    notes: list[str],
) -> xr.Dataset:
    asked = datasets.request(study, None, settings={"task": file.written(), **settings})
    if len(set(file.vocabulary.truths)) < len(file.vocabulary.truths):
        notes = [
            *notes,
            "Some programs are true in just the same states. Each counts as a program of its own.",
        ]
    return datasets.dataset(variables, coordinates, datasets.attributes(file, asked, notes))
