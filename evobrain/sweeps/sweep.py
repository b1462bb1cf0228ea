"""A study over a grid of parameters and settings, times replicates."""

import inspect
import math
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import lru_cache
from typing import Any

import xarray as xr

import evobrain
from evobrain.errors import InputError, listing, unknown
from evobrain.evolution.deap_adapters import signature
from evobrain.files import inputs
from evobrain.files.fingerprints import fingerprint, stands_for_code
from evobrain.files.models import load
from evobrain.files.versions import versions
from evobrain.foundations.randomness import resolve_seed
from evobrain.results import datasets
from evobrain.sweeps.folders import Folder
from evobrain.sweeps.grid import Grid, Place
from evobrain.sweeps.jobs import Job, Outcome, outcome_of
from evobrain.sweeps.studies import OF_A_MODEL, option_names, study_named
from evobrain.sweeps.tables import OWN_NAMES, Gathering
from evobrain.sweeps.workers import outcomes


def sweep(
    model: Any,
    vary: Mapping[str, Iterable[Any]] | None = None,
    *,
    study: str | Callable[..., Any] = "evolve",
    replicates: int = 1,
    seed: int | None = None,
    workers: Any = None,
    out: str | os.PathLike[str] | None = None,
    keep: Sequence[str] = (),
    progress: datasets.Progress | None = None,
    **settings: Any,
) -> xr.Dataset:
    """Run a study at every combination of some values, several times each.

    Parameters
    ----------
    model : model, path, catalogue name or function
        The world, or a function that builds one from the varied parameters.
    vary : dict, optional
        {name: values}, for the model's parameters and the study's options. Values are numbers, names or
        functions, or {label: value} for anything else, such as toolboxes.
    study : str or function
        The name of one, or a function (model, seed=..., **settings) that returns a Dataset or dict.
    replicates : int
        Runs at each point of the grid.
    seed : int, optional
        Fixes the result. It is drawn and reported if omitted.
    workers : int, Dask client or address, optional
        By default, a process for every core.
    out : path, optional
        A folder in which each run is saved as it finishes. The same call then resumes.
    keep : list of str
        Arrays to gather from each run, beside its single numbers.
    progress : function, optional
        Called with how much is done, and the most that there is to do.
    **settings
        The same for every run.

    Returns
    -------
    xarray.Dataset
        Each run's single numbers, and their means and intervals.

    Examples
    --------
    >>> swept = eb.sweep("hawk-dove", {"V": [1, 2]}, study="ess", workers=1)
    >>> swept["ess_count"].values.ravel().tolist()
    [1, 1]
    """
    model, folder = model if callable(model) else load(model), None if out is None else Folder(out)
    if isinstance(study, str) and study not in OF_A_MODEL:
        raise unknown("study", study, OF_A_MODEL)
    function = study_named(study) if isinstance(study, str) else study
    grid = Grid.checked(
        vary or {}, replicates, resolve_seed(folder.held.get("seed") if folder and seed is None else seed)
    )
    parameters = _parameters(model, function, grid, settings)
    keep = (keep,) if isinstance(keep, str) else tuple(keep)
    names: set[str] = set()  # of files, perhaps
    printed = {
        "of": fingerprint(study, names if callable(study) else None),
        "settings": fingerprint(settings, names),
    }
    fingerprint(grid.axes, names)
    objects = {"vary": grid.objects, "model": model if callable(model) else None}
    code = {name: fingerprint(value, names) for name, value in objects.items() if value}
    asked = datasets.request("sweep", None if callable(model) else model, **printed, seed=grid.seed)
    asked, named = asked | ({"code": code} if code else {}), inputs.digests(names)
    if folder:
        identity = {
            "version of evobrain": evobrain.__version__,
            "study": asked["of"],
            "model": fingerprint(model),
            **({"set of varied objects": code["vary"]} if grid.objects else {}),
            "choice of settings": asked["settings"],
            "seed": grid.seed,
            "set of varied names": sorted(grid.axes),
            "set of library versions": versions(),
        }
        folder.claim(identity, named)
    watched = bool(code) or callable(study) or stands_for_code(asked["settings"])
    gathering, total, count = Gathering(grid, parameters), math.prod(grid.shape), 0

    written: set[str] = set()

    def gather(outcome: Outcome) -> None:
        nonlocal count
        written.update(outcome.written)
        if folder and outcome.content:
            folder.note_inputs(named | outcome.read, written)
            folder.add(grid.seed_at(outcome.place), outcome.content)
        gathering.add(outcome)
        count += 1
        if progress:
            progress(count, total)

    @lru_cache(maxsize=64)
    def world(point: tuple[tuple[str, Any], ...]) -> Any:
        values = {name: grid.objects[name][value] if name in grid.objects else value for name, value in point}
        if not callable(model):
            return load(model, **values)
        return load(model(**values)) if values else model  # with nothing to build, it is a sampler

    def jobs(places: Iterable[Place]) -> Iterator[Job]:
        accepted = option_names(function)
        seeded = accepted is None or "seed" in accepted
        for place in places:
            point = tuple(item for item in grid.point(place).items() if item[0] in parameters)
            varied = {name: value for name, value in grid.values_at(place).items() if name not in parameters}
            options = settings | varied | ({"seed": grid.seed_at(place)} if seeded else {})
            try:
                yield Job(
                    place,
                    function,
                    world(point),
                    options,
                    keep,
                    packed=folder is not None,
                    watched=watched,
                )
            except InputError as error:
                gather(Outcome(place, error=str(error)))

    waiting = []
    for place in grid.places():
        if folder and (saved := folder.finished(grid.seed_at(place))) is not None:
            gather(outcome_of(place, saved, keep))
        else:
            waiting.append(place)
    with closing(outcomes(jobs(waiting), len(waiting), workers)) as finishing:
        for outcome in finishing:
            gather(outcome)
    if gathering.errors.all():
        raise InputError(f"every run failed. The first: {gathering.errors.flat[0]}")

    asked |= {"vary": grid.axes, "replicates": grid.replicates, "keep": keep}
    asked["inputs"] = {name: digest for name, digest in named.items() if os.path.abspath(name) not in written}
    result = gathering.dataset().assign_attrs(
        datasets.attributes(signature(model) if callable(model) else model, asked, gathering.summary_notes())
    )
    if folder:
        folder.finish(result)
    return result


def _parameters(model: Any, study: Callable[..., Any], grid: Grid, settings: Mapping[str, Any]) -> set[str]:
    """Which of the varied names are the model's. The rest must be the study's."""
    own = (
        inspect.signature(model).parameters if callable(model) else (model.recipe or {}).get("parameters", ())
    )
    parameters, options = set(own), option_names(study)
    for name in (*grid.axes, *settings):
        if name in OWN_NAMES or (name in grid.axes and name in settings):
            raise InputError(
                f"vary {name}: the sweep has a {name} of its own; leave it out, or rename the parameter"
            )
        if name in grid.axes and name in parameters:
            if name in (options or ()):
                raise InputError(f"vary {name}: it is both a parameter and a setting; rename the parameter")
        elif options is not None and name not in options:
            expected = f"a parameter ({listing(sorted(parameters))}) or " * (name in grid.axes)
            raise InputError(
                f"unknown name {name!r}; expected {expected}a setting ({listing(sorted(options), 40)})"
            )
    return parameters & set(grid.axes)
