"""One run, as it goes to a worker and as it comes back."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import xarray as xr

from evobrain.errors import InputError
from evobrain.files.bundles import pack_result
from evobrain.machine import using_threads
from evobrain.studies.index import call
from evobrain.sweeps.grid import Place

ALWAYS_KEPT = ("strategy", "ess")  # a contest's headline figures, when small
SMALL = 64  # entries


@dataclass(frozen=True)
class Job:
    place: Place
    study: Callable[..., Any]
    model: Any
    options: dict[str, Any]
    keep: tuple[str, ...]
    packed: bool  # whether to send back the whole result, for saving


@dataclass(frozen=True)
class Outcome:
    place: Place
    numbers: dict[str, Any] = field(default_factory=dict)
    arrays: dict[str, tuple[dict[str, list[Any]], Any]] = field(
        default_factory=dict
    )  # (labels by dimension, values)
    notes: tuple[str, ...] = ()
    content: bytes = b""
    error: str = ""


def run_batch(jobs: Sequence[Job], threads: int | None) -> tuple[list[Outcome], float]:
    """The outcomes, and the seconds that they took."""
    start = time.perf_counter()
    with using_threads(threads):
        return [_run(job) for job in jobs], time.perf_counter() - start


def outcome_of(place: Place, result: xr.Dataset, keep: Sequence[str], content: bytes = b"") -> Outcome:
    """The single numbers of a result and the arrays asked for. Histories stay behind otherwise."""
    variables = result.variables
    for name in keep:
        if name not in variables or variables[name].dtype.kind not in "biuf":
            raise InputError(f"keep: the result has no array of numbers named {name!r}")
    numbers = {str(name): variable.values.item() for name, variable in variables.items() if not variable.dims}
    arrays = {}
    small = [name for name in ALWAYS_KEPT if name in variables and variables[name].size <= SMALL]
    for name in (*keep, *small):
        if variables[name].dims:
            labels = {str(dimension): result[dimension].values.tolist() for dimension in variables[name].dims}
            arrays[name] = labels, np.array(variables[name].values, float)
    return Outcome(place, numbers, arrays, tuple(result.attrs.get("notes", "").splitlines()), content)


def _run(job: Job) -> Outcome:
    try:
        result = call(job.study, job.model, job.options)
        if not isinstance(result, Mapping):
            raise InputError(f"study: expected it to return a Dataset or a dict, got {type(result).__name__}")
        result = result if isinstance(result, xr.Dataset) else xr.Dataset(result)
        return outcome_of(job.place, result, job.keep, pack_result(result) if job.packed else b"")
    except InputError as error:
        return Outcome(job.place, error=str(error))
    except Exception as error:  # one run's fault must not sink the rest
        return Outcome(job.place, error=f"{type(error).__name__}: {error}")
