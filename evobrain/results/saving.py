"""Results as netCDF files."""

import json
import os
from pathlib import Path
from typing import Any

import xarray as xr

from evobrain.errors import InputError, located
from evobrain.files.disk import RESULT_NAME, PathLike, replacing
from evobrain.files.versions import require_readable
from evobrain.results.archives import unpack_result


def write_result(result: xr.Dataset, path: Path) -> None:
    """The file is built in memory, since HDF5 can crash the process after a write to disk fails."""
    checked = {
        name: {"fletcher32": True}
        for name, array in result.variables.items()
        if array.size > 1 and array.dtype.kind in "fiu"
    }
    try:
        content = result.to_netcdf(engine="h5netcdf", encoding=checked)
    except (ValueError, TypeError) as error:  # such as a NUL in a label
        raise InputError(f"{path}: netCDF cannot hold this result: {error}") from None
    with replacing(path) as draft:
        draft.write_bytes(content)


def load_result(source: xr.Dataset | PathLike) -> xr.Dataset:
    """Open a saved result, from its file or from the folder that `--out` made. One that is open passes through."""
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
            result = xr.load_dataset(path, engine="h5netcdf")
            found = int(provenance(result)["format"])
        except (OSError, ValueError, LookupError, TypeError, RuntimeError):
            raise InputError(
                "expected a result saved by evobrain; this is something else, or damaged"
            ) from None
        require_readable(found)
    return result


def provenance(result: xr.Dataset | PathLike) -> dict[str, Any]:
    """What made a result: the study, resolved model, settings, seed, versions and format."""
    return json.loads(load_result(result).attrs["provenance"])
