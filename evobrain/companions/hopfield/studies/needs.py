"""A minimal agent with growing needs."""

from collections.abc import Mapping

import numpy as np
import xarray as xr

from evobrain import limits
from evobrain.companions.hopfield.controllers import serve_needs
from evobrain.errors import (
    require_between,
    require_names,
    require_whole,
)
from evobrain.results import datasets


def needs(
    growth: Mapping[str, float], *, relief: float = 0.3, steps: int = 300, feedback: bool = True
) -> xr.Dataset:
    """Follow an agent that can serve one need at a time, and fails if any reaches 1.

    Parameters
    ----------
    growth : dict
        {need: what it gains in each step}.
    relief : float
        What serving a need takes off it.
    steps : int
        How long to follow it.
    feedback : bool
        Whether a drive weighs what its need is now. Otherwise its weight is its rate of growth.

    Returns
    -------
    xarray.Dataset
        Each need over time.
    """
    require_names("growth", growth)
    limits.require_within("needs", len(growth), limits.FREE_NODES)
    for name, value in [*growth.items(), ("relief", relief)]:
        require_between(name, value, 0, 1)
    require_whole("steps", steps, 1, limits.STEP_VALUES // len(growth))
    rates = np.array(list(growth.values()), float)
    levels, served = np.empty((steps, len(growth))), np.empty(steps, np.int64)
    serve_needs(rates, float(relief), bool(feedback), levels, served)
    variables = {
        "met": levels.max() < 1 - 1e-9,  # ten tenths fall short of 1 by rounding
        "worst": levels.max(),
        "level": (("step", "need"), levels),
        "served": ("step", served),
        "share": ("need", np.bincount(served, minlength=len(growth)) / steps),
    }
    notes = ["The needs grow faster than they can be relieved, so any agent fails in the end."]
    settings = {"growth": dict(growth), "relief": relief, "steps": steps, "feedback": feedback}
    axes = {"step": np.arange(1, steps + 1), "need": list(growth)}
    asked = datasets.request("needs", None, settings=settings)
    notes = notes * bool(rates.sum() > relief + 1e-12)
    return datasets.dataset(variables, axes, datasets.attributes("needs", asked, notes))
