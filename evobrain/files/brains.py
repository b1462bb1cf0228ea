"""Brains as JSON. A brain file holds data only, and everything that its basis needs."""

import base64
import dataclasses
import hashlib
import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from evobrain.encounters.bases.beliefs import Posterior
from evobrain.encounters.bases.custom import Custom
from evobrain.encounters.bases.fitting import Basis
from evobrain.encounters.bases.formulas import Formula, Gauge
from evobrain.encounters.bases.lookups import Lookup
from evobrain.encounters.brains import Brain
from evobrain.encounters.data import Channel
from evobrain.encounters.laws import Law
from evobrain.encounters.senses import CorrelatedNormals, Listed, Numeric
from evobrain.errors import InputError
from evobrain.files.distributions import SCIPY
from evobrain.files.versions import require_readable

FORMAT = 1

# These names, and each class's field names, are the file format: renaming one needs a migration.
KINDS: dict[str, type] = {
    "basis": Basis,
    "channel": Channel,
    "correlated_normals": CorrelatedNormals,
    "formula": Formula,
    "function": Custom,
    "gauge": Gauge,
    "law": Law,
    "listed": Listed,
    "lookup": Lookup,
    "numeric": Numeric,
    "posterior": Posterior,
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
        return Brain(
            tuple(record["channels"]), record["basis"], record["weights"] if weights is None else weights
        )
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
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
    return KINDS[kind](
        **{name: tuple(value) if isinstance(value, list) else value for name, value in record.items()}
    )
