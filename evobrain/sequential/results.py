"""What every result about an environment holds, and what its studies share."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from evobrain.results import datasets
from evobrain.sequential import pomdp
from evobrain.sequential.model import Lifetime
from evobrain.sequential.optimum import Optimum


def on_terms(model: Lifetime, **terms: Any) -> Lifetime:
    return replace(model, **given(**terms))


def given(**settings: Any) -> dict[str, Any]:
    return {name: value for name, value in settings.items() if value is not None}


def baselines(model: Lifetime, best: Optimum) -> dict[str, Any]:
    return {
        "optimum": best.lower,
        "upper_bound": best.upper,
        "perfect_information": max(best.perfect_information, best.lower),
        "criterion": np.array(best.criterion, object),
        "horizon": float(model.horizon or np.nan),
        "discount": float(model.discount),
        "sees_reward": bool(model.sees_reward),
    }


def bound_notes(best: Optimum) -> list[str]:
    if pomdp.met(best.lower, best.upper, best.precision):
        return []
    return [
        f"The search stopped with its bounds {best.upper - best.lower:.3g} apart: some agent earns {best.lower:.10g}, and none earns more than {best.upper:.10g}."
    ]


def result(
    model: Lifetime, asked: Mapping[str, Any], variables: Mapping[str, Any], notes: list[str], **axes: Any
) -> xr.Dataset:
    labels = {"action": model.actions, **axes}
    return datasets.dataset(variables, labels, datasets.attributes(model, asked, notes, "environment"))
