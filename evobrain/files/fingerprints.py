"""Anything that a user can pass, as JSON that changes when it does."""

import dataclasses
import hashlib
from collections.abc import Mapping
from functools import partial
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from evobrain.evolution.stock import Toolbox, own_entries

DEEPEST = 12  # a function may refer to itself


def fingerprint(value: Any, depth: int = 0) -> Any:
    """Plain values stay as they are. Arrays and code become {"python": ...}, which cannot be turned back."""

    def inner(part: Any) -> Any:
        return fingerprint(part, depth + 1)

    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if depth > DEEPEST:
        return None
    if isinstance(value, Mapping):
        return {str(key): inner(part) for key, part in value.items()}
    if isinstance(value, list | tuple | range):
        return list(map(inner, value))
    if hasattr(value, "__array__") and not isinstance(value, type):
        value = np.asarray(value)
        content = repr(value.tolist()).encode() if value.dtype.hasobject else value.tobytes()
        return _opaque("array", [value.shape, hashlib.sha256(content).hexdigest()])
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        # A model's description and recipe hold paths, which may change while the model does not.
        names = [
            field.name for field in dataclasses.fields(value) if field.name not in ("description", "recipe")
        ]
        return _opaque(type(value).__name__, [inner(getattr(value, name)) for name in names])
    if isinstance(value, Toolbox):
        return _opaque("Toolbox", inner(own_entries(value)))
    if isinstance(value, partial):
        return _opaque("partial", inner([value.func, value.args, value.keywords]))
    if isinstance(value, FunctionType):
        captured = [cell.cell_contents for cell in value.__closure__ or ()]
        used = {name: value.__globals__.get(name) for name in value.__code__.co_names}
        constants = {
            name: found for name, found in used.items() if isinstance(found, int | float | str | np.ndarray)
        }
        return _opaque(value.__qualname__, inner([value.__code__, value.__defaults__, captured, constants]))
    if isinstance(value, CodeType):
        return inner([value.co_code.hex(), value.co_names, value.co_consts])
    return _opaque(
        type(value).__name__, str(value) if type(value).__module__ in ("fractions", "pathlib") else ""
    )


def _opaque(name: str, content: Any) -> dict[str, str]:
    return {"python": name, "sha256": hashlib.sha256(repr(content).encode()).hexdigest()}
