"""Fitness on a sphere or a plane of genomes, for figures."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.genetics import Genetics
from evobrain.landscapes.space import Space, unit

PIXELS = 160  # along a side, where that is affordable


@dataclass(frozen=True, eq=False)
class View:
    x: NDArray
    y: NDArray
    fitness: NDArray  # (y, x)
    places: NDArray  # (genomes, 2)

    def variables(self, kind: str) -> dict[str, Any]:
        return {
            f"{kind}_x": ("column", self.x),
            f"{kind}_y": ("line", self.y),
            f"{kind}_fitness": (("line", "column"), self.fitness),
        }


@dataclass(frozen=True)
class Landscape:
    fitness: Callable[[NDArray], NDArray]
    centred: Callable[[NDArray], NDArray] | None  # None where a genome's scale or offset matters
    affordable: int  # genomes


def sphere(genetics: Genetics, space: Space, genomes: NDArray) -> View:
    """Three effective weights by longitude and latitude, turned so that the first genome is central."""
    points = unit(genomes @ space.from_genes)
    frame = _frame(np.vstack([points[:2], np.eye(3)]))
    side = _side(genetics.affordable(PIXELS**2))
    x, y = _middles(-np.pi, np.pi, 2 * side), _middles(-np.pi / 2, np.pi / 2, side)
    rows = (np.column_stack([np.cos(x) * np.cos(up), np.sin(x) * np.cos(up), 0 * x + np.sin(up)]) for up in y)
    fitness = np.array([genetics.fitness(row @ frame @ space.to_genes) for row in rows])
    ahead, aside, above = frame @ points.T
    return View(x, y, fitness, np.column_stack([np.arctan2(aside, ahead), np.arcsin(np.clip(above, -1, 1))]))


def plane(landscape: Landscape, genomes: NDArray) -> View:
    """The plane through the first genome in which the others spread most, with their shadows on it.

    Where the scale of a genome changes nothing, each is taken at length 1.
    """
    centred = landscape.centred or np.asarray
    points = unit(centred(genomes)) if landscape.centred else genomes
    spare = 1e-6 * unit(centred(np.random.default_rng(0).normal(size=(2, points.shape[1]))))
    spare -= np.outer(spare @ points[0], points[0]) * bool(landscape.centred)
    axes = np.linalg.svd(np.vstack([points - points[0], spare]), full_matrices=False)[2]
    axes = np.vstack([axes, 0 * axes[:1]])[:2]
    places = (points - points[0]) @ axes.T
    margin = 0.25 * np.ptp(places, axis=0).max() or 1.0
    low, high = places.min(axis=0) - margin, places.max(axis=0) + margin
    x, y = (_middles(*ends, _side(landscape.affordable)) for ends in zip(low, high, strict=True))
    fitness = [landscape.fitness(points[0] + up * axes[1] + x[:, None] * axes[0]) for up in y]
    return View(x, y, np.array(fitness), places)


def _frame(vectors: NDArray) -> NDArray:
    frame, sizes = np.linalg.qr(vectors.T)
    return frame.T * np.where(np.diag(sizes) < 0, -1, 1)[:, None]


def _side(affordable: int) -> int:
    return int(np.clip(affordable**0.5, 4, PIXELS))


def _middles(low: float, high: float, count: int) -> NDArray:
    return low + (high - low) * (np.arange(count) + 0.5) / count
