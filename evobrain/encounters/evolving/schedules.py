"""A model's parameters over the generations."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from evobrain import limits
from evobrain.encounters.model import Encounter
from evobrain.encounters.reading import load_encounter
from evobrain.errors import InputError, located, require_between, require_whole, unknown
from evobrain.files.models import load


@dataclass(frozen=True)
class Schedule:
    model: Encounter
    steps: dict[str, dict[int, float]]  # parameter -> {generation: its value from then on}
    starts: list[int]  # of each era
    eras: list[tuple[float, ...]]  # the parameters' values in each
    generations: int

    @classmethod
    def of(cls, model: Encounter, given: Any, generations: int | None, default: int) -> "Schedule":
        """Each parameter has {generation: value}, a value for each generation, or a function of the generation."""
        if not isinstance(given, Mapping):
            raise InputError(f"schedule: expected {{parameter: values}}, got {type(given).__name__}")
        own = model.description.get("parameters", {}) if model.recipe else {}
        steps, lengths = {}, []
        for name, values in given.items():
            if name not in own:
                raise unknown("parameter to schedule", name, own)
            if not callable(values):
                with located(f"schedule.{name}"):
                    steps[name] = _steps(values)
                lengths.append(max(steps[name]) + default * isinstance(values, Mapping))
        if generations is None:
            generations = max(lengths, default=default)
        require_whole("generations", generations, 0, limits.GENERATIONS)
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

    def world(self, values: tuple[float, ...]) -> Encounter:
        if not values:
            return self.model
        parameters = dict(zip(self.steps, values, strict=True))
        with located("schedule, at " + ", ".join(f"{name} = {x:g}" for name, x in parameters.items())):
            return load_encounter(load(self.model, **parameters))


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
