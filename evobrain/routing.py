"""The questions that can be asked of both an encounter and a lifetime."""

from collections.abc import Callable, Mapping
from inspect import signature
from typing import Any

import xarray as xr

from evobrain.errors import InputError, listing
from evobrain.files.models import ModelLike, load
from evobrain.sequential.model import Lifetime


def solve(model: ModelLike, **terms: Any) -> xr.Dataset:
    """The best possible brain, its policy and its value.

    For an encounter that includes G, the posteriors, and the blind and perfect-information values.
    For an environment, the terms are horizon, discount, average, sees_reward and precision.
    """
    model = load(model)
    if isinstance(model, Lifetime):
        from evobrain.sequential.studies.solve import solve_lifetime

        return _ask(solve_lifetime, model, terms)
    from evobrain.encounters.studies.solve import solve_encounter

    return _ask(solve_encounter, model, terms)


def landscape(model: ModelLike, basis: Any = None, **options: Any) -> xr.Dataset:
    """Prove that the brains of a basis form one peak, or show a trap, and find the best of them.

    cells   the most to enumerate
    climbs  how many exact hill climbs to allow for, where the cells are too many
    seed    for the climbs and the measures; drawn and reported if omitted

    For an environment, the options are horizon, discount and sees_reward.
    """
    model = load(model)
    if isinstance(model, Lifetime):
        from evobrain.sequential.studies.landscape import lifetime_landscape

        options.pop("seed", None)  # every brain is listed, so nothing is drawn
        return _ask(lifetime_landscape, model, {"basis": basis, **options})
    from evobrain.landscapes.studies.survey import encounter_landscape

    return _ask(encounter_landscape, model, {"basis": basis, **options})


def _ask(study: Callable[..., xr.Dataset], model: Any, options: Mapping[str, Any]) -> xr.Dataset:
    accepted = list(signature(study).parameters)[1:]
    for name in sorted(options.keys() - accepted):
        raise InputError(
            f"{name} does not apply to {model.name}; the options for it are: {listing(accepted)}"
        )
    return study(model, **options)
