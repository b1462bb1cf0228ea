"""The one run. It knows nothing of brains or worlds: each topic assembles it from parts.

genomes --Encoding--> brains --world--> fitness --Breeding--> genomes
                         Recorders watch, and a Verdict judges.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from evobrain.evolution.checkpoints import Checkpoint
from evobrain.evolution.method import Method
from evobrain.evolution.population import Population
from evobrain.evolution.recorders import Recorder
from evobrain.evolution.verdicts import Verdict
from evobrain.foundations.compilation import serial_blas

if TYPE_CHECKING:
    import xarray as xr

UNJUDGED = "Selection went by your own evaluate, so the run is not judged. `evaluated` has its values; the other figures describe the same brains in the model."


@dataclass
class Run:
    """An evolution that is checked and ready, so that its `request` is known before the work is done."""

    method: Method
    populations: Sequence[Population]  # all breed before any is evaluated, so each can meet the others
    verdict: Verdict
    recorders: Sequence[Recorder]
    request: dict[str, Any]
    report: Callable[[], "xr.Dataset"]
    given: Sequence[str] = ()  # the options that the user set

    def run(
        self, progress: Callable[[int, int], None] | None = None, checkpoint: Checkpoint | None = None
    ) -> "xr.Dataset":
        first = self.populations[0]
        last = self.method.last_generation
        recorders = [self.verdict, *self.recorders]
        with serial_blas():
            for population in self.populations:
                population.evaluate()
            founders = first.fitness
            state = checkpoint.state_of(self.request, founders) if checkpoint else {}
            if state:
                self._restore(state, recorders)
            stops = not state and self._record(recorders, 0)
            while True:
                if progress:
                    progress(first.generation, last)
                if stops or first.generation >= last:
                    return self._result()
                if checkpoint and time.monotonic() >= checkpoint.due:
                    checkpoint.write(
                        self.request, self.given, {"founders": founders, **self._state(recorders)}
                    )
                for population in self.populations:
                    population.breed()
                for population in self.populations:
                    population.evaluate()
                stops = self._record(recorders, first.generation)

    @staticmethod
    def _record(recorders: Sequence[Recorder], generation: int) -> bool:
        stops = False
        for recorder in recorders:
            recorder.record(generation)
            stops |= recorder.stops
        return stops

    def _parts(self, recorders: Sequence[Recorder]) -> list[tuple[str, Population | Recorder]]:
        """Each with the start of its arrays' names in a checkpoint."""
        populations = [(f"{number}/" * (number > 0), each) for number, each in enumerate(self.populations)]
        return [*populations, *(("run/", recorder) for recorder in recorders)]

    def _state(self, recorders: Sequence[Recorder]) -> dict[str, NDArray]:
        return {
            start + name: array
            for start, part in self._parts(recorders)
            for name, array in part.state().items()
        }

    def _restore(self, state: Mapping[str, NDArray], recorders: Sequence[Recorder]) -> None:
        for start, part in self._parts(recorders):
            part.restore(
                {name.removeprefix(start): array for name, array in state.items() if name.startswith(start)}
            )
        for population in self.populations:
            population.evaluate()

    def _result(self) -> "xr.Dataset":
        result = self.report()
        if added := {
            name: value for recorder in self.recorders for name, value in recorder.variables().items()
        }:
            result = result.assign(added)
        if not self.method.own_fitness:
            return result
        verdict = {"converged": False, "converged_at": np.nan, "tolerance": np.nan, "at_basis_optimum": False}
        result = result.assign({name: value for name, value in verdict.items() if name in result})
        notes = [line for line in result.attrs["notes"].splitlines() if not line.startswith("Not converged")]
        result = result.assign(evaluated=("individual", self.populations[0].fitness))
        return result.assign_attrs(notes="\n".join([UNJUDGED, *notes]))
