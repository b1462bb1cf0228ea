"""The catalogue, listed."""

import xarray as xr

from evobrain import catalogue
from evobrain.files.toml import read_toml


def models() -> xr.Dataset:
    """List the catalogue.

    Returns
    -------
    dict
        The description and source of each model.
    """
    written = {name: read_toml(path) for name, path in catalogue.paths().items()}
    texts = {key: ("model", [model[key] for model in written.values()]) for key in ("description", "source")}
    return xr.Dataset(texts, {"model": list(written)})
