"""A population's path through the landscape."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.evolution.population import Population
from evobrain.evolution.recorders import Series
from evobrain.landscapes import views

MOST_STEPS = 500  # of a path; a longer one is thinned evenly


class Trajectory(Series):
    """The centre of each generation, shown on a slice of the `landscape` that the run ends in."""

    def __init__(
        self, population: Population, generations: int, landscape: Callable[[], views.Landscape]
    ) -> None:
        amount = generations * population.genomes.shape[1]
        limits.require_within(
            "trace: generations x weights", amount, limits.ARRAY_ENTRIES // 2, "set fewer generations"
        )
        super().__init__("centres", lambda _: np.nansum(population.genomes, axis=0))
        self.landscape, self.size = landscape, len(population.genomes)

    def variables(self) -> dict[str, Any]:
        shown = np.unique(np.linspace(0, len(self.rows) - 1, MOST_STEPS).astype(int))
        centres: NDArray = np.array([self.rows[i] for i in shown[::-1]], float) / self.size
        view = views.plane(self.landscape(), centres)
        return view.variables("slice") | {
            "path": (("step", "axis"), view.places[::-1].copy()),
            "path_generation": ("step", shown),
        }
