"""What every result holds: labelled arrays, notes and provenance."""

import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from evobrain.files.json import jsonable
from evobrain.files.versions import FORMAT, versions

Progress = Callable[[int, int], None]  # called with how much is done, and the most that there is to do

BOUNDS = ("low", "high")  # along `bound`, in an interval


def request(study: str, model: Any, **details: Any) -> dict[str, Any]:
    """Everything that decides a result, as it reads back from JSON."""
    # A model with no recipe is known only by its numbers.
    digest = (
        {"sha256": model.digest} if model and model.recipe is None and hasattr(type(model), "digest") else {}
    )
    record = {
        "study": study,
        "model": model and {"name": model.name, **digest, **model.description},
        "recipe": model and model.recipe and dict(sorted(model.recipe.items())),
        **details,
    }
    return jsonable(record)


def attributes(model: Any, asked: Mapping[str, Any], notes: list[str], kind: str = "") -> dict[str, str]:
    """`model` is a model or, for a study without one, a name. `kind` marks a contest or an environment."""
    return {
        "study": asked["study"],
        "model": model if isinstance(model, str) else model.name,
        **({"kind": kind} if kind else {}),
        "notes": "\n".join(notes),
        "provenance": json.dumps({**asked, "versions": versions(), "format": FORMAT}, ensure_ascii=False),
    }


def dataset(
    variables: Mapping[str, Any], coordinates: Mapping[str, Any], attributes: Mapping[str, str]
) -> xr.Dataset:
    """xr.Dataset(...) from parts made ready, since its own conversions outlast a short run.

    A coordinate given as a list or tuple holds labels.
    """
    indexes = {
        name: xr.indexes.PandasIndex(
            pd.Index(labels, dtype=object) if isinstance(labels, list | tuple) else labels, name
        )
        for name, labels in coordinates.items()
    }
    axes = {name: index.create_variables()[name] for name, index in indexes.items()}
    arrays = {
        name: _variable(*value) if isinstance(value, tuple) else _variable((), value)
        for name, value in variables.items()
    }
    return xr.Dataset(arrays, xr.Coordinates(axes, indexes), attributes)


def _variable(dimensions: Any, values: Any, attributes: Any = None) -> xr.Variable:
    return xr.Variable(dimensions, np.asarray(values), attributes, fastpath=True)
