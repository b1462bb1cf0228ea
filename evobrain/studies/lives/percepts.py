"""Fitness against truth: brains that see one numeric sense through a few evolving percepts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.bases.fitting import fit_basis
from evobrain.encounters.brains import Brain
from evobrain.encounters.cells import Sample
from evobrain.encounters.lives.percepts import Perception, best_free_map, least_ordered_regret
from evobrain.encounters.model import Encounter
from evobrain.errors import InputError, require_whole
from evobrain.results import datasets
from evobrain.studies.lives.designs import DesignRun

MUTATION_SIZES = (0.01, 10.0)  # a boundary needs small steps, and a change of percept or action a leap


class PerceptRun(DesignRun):
    def __init__(
        self,
        model: Encounter,
        basis: Any,
        *,
        percepts: int | None = None,
        boundaries: int | None = None,
        ordered: bool = False,
        **options: Any,
    ) -> None:
        if percepts is None:
            raise InputError("percepts: missing; boundaries and ordered need the number of percepts")
        require_whole("percepts", percepts, 1, limits.PERCEPT_BOUNDARIES // 4)
        if basis is not None:
            raise InputError("basis: brains with percepts have a weight for each percept; leave it out")
        if ordered and boundaries is not None:
            raise InputError("boundaries: ordered percepts have one between each two; leave it out")
        numeric = [channel.levels is None for channel in model.channels]
        if numeric != [True] or isinstance(model.cells, Sample) or np.isnan(model.cells.data).any():
            raise InputError(
                "percepts: expected a world with one sense, which is numeric, can be listed and is never missing; eb.without removes others"
            )
        if boundaries is None:
            boundaries = percepts - 1 if ordered else 4 * percepts
        require_whole("boundaries", boundaries, 0, limits.PERCEPT_BOUNDARIES)

        self.order = np.argsort(model.cells.data[:, 0], kind="stable")
        loss, whole = model.solution.loss[self.order], model.solution.optimum
        self.perception = Perception(loss, int(percepts), int(boundaries), bool(ordered))
        self.free_map = best_free_map(loss, percepts)
        self.optima = {
            "ordered_optimum": whole - least_ordered_regret(loss, percepts),
            "free_optimum": whole - float(loss[np.arange(len(loss)), self.free_map].sum()),
        }
        optimum = self.optima["ordered_optimum" if ordered else "free_optimum"]
        super().__init__(
            model, optimum, self.perception.genes, {"mutation_size": MUTATION_SIZES}, True, **options
        )
        kind = {"ordered": True} if ordered else {"boundaries": boundaries}
        self.request = datasets.request("evolve", model, **self.details(percepts=percepts, **kind))

    def searched(self, genomes: NDArray) -> NDArray:
        return self.model.solution.optimum - self.perception.regrets(genomes)

    def brain(self, genome: NDArray) -> Brain:
        weights = np.eye(len(self.model.actions))[:, self._by_datum(genome)[1]]
        return Brain(self.model.channels, fit_basis(self.model, "table"), weights)

    def findings(self, champion: NDArray) -> tuple[dict[str, Any], list[str]]:
        perception, optima = self.perception, self.optima
        notes = [
            f"The optimum is that of {perception.percepts} {'ordered' if perception.ordered else 'free'} percepts. The best that keep the order of the readings earn {optima['ordered_optimum']:.6g}, the best of all {optima['free_optimum']:.6g}, and the whole sense {self.model.solution.optimum:.6g}."
        ]
        needed = np.count_nonzero(np.diff(self.free_map[self.model.chances[self.order] > 1e-12]))
        if not perception.ordered and needed > perception.boundaries:
            notes.append(
                f"The best map has {needed:,} boundaries, and these brains only {perception.boundaries:,}."
            )
        return {**optima, "percept": ("datum", self._by_datum(champion)[0])}, notes

    def _by_datum(self, genome: NDArray) -> NDArray:
        return np.array(self.perception.by_cell(genome))[:, np.argsort(self.order)]
