"""An environment's optimal informed agent and its class."""

from dataclasses import replace
from typing import Any, cast

import numpy as np
import xarray as xr

from evobrain import limits
from evobrain.errors import InputError, require_between
from evobrain.files.models import ModelLike
from evobrain.foundations.compilation import serial_blas
from evobrain.results import datasets
from evobrain.sequential import taxonomy
from evobrain.sequential.lumping import lumped
from evobrain.sequential.model import Bandit, Environment, Lifetime
from evobrain.sequential.optimum import optimum
from evobrain.sequential.reading import load_lifetime
from evobrain.sequential.results import baselines, bound_notes, given, on_terms, result

MOST_LUMPED = 2_000_000  # outcomes


def solve_lifetime(
    model: ModelLike,
    *,
    horizon: int | None = None,
    discount: float | None = None,
    average: bool | None = None,
    sees_reward: bool | None = None,
    precision: float | None = None,
) -> xr.Dataset:
    """The value of the best agent that knows the environment's laws.

    horizon, discount, sees_reward  replace the environment's own
    average    the long-run reward per cycle
    precision  with a hidden state, the gap between the bounds at which to stop
    """
    model = load_lifetime(model)
    terms: dict[str, Any] = {"horizon": horizon, "discount": discount, "sees_reward": sees_reward}
    if precision is not None:
        require_between("precision", precision, 0, limits.MAGNITUDE)
    if average not in (None, False, True) or (average and (horizon is not None or discount is not None)):
        raise InputError("average: expected True or False, and no horizon or discount with it")
    lived = replace(model, horizon=None, discount=1.0) if average else model
    lived = on_terms(lived, **terms)
    with serial_blas():
        best = optimum(lived, bool(average), precision)
        narrowest = taxonomy.classes(simplest := _simplest(lived)[0])[0]
    if lived.horizon and precision is None and bound_notes(best):
        raise InputError(
            f"horizon: {lived.horizon:,} is too long to solve exactly here. The optimum is from {best.lower:.8g} to {best.upper:.8g}; give a precision to accept bounds"
        )
    variables = {
        **baselines(lived, best),
        "class": np.array(narrowest, object),
        "first_action_value": ("action", best.first),
    }
    if best.first_upper is not None:
        variables["first_action_bound"] = ("action", np.maximum(best.first, best.first_upper))
    axes = {}
    if isinstance(lived, Environment) and best.Q is not None and best.policy is not None:
        variables |= {
            "value": ("state", best.Q[np.arange(len(best.Q)), best.policy]),
            "Q": (("state", "action"), best.Q),
            "policy": ("state", np.array(lived.actions, object)[best.policy]),
        }
        axes["state"] = lived.states
    settings = given(**terms, average=average, precision=precision)
    asked = datasets.request("solve", model, settings=settings)
    return result(lived, asked, variables, bound_notes(best) + _class_notes(simplest), **axes)


def classify(model: ModelLike) -> xr.Dataset:
    """Place an environment in Legg's taxonomy.

    Parameters
    ----------
    model : model, path or catalogue name
        The world.

    Returns
    -------
    xarray.Dataset
        Its narrowest class, how its states communicate, and whether a single peak is assured.
    """
    written = load_lifetime(model)
    model, places = _simplest(written)
    with serial_blas():
        classes = taxonomy.classes(model)
    variables: dict[str, Any] = {
        "class": np.array(classes[0], object),
        "classes": ("rank", np.array(classes, object)),
        "single_peak": taxonomy.single_peak(model),
    }
    axes = {}
    if isinstance(model, Bandit):
        variables |= {"ergodic": True, "period": 1.0, "communicating_classes": 1, "traps": 0}
    else:
        found, axes["state"] = taxonomy.structure(model), cast(Environment, written).states
        count = len(found.closed)
        variables |= {
            "ergodic": found.ergodic,
            "period": float(found.period[0]) if count == 1 else np.nan,
            "communicating_classes": count,
            "traps": _traps(model, found),
            "communicating_class": ("state", found.label[places]),
            "closed": ("group", found.closed),
            "class_period": ("group", found.period),
        }
    asked = datasets.request("classify", written)
    return result(written, asked, variables, _class_notes(model), **axes)


def _simplest(model: Lifetime) -> tuple[Lifetime, Any]:
    small = isinstance(model, Environment) and len(model.chance) <= MOST_LUMPED
    return lumped(cast(Environment, model)) if small else (model, slice(None))


def _traps(model: Environment, found: taxonomy.Structure) -> int:
    """The closed classes that can be entered from outside."""
    source, target = (found.label[end] for end in model.graph.nonzero())
    return int(found.closed[np.unique(target[(source != target) & (source >= 0)])].sum())


def _class_notes(model: Lifetime) -> list[str]:
    return [] if taxonomy.examinable(model) else ["It is too large to be tested for a narrower class."]
