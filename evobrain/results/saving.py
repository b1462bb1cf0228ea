"""Results as netCDF files."""

import json
import os
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from evobrain.errors import InputError, located
from evobrain.files.disk import RESULT_NAME, PathLike, replacing
from evobrain.files.versions import require_readable
from evobrain.results.archives import unpack_result

# HDF5 can checksum arrays, but not single numbers or text, so a file ends with this and its CRC-32.
SEAL = b"evobrain crc32 "


def write_result(result: xr.Dataset, path: Path) -> None:
    """The file is built in memory, since HDF5 can crash the process after a write to disk fails."""
    try:
        content = bytes(result.to_netcdf(engine="h5netcdf"))
    except (ValueError, TypeError) as error:  # such as a NUL in a label
        raise InputError(f"{path}: netCDF cannot hold this result: {error}") from None
    with replacing(path) as draft:
        draft.write_bytes(content + _seal(content))


def load_result(source: xr.Dataset | PathLike) -> xr.Dataset:
    """Open a saved result.

    Parameters
    ----------
    source : path or xarray.Dataset
        Its file, or the folder that `--out` made. One that is open passes through.

    Returns
    -------
    xarray.Dataset
    """
    if isinstance(source, xr.Dataset):
        return source
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"expected a result or its path, got {type(source).__name__}")
    path = Path(source).expanduser()
    path = path / RESULT_NAME if os.path.isdir(path) else path
    with located(path):
        if not os.path.isfile(path):
            raise InputError("no such file")
        if path.suffix == ".npz":  # one run of a sweep
            return unpack_result(path)
        try:
            content, seal = np.split(np.memmap(path, mode="r"), [-len(SEAL) - 4])
            if bytes(seal).startswith(SEAL) and bytes(seal) != _seal(
                content.data
            ):  # another program's copy has none
                raise ValueError
            result = xr.load_dataset(path, engine="h5netcdf")
            found = int(provenance(result)["format"])
        except (OSError, ValueError, LookupError, TypeError, RuntimeError):
            raise InputError(
                "expected a result saved by evobrain; this is something else, or damaged"
            ) from None
        require_readable(found)
    return result


def provenance(result: xr.Dataset | PathLike) -> dict[str, Any]:
    """Say what made a result.

    Parameters
    ----------
    result : xarray.Dataset or path
        A result, or a saved one.

    Returns
    -------
    dict
        The study, resolved model, settings, seed, versions and format.
    """
    return json.loads(load_result(result).attrs["provenance"])


def _seal(content: bytes | memoryview) -> bytes:
    return SEAL + zlib.crc32(content).to_bytes(4, "big")
