"""What each sense is worth."""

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
    """The same world, for a brain that lacks those senses."""
    return knocked_out(load_encounter(model), senses)


def sense_worth(model: ModelLike) -> xr.Dataset:
    """For each sense: what the optimum loses without it (`worth`), and what it adds to blindness (`alone`)."""
    model = load_encounter(model)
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
