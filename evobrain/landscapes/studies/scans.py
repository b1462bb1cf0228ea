"""Exact scans: one segment or ray, and a fan of rays that tests Worden's theorem."""

from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.bases.fitting import fit_basis
from evobrain.encounters.cells import Intervals, Sample
from evobrain.encounters.genetics import Genetics
from evobrain.encounters.model import Encounter
from evobrain.encounters.reading import load_encounter
from evobrain.encounters.studies.named_brains import named
from evobrain.errors import InputError, require_whole
from evobrain.files.models import ModelLike
from evobrain.foundations.compilation import serial_blas
from evobrain.foundations.randomness import resolve_seed, storable_seed
from evobrain.landscapes import scans
from evobrain.results import datasets

DISTANCES = np.geomspace(1e-3, 1e3, 301)  # at which a fan of rays is stored


def scan(
    model: ModelLike, start: Any, end: Any = None, *, direction: Any = None, basis: Any = None, at: Any = None
) -> xr.Dataset:
    """Find every breakpoint, and the fitness between them, on a straight line out of a brain.

    With neither an end nor a direction, it is the segment to F = G, which never goes downhill.

    Parameters
    ----------
    model : model, path or catalogue name
        The world.
    start : brain or weights
        Where the line starts.
    end : brain or weights, optional
        The end of a segment, on which t runs from 0 to 1.
    direction : brain or weights, optional
        The direction of a ray, on which t runs from 0 up.
    basis : str, array, function or dict, optional
        As for `evolve`.
    at : str, dict, array or result, optional
        In a contest, the population's strategy, as for `encounter_at`. By default it is the ESS.

    Returns
    -------
    xarray.Dataset
    """
    if end is not None and direction is not None:
        raise InputError("expected an end or a direction, not both")
    model = load_encounter(model, at)
    fitted, loss = fit_basis(model, basis), model.solution.loss
    given = {"start": start, "end": end, "direction": direction}
    brains = {name: named(name, brain, model, fitted) for name, brain in given.items() if brain is not None}
    if start is None:
        raise InputError("start: expected a brain, or weights of shape (actions, functions)")
    scores = brains["start"].scores
    if direction is not None:
        profile = scans.scan(scores, brains["direction"].scores, loss)
    elif end is not None:
        profile = scans.scan(scores, brains["end"].scores - scores, loss, 1.0)
    else:  # as a ray, which has the same brains and keeps the digits of breakpoints near the end
        expected = -loss / np.maximum(model.chances, 1e-300)[:, None]  # (2.9)
        profile = scans.scan(scores, expected * (_size(model, scores) / _size(model, expected)), loss)
        profile = replace(profile, breakpoints=profile.breakpoints / (1 + profile.breakpoints))
    optimum = model.solution.optimum
    variables = {
        **_baselines(model),
        "length": 1.0 if direction is None else np.inf,
        "first": optimum - profile.regrets[0],
        "last": optimum - profile.regrets[-1],
        "rises": np.count_nonzero(profile.gains > 0),
        "falls": np.count_nonzero(profile.gains < 0),
        "breakpoints": ("breakpoint", profile.breakpoints),
        "fitness": ("piece", optimum - profile.regrets),
    }
    settings = {"basis": fitted.spec} | {name: brain.record for name, brain in brains.items()}
    asked = datasets.request("scan", model, settings=settings)
    return datasets.dataset(variables, {}, datasets.attributes(model, asked, _notes(model)))


def rays(
    model: ModelLike,
    basis: Any = None,
    *,
    count: int = 100,
    centre: Any = None,
    seed: int | None = None,
    at: Any = None,
) -> xr.Dataset:
    """Scan rays in random directions of the weights, and report any on which fitness rises.

    Parameters
    ----------
    model : model, path or catalogue name
        The world.
    basis : str, array, function or dict, optional
        As for `evolve`.
    count : int
        The number of rays.
    centre : brain or weights, optional
        Where they start. By default it is F = G, from which Worden's theorem says that none rises.
    seed : int, optional
        Fixes the result. It is drawn and reported if omitted.
    at : str, dict, array or result, optional
        In a contest, the population's strategy, as for `encounter_at`. By default it is the ESS.

    Returns
    -------
    xarray.Dataset
        `passed` says that none does.
    """
    require_whole("count", count, 1, limits.RAYS)
    model, seed = load_encounter(model, at), resolve_seed(seed)
    fitted, solution = fit_basis(model, basis), model.solution
    limits.require_within(
        "rays x data x actions", count * solution.loss.size, limits.ARRAY_ENTRIES, "use fewer rays"
    )
    origin = None if centre is None else named("centre", centre, model, fitted)
    scores = -solution.loss if origin is None else origin.scores  # G, less one function of the datum
    genetics = Genetics(model, fitted)
    terms = fitted.terms(model.cells.data)
    rng = np.random.default_rng(seed)

    fitness, counts, largest = np.empty((count, len(DISTANCES))), np.empty((count, 3), int), 0.0
    with serial_blas():
        for ray in range(count):
            slopes = terms.scores(genetics.weights(rng.normal(size=(1, genetics.genes)))[0])
            profile = scans.scan(
                scores, slopes * (_size(model, scores) / _size(model, slopes)), solution.loss
            )
            fitness[ray] = solution.optimum - profile.regrets[np.searchsorted(profile.breakpoints, DISTANCES)]
            counts[ray] = len(profile.gains), np.count_nonzero(profile.gains > 0), profile.rising_data
            largest = max(largest, profile.gains.max(initial=0.0))
    variables = {
        **_baselines(model),
        "passed": not counts[:, 1:].any(),
        "rays": count,
        "rising_rays": np.count_nonzero(counts[:, 1]),
        "rising_data": counts[:, 2].sum(),
        "largest_rise": largest,
        "breakpoints": counts[:, 0].sum(),
        "seed": storable_seed(seed),
        "rises": ("ray", counts[:, 1].copy()),
        "fitness": (("ray", "distance"), fitness),
    }
    settings = {"basis": fitted.spec, "count": count, "centre": origin and origin.record}
    asked = datasets.request("rays", model, settings=settings, seed=seed)
    described = datasets.attributes(model, asked, _notes(model)) | {"basis": fitted.name}
    return datasets.dataset(variables, {"distance": DISTANCES}, described)


def _size(model: Encounter, scores: NDArray) -> float:
    return float(model.chances @ np.ptp(scores, axis=1)) or 1.0


def _baselines(model: Encounter) -> dict[str, float]:
    return {"optimum": model.solution.optimum, "blind": model.solution.blind, "gap": model.solution.gap}


def _notes(model: Encounter) -> list[str]:
    discretised = {Intervals: "intervals of the continuous sense", Sample: "sampled data"}.get(
        type(model.cells)
    )
    return (
        [f"Scans are exact on {len(model.cells.data):,} {discretised}, with one action for each."]
        if discretised
        else []
    )
