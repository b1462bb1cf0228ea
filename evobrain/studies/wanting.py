"""Two minimal minds in time: an agent with growing needs, and sentences that refer to each other."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from evobrain import limits
from evobrain.errors import InputError, listing, located, require_between, require_whole, unknown
from evobrain.networks.acting import serve_needs
from evobrain.networks.drives import FREE_NODES
from evobrain.networks.sentences import parse, revise
from evobrain.randomness import resolve_seed
from evobrain.studies import datasets

VALUES = 2_000_000  # steps x needs, sentences or senses
GRAIN = 10**18 + 3  # of a random start: a prime, so that no doubling wears it down


def needs(
    growth: Mapping[str, float], *, relief: float = 0.3, steps: int = 300, feedback: bool = True
) -> xr.Dataset:
    """An agent that can serve one need at a time, and fails if any reaches 1.

    growth    {need: what it gains in each step}
    relief    what serving a need takes off it
    feedback  a drive weighs what its need is now; otherwise it has a fixed weight, its rate of growth
    """
    _require_names("growth", growth)
    limits.require_within("needs", len(growth), FREE_NODES)
    for name, value in [*growth.items(), ("relief", relief)]:
        require_between(name, value, 0, 1)
    require_whole("steps", steps, 1, VALUES // len(growth))
    rates = np.array(list(growth.values()), float)
    levels, served = np.empty((steps, len(growth))), np.empty(steps, np.int64)
    serve_needs(rates, float(relief), bool(feedback), levels, served)
    variables = {
        "met": levels.max() < 1 - 1e-9,  # ten tenths fall short of 1 by rounding
        "worst": levels.max(),
        "level": (("time", "need"), levels),
        "served": ("time", served),
        "share": ("need", np.bincount(served, minlength=len(growth)) / steps),
    }
    notes = ["The needs grow faster than they can be relieved, so any agent fails in the end."]
    settings = {"growth": dict(growth), "relief": relief, "steps": steps, "feedback": feedback}
    axes = {"time": np.arange(1, steps + 1), "need": pd.Index(list(growth), dtype=object)}
    return _result("needs", variables, axes, notes * bool(rates.sum() > relief + 1e-12), settings=settings)


def sentences(
    says: Mapping[str, str],
    *,
    senses: Mapping[str, ArrayLike] | None = None,
    start: Mapping[str, float] | None = None,
    steps: int | None = None,
    seed: int | None = None,
) -> xr.Dataset:
    """Follow the truth values of sentences that refer to each other, and to senses.

    says    {name: what it says}, with not, and, or and == ("is as true as"): the liar is {"x": "not x"}
    senses  {name: its value from 0 to 1, or one for each step}
    start   the first values; any that are left out are drawn
    steps   by default as many as the senses have readings, or 200
    """
    _require_names("says", says)
    senses, start, seed = senses or {}, start or {}, resolve_seed(seed)
    if shared := says.keys() & senses.keys():
        raise InputError(f"{listing(shared)}: expected a sentence or a sense, not both")
    for name in start.keys() - says.keys():
        raise unknown("sentence to start", name, says)
    readings = {name: np.ravel(values).tolist() for name, values in senses.items()}
    steps = (
        max((len(values) for values in readings.values() if len(values) > 1), default=200)
        if steps is None
        else steps
    )
    require_whole("steps", steps, 1, VALUES // (len(says) + len(senses)))
    parsed, sensed = {}, {}
    for name, text in says.items():
        with located(name):
            parsed[name] = parse(str(text), [*says, *senses])
    for name, values in readings.items():
        if len(values) not in (1, steps):
            raise InputError(
                f"{name}: expected one reading, or one for each of {steps} steps, got {len(values)}"
            )
        sensed[name] = [_truth(name, value) for value in values] * (steps // len(values))
    drawn = np.random.default_rng(seed).integers(1, GRAIN, len(says)).tolist()
    first = {name: Fraction(grains, GRAIN) for name, grains in zip(says, drawn, strict=True)}
    first |= {name: _truth(name, value) for name, value in start.items()}
    path = revise(parsed, first, [{name: sensed[name][time] for name in sensed} for time in range(steps)])

    # A return to an earlier state is a cycle only if the senses stay as they are.
    steady = all(len(set(values)) == 1 for values in readings.values())
    period = next((lag for lag in range(1, steps + 1) if steady and path[-1 - lag] == path[-1]), np.nan)
    variables = {
        "period": float(period),
        "seed": datasets.storable_seed(seed),
        "truth": (("time", "sentence"), np.array(path, float)),
    }
    settings = {"says": dict(says), "senses": readings, "start": dict(start), "steps": steps}
    axes = {"time": np.arange(steps + 1), "sentence": pd.Index(list(says), dtype=object)}
    return _result("sentences", variables, axes, [], settings=settings, seed=seed)


def _require_names(what: str, given: Any) -> None:
    if not isinstance(given, Mapping) or not given or not all(isinstance(name, str) for name in given):
        raise InputError(f"{what}: expected a dict with at least one name, got {given!r:.60}")


def _truth(name: str, value: Any) -> Fraction:
    require_between(name, value, 0, 1)
    return Fraction(str(float(value)))  # 0.1 is a tenth, as it was typed


def _result(
    study: str, variables: dict[str, Any], axes: dict[str, Any], notes: list[str], **details: Any
) -> xr.Dataset:
    described = datasets.attributes(None, datasets.request(study, None, **details), notes)
    return datasets.dataset(variables, axes, described | {"model": study})
