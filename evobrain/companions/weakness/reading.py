"""Task files: a vocabulary, with a task, the parts of one, or the layers of a stack."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evobrain import limits
from evobrain.companions.weakness.stack import Layer
from evobrain.companions.weakness.task import Task, state_task
from evobrain.companions.weakness.vocabulary import Vocabulary
from evobrain.errors import InputError, located, unknown
from evobrain.files.toml import lower_keys, read_toml

TaskLike = Task | str | os.PathLike[str] | Mapping[str, Any]

SECTIONS = ("name", "description", "states", "task", "parts", "layers")


@dataclass(frozen=True)
class TaskFile:
    name: str
    vocabulary: Vocabulary
    own: Task | None
    parts: dict[str, Task]
    layers: list[Layer]

    @property
    def task(self) -> Task:
        if self.own is None:
            raise InputError(f"{self.name}: expected a [task], or its [parts.NAME], with inputs and outputs")
        return self.own

    def written(self) -> dict[str, Any]:
        """In the form that is read, for provenance."""
        written = {
            "name": self.name,
            "states": self.vocabulary.states,
            "vocabulary": self.vocabulary.to_dict(),
        }
        layers = [
            {
                "inputs": sorted(layer.correct | layer.wrong),
                "outputs": sorted(layer.correct),
                "policy": layer.policy,
            }
            for layer in self.layers
        ]
        parts = {name: _written(part) for name, part in self.parts.items()}
        own = {"parts": parts} if parts else {"task": _written(self.own)} if self.own else {}
        return {**written, **own, "layers": layers}


def load_task(source: TaskLike) -> Task:
    """Read one of Bennett's tasks.

    Parameters
    ----------
    source : path or dict
        A TOML file, or a dict laid out like one.

    Returns
    -------
    Task
    """
    return read_task_file(source).task


def read_task_file(source: TaskLike) -> TaskFile:
    if isinstance(source, Task):
        return TaskFile("task", source.vocabulary, source, {}, [])
    if isinstance(source, Mapping):
        return _resolved("task", source)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"expected a task, a path or a dict, got {type(source).__name__}")
    with located(source):
        return _resolved(Path(source).stem, read_toml(Path(source).expanduser()))


def _resolved(name: str, written: Mapping[str, Any]) -> TaskFile:
    sections = _table(written, ("vocabulary",), SECTIONS)
    vocabulary = Vocabulary.of(sections["vocabulary"], sections.get("states", ()))
    if "task" in sections and "parts" in sections:
        raise InputError("expected a [task] or its [parts], not both")
    named = sections.get("parts", {})
    if not isinstance(named, Mapping):
        raise InputError("parts: expected a section [parts.NAME] for each")
    limits.require_within("parts", len(named), limits.TASK_PARTS)
    parts = {str(part): _task(f"parts.{part}", vocabulary, table) for part, table in named.items()}
    task = _task("task", vocabulary, sections["task"]) if "task" in sections else None
    task = Task.parent(list(parts.values())) if parts else task
    layers = _layers(vocabulary, sections.get("layers", []))
    return TaskFile(str(sections.get("name", name)), vocabulary, task, parts, layers)


def _task(place: str, vocabulary: Vocabulary, written: Any) -> Task:
    with located(place):
        return Task(vocabulary, **_table(written, ("inputs", "outputs"), ("completed",)))


def _layers(vocabulary: Vocabulary, written: Any) -> list[Layer]:
    if not isinstance(written, list | tuple):
        raise InputError("layers: expected a section [[layers]], with double brackets, for each")
    limits.require_within("layers", len(written), limits.LAYERS)
    layers: list[Layer] = []
    for number, table in enumerate(written):
        with located(f"layer {number}"):
            keys = _table(table, ("inputs", "outputs"), ("policy",))
            correct, wrong = map(
                vocabulary.states_of, state_task(vocabulary, keys["inputs"], keys["outputs"])
            )
            policy = keys.get("policy")
            if not isinstance(policy, list | tuple | None):
                raise InputError(f"policy: expected a list of programs, got {policy!r:.60}")
            layer = Layer(
                frozenset(correct), frozenset(wrong), None if policy is None else tuple(map(str, policy))
            )
            if layers and not layer.is_child_of(layers[-1]):
                raise InputError(
                    "expected a child of the layer before: fewer of its inputs, and none but its outputs"
                )
            layers.append(layer)
    return layers


def _table(written: Any, required: tuple[str, ...], optional: tuple[str, ...]) -> dict[str, Any]:
    if not isinstance(written, Mapping):
        raise InputError(f"expected a table with {' and '.join(required)}, got {written!r:.60}")
    keys = lower_keys(written)
    for key in keys:
        if key not in required + optional:
            raise unknown("key", key, required + optional)
    for key in required:
        if key not in keys:
            raise InputError(f"{key}: missing; it is required")
    return keys


def _written(task: Task) -> dict[str, Any]:
    return {"inputs": task.inputs, "outputs": task.outputs, "completed": task.completed}
