"""Evolution of the senses themselves, on exact fitness: which to pay for, and where percepts part."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain.encounters.brains import Brain
from evobrain.encounters.model import Encounter
from evobrain.encounters.results import encounter_result
from evobrain.encounters.scoring import Scorer
from evobrain.encounters.studies.score import holdout_figures
from evobrain.studies.champions import ChampionRun


class DesignRun(ChampionRun):
    """`optimum` is the best that such a design allows, which may be less than the world's."""

    def __init__(
        self,
        model: Encounter,
        optimum: float,
        genes: int,
        defaults: Mapping[str, Any],
        exact: bool,
        /,
        **options: Any,
    ) -> None:
        self.model, self.optimum = model, optimum
        self.tolerance = model.reference[1].tolerance + 16 * float(np.spacing(abs(optimum)))
        super().__init__(genes, defaults, exact, **options)

    @abstractmethod
    def brain(self, genome: NDArray) -> Brain: ...

    @abstractmethod
    def findings(self, champion: NDArray) -> tuple[dict[str, Any], list[str]]:
        """The variables and notes of this kind of design."""

    def report(self) -> xr.Dataset:
        (champion, variables, notes), solution = self.verdict(), self.model.reference[1]
        brain, (findings, own_notes) = self.brain(champion), self.findings(champion)
        variables |= {
            "optimum": self.optimum,
            "gap": max(self.optimum - solution.blind, 0.0),
            "unconstrained_optimum": solution.optimum,
            **holdout_figures(self.model, brain, "holdout_best"),
            **({"regret_error": error} if (error := self.regret_of(champion).error) else {}),
            **findings,
            "choice": ("datum", self._choice(brain)),
            "founder_choice": ("datum", self._choice(self.brain(self.history.champions[0]))),
        }
        generations = np.arange(self.loop.generation + 1)
        return encounter_result(
            self.model, brain, self.request, variables, own_notes + notes, generation=generations
        )

    def _choice(self, brain: Brain) -> NDArray:
        return Scorer(self.model, brain.channels, brain.basis).choice(brain.weights)
