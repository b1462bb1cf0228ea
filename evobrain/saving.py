"""Saving a result or a brain."""

import os
from pathlib import Path

import xarray as xr

from evobrain.encounters.brain_files import brain_text, load_brain
from evobrain.encounters.brains import Brain
from evobrain.errors import InputError
from evobrain.files.disk import PathLike, replacing
from evobrain.results.saving import load_result, write_result


def save(item: xr.Dataset | Brain, path: PathLike, *, overwrite: bool = False) -> Path:
    """Write a result as netCDF or a brain as JSON, whole or not at all.

    Parameters
    ----------
    item : xarray.Dataset or Brain
        What to save.
    path : path
        Where.
    overwrite : bool
        Replace something else that is already there.

    Returns
    -------
    pathlib.Path
    """
    path = Path(path).expanduser()
    if not isinstance(item, xr.Dataset | Brain):
        raise InputError(f"expected a result or a brain to save, got {type(item).__name__}")
    if os.path.exists(path) and not overwrite and not _holds(path, item):
        raise InputError(f"{path}: it holds something else; choose another path, or pass overwrite=True")
    if isinstance(item, Brain):
        with replacing(path) as draft:
            draft.write_text(brain_text(item) + "\n", encoding="utf-8")
    else:
        write_result(item, path)
    return path


def _holds(path: Path, item: xr.Dataset | Brain) -> bool:
    try:
        return (
            brain_text(load_brain(path)) == brain_text(item)
            if isinstance(item, Brain)
            else load_result(path).identical(item)
        )
    except InputError:
        return False
