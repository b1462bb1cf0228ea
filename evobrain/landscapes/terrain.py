"""One landscape, and what can be proved about it without a search."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.cells import Intervals, Sample
from evobrain.encounters.genetics import Genetics
from evobrain.encounters.scoring import Scorer
from evobrain.landscapes import continuous, spanning
from evobrain.landscapes.atlas import Atlas, enumerate_cells
from evobrain.landscapes.bounds import least_regret
from evobrain.landscapes.space import (
    MOST_ENTRIES,
    Space,
    keeps_data_apart,
    keeps_every_function,
    keeps_readings_apart,
)

MOST_CELLS = 200_000
NANOSECONDS_A_CLIMB = 5e7
ROWS_A_CLIMB = 40  # of the programmes for bounds, which get about as much effort as the climbs


@dataclass(frozen=True, eq=False)
class Best:
    """The best brain known, and a regret that the basis cannot go below."""

    genome: NDArray
    regret: float
    floor: float

    @property
    def exact(self) -> bool:
        return self.floor >= self.regret


class Terrain:
    def __init__(
        self,
        genetics: Genetics,
        scorer: Scorer,
        most_cells: int = MOST_CELLS,
        most_entries: int = MOST_ENTRIES,
    ) -> None:
        self.genetics, self.scorer, self.cells = genetics, scorer, genetics.model.cells
        self.most_cells, self.most_entries = most_cells, most_entries

    @cached_property
    def space(self) -> Space | None:
        return Space.of(self.genetics, self.most_entries)

    @cached_property
    def binned(self) -> Intervals | None:
        """The intervals of a continuous sense, if brains can change their minds within them."""
        if self.genetics.exact or not isinstance(self.cells, Intervals):
            return None
        return None if all(part.name == "constant" for part in self.genetics.basis.parts) else self.cells

    @cached_property
    def listed(self) -> Space | None:
        """The space, unless its data are only a sample, on which nothing can be proved."""
        return None if isinstance(self.cells, Sample) else self.space

    @cached_property
    def searchable(self) -> Space | None:
        """The space, if it is sure to hold every brain, as any claim that none is fitter needs."""
        space = self.listed
        sound = space and all(
            check(self.genetics, space.rows) for check in (keeps_every_function, keeps_readings_apart)
        )
        return space if space and sound and keeps_data_apart(self.genetics, space) else None

    @cached_property
    def requirement(self) -> NDArray | None:
        """The genome of a brain that ranks the actions as G does, which proves that there is one peak."""
        if self.genetics.whole and spanning.always_spans(self.genetics.basis):
            return self.genetics.genome(spanning.requirement_weights(self.genetics))
        if (genome := spanning.by_indicators(self.genetics)) is not None:
            return genome
        if not self.genetics.model.solution.loss.any() and not isinstance(self.cells, Sample):
            return np.zeros(self.genetics.genes)
        if self.listed is None or not self.listed.dimensions:
            return None
        if self.binned:
            point = continuous.ranking_point_between(self.listed, self.genetics, self.binned)
        else:
            point = spanning.ranking_point(self.listed)
        if point is None:
            return None
        genome = point @ self.listed.to_genes
        return genome if self.regrets(genome[None])[0] <= self.resolution else None

    @cached_property
    def atlas(self) -> Atlas | None:
        """Every cell, where that is feasible and the cells have the true landscape's peaks."""
        space = self.searchable
        if space is None or (self.binned and not continuous.is_one_threshold(space, self.binned)):
            return None
        return enumerate_cells(space, self.most_cells)

    @property
    def resolution(self) -> float:
        """Regrets closer than this are not told apart."""
        return 1e-9 * self.scorer.solution.tolerance

    def regrets(self, genomes: NDArray) -> NDArray:
        """True ones, by the scorer that every other result uses."""
        return self.scorer.regrets(self.genetics.weights(genomes))

    def genomes(self, points: NDArray) -> NDArray:
        """For a continuous sense, moved to the top of the true hill that each point is on."""
        assert self.space
        if self.binned:
            points = continuous.polished(self.space, self.genetics, self.scorer, points)
        return points @ self.space.to_genes

    def steps(self, climbs: int) -> int:
        """About how many cells can be searched for these. Counting steps keeps results repeatable."""
        assert self.space
        walls = self.space.loss.size - len(self.space.loss)
        return int(climbs * NANOSECONDS_A_CLIMB / (15_000 + walls * (100 + self.space.dimensions**2 / 2)))

    def floor(self) -> float | None:
        """The regret of the best brain, if a proof or an enumeration gives it."""
        quicker = self.listed and self.listed.dimensions == 2 and self.atlas
        if not quicker and self.requirement is not None:
            return 0.0
        return None if self.atlas is None else float(self.atlas.regrets.min())

    def bounds(self, genome: NDArray, climbs: int) -> Best:
        """A brain at least as good as this one, and how much better the best can be."""
        regret, floor = float(self.regrets(genome[None])[0]), 0.0
        if (space := self.searchable) and not self.binned:
            steps = self.steps(climbs)
            point, floor = least_regret(space, genome @ space.from_genes, steps, ROWS_A_CLIMB * climbs)
            other = point @ space.to_genes
            if (checked := float(self.regrets(other[None])[0])) < regret:
                genome, regret = other, checked
        closed = regret - floor <= self.resolution + 1e-12 * regret and not isinstance(self.cells, Sample)
        return Best(genome, regret, regret if closed else floor)

    def ties_matter(self) -> bool:
        """Whether a brain balanced on an exact tie may have a policy that no cell has."""
        if self.listed is None or not self.listed.dimensions:
            return False
        usable = ~self.listed.shadowed
        datum, first, second = np.nonzero(np.triu(usable[:, :, None] & usable[:, None, :], 1))
        leads = self.listed.leads
        return spanning.strictly_inside(leads[datum, first] - leads[datum, second]) is None
