"""DEAP's stock operators, kept to what DEAP documents: made safe where they can be, and otherwise refused by name."""

import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from types import FunctionType
from typing import Any

import numpy as np
from deap import tools
from deap.tools.emo import assignCrowdingDist

from evobrain.errors import InputError
from evobrain.evolution.individuals import Individual, finite

Operator = Callable[..., Any]
ROULETTES = {"selRoulette", "selStochasticUniversalSampling"}


def name_of(operator: Any) -> str:
    if isinstance(operator, partial | Selection | Variation):
        return name_of(operator.func if isinstance(operator, partial) else operator.operator)
    return getattr(operator, "__name__", type(operator).__name__)


def calls(operator: Any) -> set[str]:
    """The operator's own name and, if it is a user's function, the names of what it calls."""
    if isinstance(operator, partial):
        return calls(operator.func)
    if not isinstance(operator, FunctionType) or operator.__module__ in (
        "deap.tools.selection",
        "deap.tools.emo",
    ):
        return {name_of(operator)}
    used = [operator.__globals__.get(name) for name in operator.__code__.co_names]
    used += [cell.cell_contents for cell in operator.__closure__ or ()]
    return {*operator.__code__.co_names, *map(name_of, filter(callable, used))}


@contextmanager
def named_failures(slot: str, operator: Operator) -> Iterator[None]:
    """An error inside DEAP names the operator. One in the user's own code keeps its traceback."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        modules = [frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__)]
        own = [name for name in modules if name.partition(".")[0] not in ("random", "numpy", "contextlib")]
        if not own[-1].startswith(("deap.", "evobrain.")):
            raise
        raise InputError(f"{slot}: {name_of(operator)} cannot work on these individuals: {error}") from error


@dataclass(frozen=True)
class Selection:
    operator: Operator

    def __call__(self, individuals: Sequence[Any], k: int, *more: Any, **options: Any) -> list[Any]:
        names = calls(self.operator)
        with named_failures("select", self.operator):
            if names & ROULETTES:
                return self._spun(individuals, k, more, options)
            if "selTournamentDCD" in names and not all(
                hasattr(one.fitness, "crowding_dist") for one in individuals
            ):
                for front in tools.sortNondominated(individuals, len(individuals)):
                    assignCrowdingDist(front)
            if name_of(self.operator) == "selTournamentDCD" and k % 4 and len(individuals) >= 4:
                # It chooses four at a time, and no more than there are.
                most = len(individuals) // 4 * 4
                return [one for _ in range(-(-k // most)) for one in self.operator(individuals, most)][:k]
            return self.operator(individuals, k, *more, **options)

    def _spun(self, individuals: Sequence[Any], k: int, more: Any, options: dict[str, Any]) -> list[Any]:
        """A roulette silently goes wrong unless fitness is positive and to be maximised."""
        attribute = (getattr(self.operator, "keywords", {}) | options).get("fit_attr", "fitness")
        held = [getattr(individual, attribute) for individual in individuals]
        if held[0].weights[0] < 0:
            raise InputError(
                f"select: {min(calls(self.operator) & ROULETTES)} cannot minimise; use a tournament"
            )
        first = finite("fitness", [fitness.values[0] for fitness in held], (len(held),))
        if first.min() > 0:
            return self.operator(individuals, k, *more, **options)
        shifted = first - first.min() + (1e-9 * np.ptp(first) or 1.0)
        copies = list(map(Individual, individuals))
        for copy, fitness, value in zip(copies, held, shifted.tolist(), strict=True):
            setattr(copy, attribute, type(fitness)((value, *fitness.values[1:])))
        originals = dict(zip(map(id, copies), individuals, strict=True))
        return [originals.get(id(chosen), chosen) for chosen in self.operator(copies, k, *more, **options)]


@dataclass(frozen=True)
class Variation:
    """A crossover or a mutation."""

    slot: str
    operator: Operator

    def __call__(self, *parents: Any, **options: Any) -> Any:
        count, bound = 2 if self.slot == "mate" else 1, getattr(self.operator, "keywords", {}) | options
        parents, more = parents[:count], parents[count:]
        with named_failures(self.slot, self.operator):
            if name_of(self.operator).endswith("Bounded") and {"low", "up"} <= bound.keys():
                for parent in parents:  # from outside the bounds, these give complex numbers
                    limits = (np.ravel(bound[end])[: len(parent)] for end in ("low", "up"))
                    for place, gene in enumerate(np.clip(np.asarray(parent, float), *limits).tolist()):
                        parent[place] = gene
            if self.slot != "mate" or not isinstance(parents[0], np.ndarray):
                return self.operator(*parents, *more, **options)
            copies = list(
                map(Individual, parents)
            )  # slices of an array are views, which lose one child's genes
            for copy, parent in zip(copies, parents, strict=True):
                vars(copy).update(getattr(parent, "__dict__", {}))
            parents[0][:], parents[1][:] = self.operator(*copies, *more, **options)
            return parents
