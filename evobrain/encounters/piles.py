"""Densities that are infinite at an end of their range, where much probability lies within rounding of it.

Near such an end each state's probability is a power of the distance from it. That law carries the
optimum on below what a float can hold.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.senses import Numeric

FLOATS = 2**20  # in the stretch that follows the power law
STEPS = 20_000  # in the logarithm of the distance


@dataclass(frozen=True, eq=False)
class Pile:
    end: float
    edge: float  # the other side of the stretch
    masses: NDArray  # of the stretch, in each state
    powers: NDArray

    @property
    def stretch(self) -> tuple[float, float]:
        return min(self.end, self.edge), max(self.end, self.edge)

    def likelihood(self) -> NDArray:
        """(states, steps), ever nearer the end."""
        depths = np.r_[0, np.geomspace(1e-4 / self.powers.max(), 750 / self.powers.min(), STEPS)]
        return -np.diff(self.masses[:, None] * np.exp(-self.powers[:, None] * depths))


def piles(sense: Numeric) -> list[Pile]:
    if sense.laws[0].is_count:
        return []
    supports, found = np.array([law.frozen.support() for law in sense.laws], float), []
    for ends, inward in zip(supports.T, (1, -1), strict=True):
        for end in np.unique(ends[np.isfinite(ends)]).tolist():
            edges = end + inward * max(FLOATS * np.spacing(abs(end)), 1e-290) * np.array([1, 0.5])
            whole, half = sense.masses(np.minimum(end, edges), np.maximum(end, edges)).T
            powers = np.log2(np.divide(whole, half, out=np.full(len(whole), 2.0), where=half > 0))
            if ((powers < 0.99) & (whole > 1e-30) & (ends == end)).any():
                found.append(Pile(end, edges[0], whole, np.maximum(powers, 1e-12)))
    return found
