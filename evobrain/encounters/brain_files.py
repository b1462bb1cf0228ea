"""Brains as JSON. A brain file holds data only, and everything that its basis needs.

The fields of the bases' dataclasses are the format, so renaming one needs a migration.
"""

import base64
import hashlib
import json
import os
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from pydantic import ConfigDict, TypeAdapter

from evobrain import limits
from evobrain.encounters.bases.custom import Custom
from evobrain.encounters.bases.fitting import ORDERS, Basis
from evobrain.encounters.bases.formulas import Formula
from evobrain.encounters.bases.units import in_plain_units
from evobrain.encounters.brains import Brain
from evobrain.encounters.reading.distributions import SCIPY
from evobrain.errors import InputError, located
from evobrain.files.disk import PathLike, read_text
from evobrain.files.versions import FORMAT, require_readable
from evobrain.foundations.channels import Channel
from evobrain.results.saving import load_result


def load_brain(source: xr.Dataset | Brain | PathLike, *, basis: Any = None) -> Brain:
    """Open a saved brain, or the best brain of a result: evolved for `evolve`, optimal for `solve`.

    Parameters
    ----------
    source : path, result or Brain
        Where the brain is.
    basis : function or dict, optional
        A basis that is a Python function is not saved, so pass it again.

    Returns
    -------
    Brain
    """
    if isinstance(source, Brain):
        brain = source
    elif isinstance(source, xr.Dataset):
        if "brain" not in source.attrs:
            raise InputError("this result holds no brain")
        brain = parse_brain(source.attrs["brain"], source["weights"].values if "weights" in source else None)
    elif Path(source).suffix.lower() in (".nc", ".npz") or os.path.isdir(source):
        brain = load_brain(load_result(source))
    else:
        with located(source):
            brain = parse_brain(read_text(Path(source).expanduser(), limits.DATA_FILE_BYTES))
    return brain if basis is None else brain.with_functions(basis)


def brain_text(brain: Brain, with_weights: bool = True) -> str:
    """A result holds its brain's weights as an array, and only the rest as text."""
    channels, basis = _adapter().dump_python((brain.channels, brain.basis), warnings=False)
    plain = (
        {"actions": brain.actions, "functions": brain.functions, "weights": brain.weights.tolist()}
        if with_weights
        else {}
    )
    record = {
        "evobrain": "brain",
        "format": FORMAT,
        **plain,
        "softmax": brain.softmax,
        "memory": brain.memory,
        "channels": channels,
        "basis": basis,
    }
    return json.dumps(record, default=_packed, ensure_ascii=False, allow_nan=False)


def digest(brain: Brain) -> str:
    return hashlib.sha256(
        brain_text(brain, with_weights=False).encode() + brain.weights.tobytes()
    ).hexdigest()


def parse_brain(text: str, weights: Any = None) -> Brain:
    try:
        require_readable(json.loads(text)["format"])
        record = json.loads(text, object_hook=_unpacked)
        channels, basis = _adapter().validate_python((record["channels"], record["basis"]))
        weights = np.array(record.get("weights", weights), float)
        for part in basis.parts:
            if isinstance(part, Formula) and (
                part.order > ORDERS.get(part.form, 0) or part.size()[0] > weights.size
            ):
                raise ValueError(part.name)
            if not isinstance(part, Custom):  # arrays of the wrong shape fail here, and not in use
                part.terms(np.zeros((1, len(channels))))
        brain = Brain(channels, basis, weights, record.get("softmax") is True, str(record.get("memory", "")))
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


@cache
def _adapter() -> TypeAdapter[tuple[tuple[Channel, ...], Basis]]:
    config = ConfigDict(arbitrary_types_allowed=True, extra="forbid", allow_inf_nan=False)
    return TypeAdapter(tuple[tuple[Channel, ...], Basis], config=config)


def _packed(value: Any) -> Any:
    """An array in base64. A Python function is not saved."""
    if callable(value):
        return None
    return {"shape": value.shape, "float64": base64.b64encode(value.astype("<f8").tobytes()).decode()}


def _unpacked(record: dict[str, Any]) -> Any:
    record.pop("kind", None)  # format 1 named each class
    if "float64" in record:
        return (
            np.frombuffer(base64.b64decode(record["float64"]), "<f8").reshape(record["shape"]).astype(float)
        )
    # A file must not choose what gets called, nor divide by zero.
    if record.get("family", "norm") not in SCIPY or record.get("unit") == 0 or record.get("spread", 1) <= 0:
        raise ValueError
    return record
