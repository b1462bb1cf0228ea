"""Brains as JSON. A brain file holds data only, and everything that its basis needs."""

import base64
import dataclasses
import hashlib
import json
import math
from collections.abc import Mapping
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.bases.beliefs import Posterior
from evobrain.encounters.bases.custom import Custom
from evobrain.encounters.bases.fitting import ORDERS, Basis
from evobrain.encounters.bases.formulas import Formula, Gauge
from evobrain.encounters.bases.indicators import Indicators
from evobrain.encounters.bases.lookups import Lookup
from evobrain.encounters.bases.structures import Conjunction, Node, Structure
from evobrain.encounters.bases.symbols import Alphabet
from evobrain.encounters.bases.units import in_plain_units
from evobrain.encounters.brains import Brain
from evobrain.encounters.data import Channel
from evobrain.encounters.laws import Law
from evobrain.encounters.senses import CorrelatedNormals, Listed, Numeric
from evobrain.errors import InputError
from evobrain.files.distributions import SCIPY
from evobrain.files.versions import require_readable

FORMAT = 2

# These names, and each class's field names, are the file format: renaming one needs a migration.
KINDS: dict[str, type] = {
    "alphabet": Alphabet,
    "basis": Basis,
    "channel": Channel,
    "conjunction": Conjunction,
    "correlated_normals": CorrelatedNormals,
    "formula": Formula,
    "function": Custom,
    "gauge": Gauge,
    "indicators": Indicators,
    "law": Law,
    "listed": Listed,
    "lookup": Lookup,
    "node": Node,
    "numeric": Numeric,
    "posterior": Posterior,
    "structure": Structure,
}
NAMES = {kind: name for name, kind in KINDS.items()}


def brain_text(brain: Brain) -> str:
    record = {"evobrain": "brain", "format": FORMAT, "actions": brain.actions, "functions": brain.functions}
    return _dumps(
        record | {"weights": brain.weights.tolist(), "channels": brain.channels, "basis": brain.basis}
    )


def basis_text(channels: tuple[Channel, ...], basis: Basis) -> str:
    """A brain but for its weights, which a result holds as an array."""
    return _dumps({"evobrain": "brain", "format": FORMAT, "channels": channels, "basis": basis})


def digest(brain: Brain) -> str:
    return hashlib.sha256(
        basis_text(brain.channels, brain.basis).encode() + brain.weights.tobytes()
    ).hexdigest()


def parse_brain(text: str, weights: Any = None) -> Brain:
    try:
        record = json.loads(text)
        require_readable(record["format"], FORMAT)
        record = json.loads(text, object_hook=_restore)
        channels, basis = tuple(record["channels"]), record["basis"]
        if not (_fits(channels, tuple[Channel, ...]) and isinstance(basis, Basis)):
            raise TypeError
        weights = np.array(record["weights"] if weights is None else weights, float)
        for part in basis.parts:
            if isinstance(part, Formula) and (
                part.order > ORDERS.get(part.form, 0) or part.size()[0] > weights.size
            ):
                raise ValueError(part.name)
            if not isinstance(part, Custom):  # arrays of the wrong shape fail here, and not in use
                part.terms(np.zeros((1, len(channels))))
        brain = Brain(channels, basis, weights)
        # A file names these twice, so a slip in either shows. Format 1 gave standardised senses plain names.
        labels = (in_plain_units(basis) if record["format"] == 1 else basis).labels()
        if "functions" in record and (record["actions"], record["functions"]) != (
            list(brain.actions),
            labels,
        ):
            raise ValueError
        return brain
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError):
        raise InputError("expected a brain saved by evobrain; this is something else, or damaged") from None


def _dumps(record: Mapping[str, Any]) -> str:
    return json.dumps(record, default=_plain, ensure_ascii=False, allow_nan=False)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return {
            "kind": "array",
            "shape": value.shape,
            "float64": base64.b64encode(value.astype("<f8").tobytes()).decode(),
        }
    if callable(value):
        return None
    return {
        "kind": NAMES[type(value)],
        **{field.name: getattr(value, field.name) for field in dataclasses.fields(value)},
    }


def _restore(record: dict[str, Any]) -> Any:
    kind = record.pop("kind", None)
    if kind is None:
        return record
    if kind == "array":
        return (
            np.frombuffer(base64.b64decode(record["float64"]), "<f8").reshape(record["shape"]).astype(float)
        )
    if kind == "law" and record["family"] not in SCIPY:  # a file must not choose what gets called
        raise ValueError(record["family"])
    fields: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value for name, value in record.items()
    }
    hints = get_type_hints(KINDS[kind])
    if not all(_fits(value, hints[name]) for name, value in fields.items()):
        raise TypeError(kind)
    if kind == "gauge" and not (
        fields["spread"] > 0 and fields.get("unit") != 0 and fields["low"] <= fields["high"]
    ):
        raise ValueError(kind)
    return KINDS[kind](**fields)


def _fits(value: Any, hint: Any) -> bool:
    origin, inner = get_origin(hint), get_args(hint)
    if origin in (UnionType, Union):
        return any(_fits(value, option) for option in inner)
    if origin is tuple:
        return isinstance(value, tuple) and all(_fits(item, inner[0]) for item in value)
    if origin is dict:
        return isinstance(value, dict) and all(_fits(item, inner[1]) for item in value.values())
    if hint is float:
        return type(value) in (int, float) and math.isfinite(value)
    return isinstance(value, np.ndarray if hint is NDArray else origin or hint)
