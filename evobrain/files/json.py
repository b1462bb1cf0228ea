"""The one way from Python's values to JSON's."""

import json
from typing import Any, Literal

import pydantic_core


def jsonable(value: Any, non_finite: Literal["null", "constants"] = "constants") -> Any:
    """Arrays become lists, and fractions and paths text. `non_finite` says what NaN and infinity become."""
    return json.loads(pydantic_core.to_json(value, inf_nan_mode=non_finite, fallback=_listed))


def _listed(value: Any) -> Any:
    value = getattr(value, "values", value)  # of a DataArray
    return value.tolist() if hasattr(value, "tolist") else str(value)
