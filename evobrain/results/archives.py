"""A JSON header and some arrays as one NumPy .npz file, for checkpoints and the runs of a sweep.

A small result takes far less time to write this way than as netCDF.
"""

import io
import json
import math
import zipfile
from collections.abc import Mapping
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain.errors import InputError
from evobrain.files.json import jsonable
from evobrain.files.versions import FORMAT, require_readable

DAMAGE = (
    OSError,
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    OverflowError,
    EOFError,
    RuntimeError,
    MemoryError,
    zipfile.BadZipFile,
    TokenError,
    SyntaxError,
)


def pack(header: Mapping[str, Any], arrays: Mapping[str, NDArray]) -> bytes:
    text = json.dumps({"format": FORMAT, "header": jsonable(header)})
    members: dict[str, Any] = {f"arrays/{name}": array for name, array in arrays.items()}
    np.savez(buffer := io.BytesIO(), json=np.frombuffer(text.encode(), np.uint8), **members)
    return buffer.getvalue()


def unpack(path: Path) -> tuple[dict[str, Any], dict[str, NDArray]]:
    try:
        with np.load(path, allow_pickle=False) as archive:
            if any(entry.compress_type for entry in archive.zip.infolist()) or archive.zip.testzip():
                raise ValueError  # a compressed member could be of any size
            record = json.loads(archive["json"].tobytes())
            require_readable(record["format"])
            if record["format"] == 1:
                return dict(record["header"]), _of_format_1(record["arrays"], archive["arrays"])
            return dict(record["header"]), {
                name.removeprefix("arrays/"): archive[name] for name in archive if name != "json"
            }
    except InputError:
        raise
    except DAMAGE:
        raise InputError("expected a file saved by evobrain; this is something else, or damaged") from None


def _of_format_1(layout: Mapping[str, Any], content: NDArray) -> dict[str, NDArray]:
    """Its arrays lie end to end in one member."""
    arrays, start = {}, 0
    for name, (dtype, shape) in layout.items():
        arrays[name] = np.frombuffer(content, dtype, math.prod(shape), start).reshape(shape).copy()
        start += arrays[name].nbytes
    return arrays


def pack_result(result: xr.Dataset) -> bytes:
    described, arrays = {}, {}
    for name, variable in result.variables.items():
        values = variable.values
        described[name] = entry = {"dims": variable.dims, "attrs": variable.attrs}
        if values.dtype.hasobject:
            entry["labels"] = values.tolist()
        else:
            arrays[str(name)] = values
    return pack({"variables": described, "coordinates": list(result.coords), "attrs": result.attrs}, arrays)


def unpack_result(path: Path) -> xr.Dataset:
    header, arrays = unpack(path)
    if "variables" not in header:
        raise InputError("expected a result, but this is a checkpoint")
    variables = {
        name: xr.Variable(
            entry["dims"],
            arrays[name] if name in arrays else np.array(entry["labels"], object),
            entry["attrs"],
        )
        for name, entry in header["variables"].items()
    }
    coordinates = {name: variables.pop(name) for name in header["coordinates"]}
    return xr.Dataset(variables, coordinates, header["attrs"])
