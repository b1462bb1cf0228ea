"""How far two results differ, so that rounding can be told from a real change."""

import re

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain.files.disk import PathLike
from evobrain.results.saving import load_result

ROUNDING = 1e-9  # the relative difference up to which a result is reproduced
SMALL = 1e-4  # of a variable's usual size: a number below this is compared as if it were this large
IN_UNITS_OF_THE_GAP = re.compile(r"regret|_error|advantage|unexplained|effects")
DECIMAL = re.compile(r"-?\d+\.\d+(?:e[-+]?\d+)?")


def difference(first: xr.Dataset | PathLike, second: xr.Dataset | PathLike) -> dict[str, float]:
    """Compare two results.

    Parameters
    ----------
    first : xarray.Dataset or path
        A result.
    second : xarray.Dataset or path
        Another.

    Returns
    -------
    dict
        The largest relative difference in each variable that differs at all. It is infinite where a
        variable is missing, has another shape, or differs in words. Up to 1e-9 it is rounding.

    Examples
    --------
    >>> eb.difference(eb.solve("berries"), eb.solve("berries"))
    {}
    """
    first, second, found = load_result(first), load_result(second), {}
    gap = float(first["gap"].max()) if "gap" in first else 1.0
    for name, variable in first.variables.items():
        other = second.variables.get(name)
        least = gap if IN_UNITS_OF_THE_GAP.search(str(name)) else min(gap, 1)
        if other is None or other.shape != variable.shape:
            found[str(name)] = np.inf
        elif not variable.equals(other):
            found[str(name)] = _largest(variable.values, other.values, least)
    return found


def _largest(old: NDArray, new: NDArray, least: float) -> float:
    if not {old.dtype.kind, new.dtype.kind} <= set("biuf"):  # a label may hold numbers, as an interval's does
        texts = ["\n".join(map(str, values.ravel().tolist())) for values in (old, new)]
        if DECIMAL.sub("", texts[0]) != DECIMAL.sub("", texts[1]):
            return np.inf
        old, new = (np.array(DECIMAL.findall(text), float) for text in texts)
    old, new = old.astype(float).ravel(), new.astype(float).ravel()
    finite = np.isfinite(old) & np.isfinite(new) if old.shape == new.shape else None
    if finite is None or not np.array_equal(old[~finite], new[~finite], equal_nan=True):
        return np.inf
    sizes = np.maximum(np.abs(old[finite]), np.abs(new[finite]))
    floor = SMALL * max(least, float(np.median(sizes)) if len(sizes) else 0)
    return float((np.abs(old[finite] - new[finite]) / np.maximum(sizes, floor or 1e-300)).max(initial=0))
