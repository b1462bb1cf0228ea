"""Grim's sentences, which refer to each other and to senses."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from evobrain import limits
from evobrain.companions.hopfield.sentences import parse, revise
from evobrain.errors import (
    InputError,
    listing,
    located,
    require_between,
    require_names,
    require_whole,
    unknown,
)
from evobrain.foundations.randomness import resolve_seed, storable_seed
from evobrain.results import datasets

GRAIN = 10**18 + 3  # of a random start: a prime, so that no doubling wears it down


def sentences(
    says: Mapping[str, str],
    *,
    senses: Mapping[str, ArrayLike] | None = None,
    start: Mapping[str, float] | None = None,
    steps: int | None = None,
    seed: int | None = None,
) -> xr.Dataset:
    """Follow the truth values of sentences that refer to each other, and to senses.

    Parameters
    ----------
    says : dict
        {name: what it says}, with not, and, or and == ("is as true as"). The liar is {"x": "not x"}.
    senses : dict, optional
        {name: its value from 0 to 1, or one for each step}.
    start : dict, optional
        The first values. Any that are left out are drawn.
    steps : int, optional
        By default as many as the senses have readings, or 200.
    seed : int, optional
        Fixes the result. It is drawn and reported if omitted.

    Returns
    -------
    xarray.Dataset
        Each value over time.
    """
    require_names("says", says)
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
    require_whole("steps", steps, 1, limits.STEP_VALUES // (len(says) + len(senses)))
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
        "seed": storable_seed(seed),
        "truth": (("step", "sentence"), np.array(path, float)),
    }
    settings = {"says": dict(says), "senses": readings, "start": dict(start), "steps": steps}
    axes = {"step": np.arange(steps + 1), "sentence": list(says)}
    asked = datasets.request("sentences", None, settings=settings, seed=seed)
    return datasets.dataset(variables, axes, datasets.attributes("sentences", asked, []))


def _truth(name: str, value: Any) -> Fraction:
    require_between(name, value, 0, 1)
    return Fraction(str(float(value)))  # 0.1 is a tenth, as it was typed
