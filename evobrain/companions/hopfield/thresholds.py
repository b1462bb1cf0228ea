"""A continuous sense, which drives can read only through thresholds."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from evobrain.encounters.cells import Intervals
from evobrain.encounters.intervals import points_within
from evobrain.encounters.model import Encounter

BANDS = 32


def default_thresholds(cells: Intervals) -> list[float]:
    """Short numbers between bands of about equal probability, with all states counted alike."""
    shares = np.arange(1, BANDS) / BANDS
    chances = cells.likelihood.sum(axis=0)
    cuts = np.quantile(cells.data[:, cells.axis], shares, weights=chances, method="inverted_cdf")
    finest = np.diff(np.unique(cuts)).min(initial=np.abs(cuts).max() or 1)
    return sorted({round(cut, 1 - int(np.floor(np.log10(finest)))) + 0.0 for cut in cuts.tolist()})


def cut_at(model: Encounter, cells: Intervals, thresholds: Iterable[float]) -> Encounter:
    """The same world, with no threshold inside a cell. A controller's regret is then exact."""
    cuts = np.unique(list(thresholds))
    first, last = cuts.searchsorted(cells.lower, "right"), cuts.searchsorted(cells.upper, "left")
    edges = [
        np.r_[low, cuts[i:j], high]
        for low, i, j, high in zip(cells.lower, first, last, cells.upper, strict=True)
    ]
    lower, upper = np.concatenate([each[:-1] for each in edges]), np.concatenate([each[1:] for each in edges])
    parent = np.repeat(np.arange(len(edges)), last - first + 1)
    data, others = cells.data[parent], cells.others[:, parent]
    data[:, cells.axis] = points_within(lower, upper, np.array([0.5]))[:, 0]
    likelihood, world = others * cells.sense.masses(lower, upper), replace(model)
    vars(world)["cells"] = replace(
        cells,
        data=data,
        likelihood=likelihood,
        lower=lower,
        upper=upper,
        others=others,
        line=cells.line[parent],
        unresolved=cells.unresolved[parent] * (lower == cells.lower[parent]),
    )
    return world
