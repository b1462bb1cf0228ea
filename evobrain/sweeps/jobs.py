"""One run, as it goes to a worker and as it comes back."""

import os
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import xarray as xr

from evobrain.errors import InputError
from evobrain.files import inputs
from evobrain.foundations.compilation import using_threads
from evobrain.results.archives import pack_result
from evobrain.sweeps.grid import Place
from evobrain.sweeps.studies import call

ALWAYS_KEPT = ("strategy", "ess")  # a contest's headline figures, when small
SMALL, MOST_IN_EQUILIBRIA = 64, 2**14  # entries


@dataclass(frozen=True)
class Job:
    place: Place
    study: Callable[..., Any]
    model: Any
    options: dict[str, Any]
    keep: tuple[str, ...]
    packed: bool  # whether to send back the whole result, for saving
    watched: bool  # whether it runs the user's code, which may read files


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
    read: dict[str, str] = field(default_factory=dict)  # files, with their digests
    written: frozenset[str] = frozenset()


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
    listed = "strategy" if result.attrs.get("study") == "ess" else "equilibria"
    small = [name for name in ALWAYS_KEPT if name in variables and variables[name].size <= SMALL]
    axes = {}
    if listed in variables and "stability" in variables and variables[listed].size <= MOST_IN_EQUILIBRIA:
        small, axes = [*small, listed, "stability"], {"equilibrium": _supports(result[listed])}
    for name in (*keep, *small):
        if variables[name].dims:
            labels = {
                str(each): axes.get(str(each)) or result[each].values.tolist()
                for each in variables[name].dims
            }
            arrays[name] = labels, np.array(variables[name].values, object if name == "stability" else float)
    return Outcome(place, numbers, arrays, tuple(result.attrs.get("notes", "").splitlines()), content)


def _supports(equilibria: xr.DataArray) -> list[str]:
    """Equilibria by the actions that they use, which name a branch as a parameter changes. Their order does not."""
    actions, data, names, counts = equilibria["action"].values, equilibria["datum"].values, [], Counter[str]()
    for strategy in equilibria.values:
        used = (
            " + ".join(actions[chances > 0]) + f" if {datum}" * (len(data) > 1)
            for datum, chances in zip(data, strategy, strict=True)
        )
        counts[name := "; ".join(used)] += 1
        names.append(name + f" ({counts[name]})" * (counts[name] > 1))
    return names


def _run(job: Job) -> Outcome:
    try:
        with inputs.watching() if job.watched else nullcontext(inputs.Opened()) as opened:
            result = call(job.study, job.model, job.options)
        if not isinstance(result, Mapping):
            raise InputError(f"study: expected it to return a Dataset or a dict, got {type(result).__name__}")
        result = result if isinstance(result, xr.Dataset) else xr.Dataset(result)
        outcome = outcome_of(job.place, result, job.keep, pack_result(result) if job.packed else b"")
        read = inputs.digests(opened.read) if job.packed else {}
        return replace(outcome, read=read, written=frozenset(map(os.path.abspath, opened.written)))
    except InputError as error:
        return Outcome(job.place, error=str(error))
    except Exception as error:  # one run's fault must not sink the rest
        return Outcome(job.place, error=f"{type(error).__name__}: {error}")
