"""What each sense is worth."""

from typing import Any

import numpy as np
import xarray as xr

from evobrain.encounters.lives.knockouts import knocked_out
from evobrain.encounters.model import Encounter
from evobrain.encounters.reading import load_encounter
from evobrain.encounters.results import encounter_result
from evobrain.encounters.scoring import optimum_error
from evobrain.errors import InputError
from evobrain.files.models import ModelLike
from evobrain.results import datasets


def without(model: ModelLike, *senses: str) -> Encounter:
    """Make the same world for a brain that lacks some senses.

    Parameters
    ----------
    model : model, path or catalogue name
        The world.
    *senses : str
        Their names.

    Returns
    -------
    Encounter
    """
    return knocked_out(load_encounter(model), senses)


def sense_worth(model: ModelLike, *, at: Any = None) -> xr.Dataset:
    """Compute what each sense is worth.

    Parameters
    ----------
    model : model, path or catalogue name
        The world.
    at : str, dict, array or result, optional
        In a contest, the population's strategy, as for `encounter_at`. By default it is the ESS.

    Returns
    -------
    xarray.Dataset
        What the optimum loses without it (`worth`), and what it adds to blindness (`alone`).
    """
    model = load_encounter(model, at)
    names = [channel.name for channel in model.channels]
    if not names:
        raise InputError(f"{model.name}: it has no senses")
    whole, error = _gap(model)
    rest, errors = np.array([_gap(knocked_out(model, [name])) for name in names]).T
    alone = [_gap(knocked_out(model, set(names) - {name}))[0] for name in names]
    variables = {
        "worth": ("sense", np.maximum(whole - rest, 0)),
        **({"worth_error": ("sense", np.hypot(error, errors))} if error else {}),
        "alone": ("sense", np.array(alone)),
    }
    return encounter_result(model, None, datasets.request("sense_worth", model), variables, [])


def _gap(world: Encounter) -> tuple[float, float]:
    """optimum - blind, and its standard error."""
    return world.reference[1].gap, optimum_error(world)
