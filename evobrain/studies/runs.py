"""What every kind of evolution shares: checked settings, a record of the request, and driving the loop."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain import limits
from evobrain.errors import require_whole, unknown
from evobrain.evolution.checkpoints import Checkpoint
from evobrain.evolution.deap_adapters import Toolbox, own_entries, signature
from evobrain.evolution.loop import Loop
from evobrain.evolution.settings import SETTINGS, Settings
from evobrain.files.disk import PathLike
from evobrain.files.fingerprints import fingerprint
from evobrain.foundations.compilation import serial_blas
from evobrain.foundations.randomness import resolve_seed
from evobrain.results import datasets
from evobrain.results.datasets import Progress

GENERATIONS_WITH_OWN_FITNESS = 1_000  # at most, by default, since nothing says when to stop


class Run(ABC):
    """An evolution that is checked and ready, so that its `request` is known before the work is done."""

    request: dict[str, Any]
    given: Collection[str] = ()  # the options that the user set
    needs_baseline = False  # whether it describes the world, and not selection alone
    regret: float  # how far there is to go, for a progress bar

    def __init__(
        self,
        genes: int,
        defaults: Mapping[str, Any],
        default_generations: int,
        *,
        generations: int | None = None,
        seed: int | None = None,
        toolbox: Toolbox | None = None,
        **settings: Any,
    ) -> None:
        """`defaults` are the settings that suit this kind of run; the keywords are the user's."""
        known = SETTINGS
        for name in settings.keys() - known:
            raise unknown("setting", name, known)
        if generations is not None:
            require_whole("generations", generations, 0, limits.GENERATIONS)
        self.settings = Settings.chosen(settings, defaults, own_entries(toolbox), self.needs_baseline)
        self.seed, self.generations, self.own_operators = (
            resolve_seed(seed),
            generations,
            own_entries(toolbox),
        )
        self.own_fitness = "evaluate" in self.own_operators
        if self.own_fitness:
            default_generations = min(default_generations, GENERATIONS_WITH_OWN_FITNESS)
        self.last_generation = default_generations if generations is None else generations
        self.loop = Loop(self.fitness, genes, self.settings, self.seed, toolbox)

    @abstractmethod
    def fitness(self, genomes: NDArray, generation: int, stream: int) -> NDArray:
        """What selection goes by. `stream` is an integer that fixes any random numbers."""

    @abstractmethod
    def observe(self, generation: int, genomes: NDArray, fitness: NDArray) -> bool:
        """Record a generation, and say whether to stop early."""

    @abstractmethod
    def memory(self) -> dict[str, NDArray]:
        """All that has changed since the run was made, apart from the loop, as arrays of numbers."""

    @abstractmethod
    def recall(self, memory: Mapping[str, NDArray]) -> None:
        """Take up from a checkpoint's `memory`, so that the run goes on as if never stopped."""

    @abstractmethod
    def report(self) -> xr.Dataset: ...

    def run(self, progress: Progress | None = None, checkpoint: Checkpoint | None = None) -> xr.Dataset:
        loop = self.loop
        with serial_blas():
            loop.begin()
            finished = self.observe(0, loop.genomes, loop.fitness)
            founders = {"founders": loop.fitness}
            if checkpoint and (state := checkpoint.state_of(self.request, loop.fitness)):
                self._resume(state)
            while True:
                if progress:
                    progress(loop.generation, self.last_generation)
                if (finished and not self.own_fitness) or loop.generation >= self.last_generation:
                    return self._unjudged(self.report()) if self.own_fitness else self.report()
                if checkpoint and time.monotonic() >= checkpoint.due:
                    memory = {f"run/{name}": np.asarray(array) for name, array in self.memory().items()}
                    checkpoint.write(self.request, self.given, founders | loop.state() | memory)
                loop.advance()
                finished = self.observe(loop.generation, loop.genomes, loop.fitness)

    def _resume(self, state: Mapping[str, NDArray]) -> None:
        self.loop.restore(state)
        self.recall(
            {name.removeprefix("run/"): array for name, array in state.items() if name.startswith("run/")}
        )

    def _unjudged(self, result: xr.Dataset) -> xr.Dataset:
        """Selection went by the user's fitness, whose optimum is unknown."""
        verdict = {"converged": False, "converged_at": np.nan, "tolerance": np.nan, "at_basis_optimum": False}
        result = result.assign({name: value for name, value in verdict.items() if name in result})
        note = "Selection went by your own evaluate, so the run is not judged. `evaluated` has its values; the other figures describe the same brains in the model."
        kept = [line for line in result.attrs["notes"].splitlines() if not line.startswith("Not converged")]
        return result.assign(evaluated=("individual", self.loop.fitness)).assign_attrs(
            notes="\n".join([note, *kept])
        )

    def details(self, **more: Any) -> dict[str, Any]:
        """The settings and seed, for a request."""
        used = {
            name: value
            for name, value in asdict(self.settings).items()
            if name
            not in {*self.settings.unused, "replaced"} - ({"baseline"} if self.needs_baseline else set())
        }
        operators = {name: signature(operator) for name, operator in self.own_operators.items()}
        settings = used | more | {"generations": self.generations}
        return {"settings": settings, "operators": operators, "seed": self.seed}

    def counts(self) -> dict[str, Any]:
        """The variables that every evolution's result has."""
        return {
            "generations": self.loop.generation,
            "seed": datasets.storable_seed(self.seed),
        }


def run_planned(
    plan: Callable[..., Run],
    options: Mapping[str, Any],
    progress: Progress | None,
    checkpoint: PathLike | None,
    seconds: float,
) -> xr.Dataset:
    saved = None if checkpoint is None else Checkpoint(checkpoint, seconds)
    return planned(plan, options, saved).run(progress, saved)


def planned(plan: Callable[..., Run], options: Mapping[str, Any], checkpoint: Checkpoint | None) -> Run:
    """A run from the options. A checkpoint supplies the seed if there is none, and the defaults that it had."""
    given = [name for name, value in options.items() if value is not None]
    if checkpoint and "seed" not in given:
        options = {**options, "seed": checkpoint.seed}

    def make(**older: Any) -> Run:
        run = plan(**{**options, **older})
        code = {name: printed for name in given if (printed := code_in(name, options[name]))}
        run.given, run.request = given, run.request | ({"code": code} if code else {})
        return run

    run = make()
    older = checkpoint and checkpoint.older_defaults(run.request, given, SETTINGS)
    return make(**older) if older else run


def code_in(option: str, value: Any) -> Any:
    """The fingerprint of an option's functions and arrays, which a request only names."""
    if option in ("basis", "new_genes") and not isinstance(value, str):
        parts = value.values() if isinstance(value, Mapping) else [value]
        return [
            fingerprint(part if callable(part) else np.array(part, float))
            for part in parts
            if not isinstance(part, str)
        ]
    return fingerprint(value) if option == "toolbox" or (option == "model" and callable(value)) else None
