"""What a brain keeps of its history, and the features of that which its weights act on.

A memory with finitely many values makes a brain a finite controller, so its value is exact.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.errors import InputError, require_whole, unknown
from evobrain.sequential.model import Environment

BASES = ("memoryless", "window:N", "history:N", "counts:N")
DEFAULT_COUNT = 8

Kept = tuple[Any, ...]


@dataclass(frozen=True)
class Memory:
    name: str
    first: Callable[[int | None], Kept]  # from the percept, if any, that comes before the first action
    update: Callable[[Kept, int, int], Kept]  # (kept, action, percept)
    label: Callable[[Kept], str]
    features: Callable[[Sequence[Kept]], dict[str, NDArray]] | None = (
        None  # None: an indicator for each value
    )


def memory_for(model: Environment, basis: Any) -> Memory:
    if basis is None:
        counted = not model.transparent and len(model.perceived[1]) <= 3 and resets(model).any()
        told = model.observations is None or model.told_by(model.perceived[0])
        basis = "memoryless" if told else "counts" if counted else "history:1"
    if not isinstance(basis, str):
        raise InputError(f"basis: in an environment, expected one of: {', '.join(BASES)}")
    kind, colon, size = (part.strip() for part in basis.lower().partition(":"))
    if kind in ("memoryless", "table") and not colon:
        return _window(model, "memoryless", 1, with_actions=False)
    if f"{kind}:N" not in BASES:
        raise unknown("basis", basis, BASES)
    length: Any = (
        DEFAULT_COUNT
        if kind == "counts" and not colon
        else int(size)
        if size.isdecimal() and len(size) < 20
        else size
    )
    require_whole(f"basis {kind}:N", length, 1, limits.MEMORY_LENGTH)
    if kind == "counts":
        return _counts(model, length)
    return _window(model, f"{kind}:{length}", length, with_actions=kind == "history")


def resets(model: Environment) -> NDArray:
    """Whether each action makes the past worthless: what follows it is the same in every state."""
    from scipy import sparse

    column = np.unique(model.following + 1j * model.observation, return_inverse=True)[1]
    moves, actions = sparse.csr_array((model.chance, (model.row, column))), len(model.actions)
    spread = abs(moves - moves[np.arange(moves.shape[0]) % actions]).sum(axis=1)
    return spread.reshape(-1, actions).max(axis=0) < 1e-9


def _window(model: Environment, name: str, length: int, with_actions: bool) -> Memory:
    percepts = model.perceived[1]

    def label(kept: Kept) -> str:
        steps = (f"{model.actions[a]}: {percepts[x]}" if a >= 0 else percepts[x] for a, x in kept)
        return ", ".join(steps) or "(at birth)"

    return Memory(
        name,
        lambda percept: () if percept is None else ((-1, percept),),
        lambda kept, action, percept: (*kept, (action if with_actions else -1, percept))[-length:],
        label,
    )


def _counts(model: Environment, most: int) -> Memory:
    """How often each percept has come since the last reset, above the rarest, and up to `most`."""
    percepts, resetting = model.perceived[1], resets(model)
    nothing = (0,) * len(percepts)

    def update(kept: Kept, action: int, percept: int) -> Kept:
        if resetting[action]:
            return nothing
        counts = [count + (index == percept) for index, count in enumerate(kept)]
        least = min(counts)
        return tuple(min(count - least, most) for count in counts)

    def features(kept: Sequence[Kept]) -> dict[str, NDArray]:
        counts = np.array(kept, float).T
        leads = {
            f"{name} - {percepts[-1]}": row - counts[-1]
            for name, row in zip(percepts[:-1], counts, strict=False)
        }
        return {"1": np.ones(len(kept)), **leads}

    def label(kept: Kept) -> str:
        return ", ".join(f"{name} +{n}" for name, n in zip(percepts, kept, strict=True) if n) or "level"

    return Memory(f"counts:{most}", lambda _: nothing, update, label, features)
