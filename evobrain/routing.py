"""The questions that can be asked of both an encounter and a lifetime."""

from collections.abc import Callable, Mapping
from inspect import signature
from typing import Any

import xarray as xr

from evobrain.errors import InputError, listing
from evobrain.files.models import ModelLike, load
from evobrain.sequential.model import Lifetime


def solve(model: ModelLike, **terms: Any) -> xr.Dataset:
    """Find the best possible brain, its policy and its value.

    Parameters
    ----------
    model : model, path or catalogue name
        The world.
    **terms
        In a contest, `at`. In an environment, `horizon`, `discount`, `average`, `sees_reward` and
        `precision`.

    Returns
    -------
    xarray.Dataset
        For an encounter, that includes G, the posteriors, and the blind and perfect-information values.

    Examples
    --------
    >>> best = eb.solve("berries")
    >>> bool(best["blind"] < best["optimum"] < best["perfect_information"])
    True
    """
    model = load(model)
    if isinstance(model, Lifetime):
        from evobrain.sequential.studies.solve import solve_lifetime

        return _ask(solve_lifetime, model, terms)
    from evobrain.encounters.studies.solve import solve_encounter

    return _ask(solve_encounter, model, terms)


def score(brain: Any, model: ModelLike, **terms: Any) -> xr.Dataset:
    """Compute the exact fitness and regret of a brain in a world.

    The world may be another than the brain's own: senses, levels and actions match by name.

    Parameters
    ----------
    brain : Brain, result, path or function
        A rule will do: a function from {sense: readings} to the name of an action for each.
    model : model, path or catalogue name
        The world.
    **terms
        In a contest, `at`. In an environment, `horizon`, `discount` and `sees_reward`.

    Returns
    -------
    xarray.Dataset

    Examples
    --------
    >>> float(eb.score(eb.solve("berries"), "berries")["regret"])
    0.0
    """
    model = load(model)
    if isinstance(model, Lifetime):
        from evobrain.sequential.studies.score import score_lifetime

        return _ask(score_lifetime, model, {"brain": brain, **terms})
    from evobrain.encounters.studies.score import score_encounter

    return _ask(score_encounter, model, {"brain": brain, **terms})


def landscape(model: ModelLike, basis: Any = None, **options: Any) -> xr.Dataset:
    """Prove that the brains of a basis form one peak, or show a local optimum, and find the best of them.

    Parameters
    ----------
    model : model, path or catalogue name
        The world.
    basis : str, array, function or dict, optional
        As for `evolve`.
    **options
        `cells`, the most to enumerate; `climbs`, how many exact hill climbs to allow for where the
        cells are too many; `seed`; and, in a contest, `at`. For an environment they are `horizon`,
        `discount` and `sees_reward`.

    Returns
    -------
    xarray.Dataset
        The `verdict`, the `peaks` and the measures of the landscape.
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
