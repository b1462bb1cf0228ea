"""Stock DEAP operators, and users' own, fitted to the whole-population loop."""

import random
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar

import numpy as np
from deap.base import Toolbox
from numpy.typing import NDArray

from evobrain.errors import InputError
from evobrain.evolution.guards import Selection, Variation, name_of
from evobrain.evolution.individuals import finite, individuals_of
from evobrain.foundations.randomness import seeded_globals

Operator = Callable[..., Any]
Marked = TypeVar("Marked", bound=Operator)

IN_A_SCRIPT = "use it in a script, with eb.toolbox"
REFUSED = {
    ("cxESBlend", "cxESTwoPoint", "mutESLogNormal"): f"needs a strategy beside the genes; {IN_A_SCRIPT}",
    (
        "selBest",
        "selWorst",
        "selNSGA2",
        "selNSGA3",
        "selNSGA3WithMemory",
        "selSPEA2",
    ): f"takes each individual once at most, so as many parents as individuals would be no selection; set selection to truncation, or {IN_A_SCRIPT}",
    ("cxMessyOnePoint",): "changes the number of genes, which the basis fixes",
    (
        "cxOrdered",
        "cxPartialyMatched",
        "cxUniformPartialyMatched",
        "mutFlipBit",
    ): "is for permutations or bits, and these genes are real numbers",
}
ENTRIES = ("select", "mate", "mutate", "evaluate")


def whole_population(operator: Marked) -> Marked:
    """Mark an operator as one that works on arrays of (individuals, genes), not on DEAP individuals.

    Parameters
    ----------
    operator : function
        select(fitness, count, rng) gives indices; mate(parents, rng) gives children; mutate(genomes,
        rng) gives genomes; evaluate(genomes) gives fitness.

    Returns
    -------
    function
        The same operator.
    """
    vars(operator)["whole_population"] = True  # Toolbox.register copies this to its partial
    return operator


def replace_operators(toolbox: Toolbox, own: Mapping[str, Operator], crossover: float) -> None:
    """Register each of the `own` operators in place of the default, seeded and with its results checked."""
    adapters: dict[str, Operator] = {"select": _select, "mate": partial(_mate, crossover), "mutate": _mutate}
    for name, operator in own.items():
        require_usable(name, operator)
        toolbox.register(name, adapters[name], operator)


def require_usable(name: str, operator: Operator) -> None:
    for names, reason in REFUSED.items():
        if name_of(operator) in names:
            raise InputError(f"{name}: {name_of(operator)} {reason}")


def own_entries(toolbox: Toolbox | None) -> dict[str, Operator]:
    entries = {name: getattr(toolbox, name) for name in ENTRIES if hasattr(toolbox, name)}
    if toolbox is not None and not entries:
        raise InputError(f"toolbox: expected a DEAP Toolbox with any of {', '.join(ENTRIES)}")
    return entries


def own_evaluation(toolbox: Toolbox) -> Operator:
    return partial(_evaluate, toolbox.map, toolbox.evaluate)


def signature(operator: Any) -> str:
    """An operator's name and bound arguments, for provenance."""
    if isinstance(operator, Selection | Variation):
        return signature(operator.operator)
    if not isinstance(operator, partial):
        return (
            getattr(operator, "__qualname__", type(operator).__name__)
            if callable(operator)
            else repr(operator)
        )
    keywords = (f"{name}={signature(value)}" for name, value in operator.keywords.items())
    return f"{signature(operator.func)}({', '.join([*map(signature, operator.args), *keywords])})"


def takes_arrays(operator: Operator) -> bool:
    return getattr(operator, "whole_population", False)


def _select(operator: Operator, genomes: NDArray, fitness: NDArray, count: int, stream: int) -> NDArray:
    with seeded_globals(stream):
        if takes_arrays(operator):
            chosen = finite(
                "select", operator(fitness.copy(), count, np.random.default_rng(stream)), (count,)
            )
            if not np.isin(chosen, np.arange(len(fitness))).all():
                raise InputError(f"select: expected indices from 0 to {len(fitness) - 1}")
            return chosen.astype(np.int64)
        individuals = individuals_of(genomes, fitness)
        places = {id(individual): place for place, individual in enumerate(individuals)}
        found = [places[id(one)] for one in Selection(operator)(individuals, count) if id(one) in places]
    if len(found) != count:
        raise InputError(f"select: expected {count} of the individuals that it was given, got {len(found)}")
    return np.array(found, np.int64)


def _mate(
    chance: float, operator: Operator, genomes: NDArray, parents: NDArray, children: NDArray, stream: int
) -> None:
    with seeded_globals(stream):
        if takes_arrays(operator):
            made = operator(genomes[parents], np.random.default_rng(stream))
            uncrossed = np.array([random.random() >= chance for _ in parents[::2]]).repeat(2)[: len(parents)]
        else:
            made, uncrossed = individuals_of(genomes[parents]), np.zeros(len(parents), bool)
            for i in range(0, len(made) - 1, 2):
                if random.random() < chance:
                    made[i : i + 2] = _returned("mate", Variation("mate", operator)(made[i], made[i + 1]), 2)
    children[:] = finite("mate", made, children.shape, np.float32)
    children[uncrossed] = genomes[parents[uncrossed]]


def _mutate(operator: Operator, genomes: NDArray, stream: int) -> None:
    with seeded_globals(stream):
        if takes_arrays(operator):
            made = operator(genomes, np.random.default_rng(stream))
        else:
            made = [
                _returned("mutate", Variation("mutate", operator)(individual), 1)[0]
                for individual in individuals_of(genomes)
            ]
    genomes[:] = finite("mutate", made, genomes.shape, np.float32)


def _evaluate(each: Operator, operator: Operator, genomes: NDArray, generation: int, stream: int) -> NDArray:
    with seeded_globals(stream):
        if takes_arrays(operator):
            fitness = operator(genomes.copy())
        else:
            fitness = [
                _returned("evaluate", value, 1)[0] for value in each(operator, individuals_of(genomes))
            ]
    return finite("evaluate", fitness, (len(genomes),))


def _returned(name: str, value: Any, length: int) -> Any:
    if not isinstance(value, tuple | list) or len(value) != length:
        raise InputError(f"{name}: expected a tuple of length {length}, as DEAP's own operators return")
    return value
