"""Saving and opening results (netCDF) and brains (JSON)."""

import json
import os
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from evobrain import limits
from evobrain.encounters.brains import Brain
from evobrain.errors import InputError, located
from evobrain.files.brains import brain_text, parse_brain
from evobrain.files.bundles import unpack_result
from evobrain.files.disk import read_text, replacing
from evobrain.files.versions import require_readable

FORMAT = 2
RESULT_NAME = "result.nc"  # within a folder
SEAL = b"evobrain crc32 "  # and the sum, after the netCDF, which has none over its numbers and labels

PathLike = str | os.PathLike[str]


def save(item: xr.Dataset | Brain, path: PathLike, *, overwrite: bool = False) -> Path:
    """Write a result as netCDF or a brain as JSON, whole or not at all.

    A file that holds anything else is kept, and refused, unless `overwrite`.
    """
    path = Path(path).expanduser()
    if not isinstance(item, xr.Dataset | Brain):
        raise InputError(f"expected a result or a brain to save, got {type(item).__name__}")
    if os.path.exists(path) and not overwrite and not _holds(path, item):
        raise InputError(f"{path}: it holds something else; choose another path, or pass overwrite=True")
    content = (brain_text(item) + "\n").encode() if isinstance(item, Brain) else _netcdf(item, path)
    with replacing(path) as draft:
        draft.write_bytes(content)
    return path


def _netcdf(result: xr.Dataset, path: Path) -> bytes:
    """Built in memory, since HDF5 can crash the process after a write to disk fails."""
    try:
        content = bytes(result.to_netcdf(engine="h5netcdf"))
    except (ValueError, TypeError) as error:  # such as a NUL in a label
        raise InputError(f"{path}: netCDF cannot hold this result: {error}") from None
    return content + SEAL + zlib.crc32(content).to_bytes(4, "big")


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
            _check_seal(path)
            result = xr.load_dataset(path, engine="h5netcdf")
            found = int(provenance(result)["format"])
        except (OSError, ValueError, LookupError, TypeError, RuntimeError):
            raise InputError(
                "expected a result saved by evobrain; this is something else, or damaged"
            ) from None
        require_readable(found, FORMAT)
    return result


def provenance(result: xr.Dataset | PathLike) -> dict[str, Any]:
    """What made a result: the study, resolved model, settings, seed, versions and format."""
    return json.loads(load_result(result).attrs["provenance"])


def load_brain(source: xr.Dataset | Brain | PathLike, *, basis: Any = None) -> Brain:
    """A saved brain, or the best brain of a result: evolved for `evolve`, optimal for `solve`.

    A basis that is a Python function is not saved, so pass it again as `basis`.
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


def _check_seal(path: Path) -> None:
    """Another program's copy has no seal, and is taken as it is."""
    with path.open("rb") as file:
        size = file.seek(-len(SEAL) - 4, os.SEEK_END)
        seal = file.read()
    if seal.startswith(SEAL) and seal != SEAL + _digest(path, size):
        raise ValueError("damaged")


def _digest(path: Path, size: int) -> bytes:
    return zlib.crc32(np.memmap(path, mode="r", shape=size).data).to_bytes(4, "big")


def _holds(path: Path, item: xr.Dataset | Brain) -> bool:
    try:
        return (
            brain_text(load_brain(path)) == brain_text(item)
            if isinstance(item, Brain)
            else load_result(path).identical(item)
        )
    except InputError:
        return False
