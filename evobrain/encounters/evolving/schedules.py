"""A model's parameters over the generations."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from evobrain import limits
from evobrain.errors import InputError, located, require_between, require_whole, unknown
from evobrain.files.models import load

WORLDS_KEPT = 16  # so that a schedule that cycles builds each once


@dataclass(frozen=True)
class Schedule:
    """With no steps, it is one world throughout."""

    model: Any
    steps: dict[str, dict[int, float]]  # parameter -> {generation: its value from then on}
    starts: list[int]  # of each era
    eras: list[tuple[float, ...]]  # the parameters' values in each
    generations: int

    @classmethod
    def of(cls, model: Any, options: Mapping[str, Any], default: int) -> "Schedule":
        """Each parameter has {generation: value}, a value for each generation, or a function of the generation."""
        given, generations = options.get("schedule", {}), options.get("generations")
        if not isinstance(given, Mapping):
            raise InputError(f"schedule: expected {{parameter: values}}, got {type(given).__name__}")
        own = model.description.get("parameters", {}) if model.recipe and given else {}
        steps, lengths = {}, []
        for name, values in given.items():
            if name not in own:
                raise unknown("parameter to schedule", name, own)
            if not callable(values):
                with located(f"schedule.{name}"):
                    steps[name] = _steps(values)
                lengths.append(max(steps[name]) + default * isinstance(values, Mapping))
        if generations is None:
            generations = min(
                max(lengths, default=default), options.get("max_generations", limits.GENERATIONS)
            )
        for name, values in given.items():
            if callable(values):
                with located(f"schedule.{name}"):
                    steps[name] = _steps(map(values, range(generations + 1)))

        steps = {name: _changes({0: own[name]} | steps[name], generations) for name in given}
        starts, eras = sorted({0}.union(*steps.values())), []
        current: dict[str, float] = {}
        for start in starts:
            current |= {name: values[start] for name, values in steps.items() if start in values}
            eras.append(tuple(current.values()))
        limits.require_within("different worlds in a schedule", len(set(eras)), limits.SCHEDULED_WORLDS)
        return cls(model, steps, starts, eras, generations)

    def at(self, generation: int) -> tuple[float, ...]:
        return self.eras[bisect_right(self.starts, generation) - 1]

    def world_at(self, generation: int) -> Any:
        return self._world(self.at(generation)) if self.steps else self.model

    def worlds(self) -> Iterator[Any]:
        """Each different one."""
        return map(self._world, dict.fromkeys(self.eras)) if self.steps else iter([self.model])

    def middle_of_last_era(self, end: int) -> int:
        return (self.starts[-1] + end) // 2

    def with_length(self, options: Mapping[str, Any]) -> Mapping[str, Any]:
        """A schedule sets the length of a run, within any max_generations."""
        rest = {name: value for name, value in options.items() if name != "max_generations"}
        return rest | {"generations": self.generations} if self.steps else options

    @property
    def settings(self) -> dict[str, Any]:
        return {"schedule": self.steps} if self.steps else {}

    @property
    def labels(self) -> dict[str, Any]:
        return {"parameter": list(self.steps)} if self.steps else {}

    @property
    def notes(self) -> list[str]:
        return [
            "The values are those of the last generation's world; the histories follow the schedule."
        ] * bool(self.steps)

    def variables(self, last: int) -> dict[str, Any]:
        return (
            {"schedule": (("generation", "parameter"), np.array(list(map(self.at, range(last + 1)))))}
            if self.steps
            else {}
        )

    @cached_property
    def _world(self) -> Callable[[tuple[float, ...]], Any]:
        """The founders' world stays one object, so that runs can tell when they are in it."""
        home, later = self._built(self.eras[0]), lru_cache(WORLDS_KEPT)(self._built)
        return lambda values: home if values == self.eras[0] else later(values)

    def _built(self, values: tuple[float, ...]) -> Any:
        parameters = dict(zip(self.steps, values, strict=True))
        with located("schedule, at " + ", ".join(f"{name} = {x:g}" for name, x in parameters.items())):
            return load(self.model, **parameters)


def _steps(values: Any) -> dict[int, float]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError("expected {generation: value}, a value for each generation, or a function")
    steps = {}
    for key, value in values.items() if isinstance(values, Mapping) else enumerate(values):
        generation = int(key) if isinstance(key, str) and key.isdecimal() else key  # as JSON has it
        require_whole("generation", generation, 0, limits.GENERATIONS)
        require_between(f"in generation {generation}", value, -limits.MAGNITUDE, limits.MAGNITUDE)
        steps[int(generation)] = float(value)
    if not steps:
        raise InputError("expected at least one value")
    return steps


def _changes(steps: Mapping[int, float], last: int) -> dict[int, float]:
    changes, previous = {}, None
    for generation, value in sorted(steps.items()):
        if generation <= last and value != previous:
            changes[generation] = previous = value
    return changes
