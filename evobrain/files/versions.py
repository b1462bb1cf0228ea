"""Versions of file formats and of the libraries behind a result."""

import platform
from functools import cache
from importlib import metadata

from evobrain.errors import InputError

FORMAT = 2  # of results, brains, checkpoints and sweeps
LIBRARIES = ("evobrain", "deap", "numba", "numpy", "scipy")


@cache
def versions() -> dict[str, str]:
    return {"python": platform.python_version(), **{name: metadata.version(name) for name in LIBRARIES}}


def require_readable(found: int) -> None:
    if found > FORMAT:
        raise InputError(f"it has format {found}, and this evobrain reads up to {FORMAT}; upgrade evobrain")
