"""How a population is bred: the user's options, over the defaults that the parts of a run ask for."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

import numpy as np

from evobrain.errors import InputError, require_between, require_whole
from evobrain.evolution.options import DEAP_ALGORITHMS

# The settings that a user's own operator replaces
REPLACED = {
    "select": ("selection", "tournament_size", "truncation", "baseline"),
    "mutate": ("mutation_size", "mutation_rate"),
}
# Each selection, with the setting that tunes it
SELECTIONS = {"tournament": "tournament_size", "truncation": "truncation", "proportional": "baseline"}
# DEAP's algorithms handle one individual at a time, so their default populations are no larger than these.
MOST_FOR_DEAP = dict.fromkeys(DEAP_ALGORITHMS, 512) | {"nsga2": 64}


def mutation_sizes(sparse: bool) -> tuple[float, float]:
    """The default range, where founders' weights have size 1.

    A gene that bears on few data must be able to leap past rivals that have drifted away. Where every
    gene bears on all the data, a leap drives rare actions extinct.
    """
    return (0.5, 20.0) if sparse else (0.2, 2.0)


@dataclass(frozen=True)
class Settings:
    algorithm: str = "ga"
    population: int = 256
    selection: str = "tournament"
    tournament_size: int = 4
    truncation: float = 0.25
    baseline: float | None = None  # None: the generation's lowest fitness
    elite: int = 1
    crossover: float = 1.0
    mutation_size: float | tuple[float, float] = mutation_sizes(sparse=False)
    mutation_rate: float | None = None  # None: varied from child to child
    offspring: int = 0
    replaced: tuple[str, ...] = ()  # the operators that are the user's own
    needs_baseline: bool = False  # whether the baseline describes the world, and not only selection

    def __post_init__(self) -> None:
        if self.algorithm == "cma" and self.population < 4:
            raise InputError(f"population: expected a whole number from 4 for cma, got {self.population}")
        if self.algorithm == "eaMuCommaLambda" and self.offspring < self.population:
            raise InputError(f"offspring: expected at least the population, {self.population:,}")
        require_whole("elite", self.elite, 0, self.population - 1)
        sizes = self.mutation_size if isinstance(self.mutation_size, tuple | list) else [self.mutation_size]
        for size in sizes:
            require_between("mutation_size", size, 0, 1e6)
        if len(sizes) != 1 and not (len(sizes) == 2 and 0 < sizes[0] <= sizes[1]):
            raise InputError(f"mutation_size: expected a number or (smallest, largest) above 0, got {sizes}")

    @classmethod
    def chosen(cls, options: Mapping[str, Any], defaults: Mapping[str, Any], own: Any = ()) -> "Settings":
        """`own` names the user's operators. A setting that would be ignored is refused."""
        given = {name: options[name] for name in SETTINGS if name in options}
        values = {**defaults, **({"crossover": 1.0} if "mate" in own else {}), **given}
        usual = values.get("population", cls.population)
        population = given.get(
            "population", min(usual, MOST_FOR_DEAP.get(values.get("algorithm", ""), usual))
        )
        settings = cls(
            **{"offspring": 2 * population, **values, "population": population}, replaced=tuple(own)
        )
        for name in sorted(given.keys() & settings.unused):
            raise InputError(f"{name} has no effect with {settings.unused[name]}; leave it out")
        if "mate" in own and not settings.crossover:
            raise InputError("your own mate has no effect without crossover; leave one of them out")
        return settings

    @property
    def by_rank(self) -> bool:
        """Whether evobrain's own selection is in use, and goes by rank."""
        return self.algorithm == "cma" or ("select" not in self.replaced and self.selection != "proportional")

    @property
    def mutation_sizes(self) -> tuple[float, float]:
        sizes = np.atleast_1d(self.mutation_size)
        return float(sizes[0]), float(sizes[-1])

    @property
    def unused(self) -> dict[str, str]:
        """Each setting that has no effect, with the cause."""
        causes = {
            name: f"{self.selection} selection" for kind, name in SELECTIONS.items() if kind != self.selection
        }
        for operator in self.replaced:
            causes |= dict.fromkeys(REPLACED.get(operator, ()), f"your own {operator}")
        ignored = {
            "ga": ["offspring"],
            "cma": SETTINGS[2:],
            "eaSimple": ["elite", "offspring"],
            "nsga2": ["elite", *REPLACED["select"]],
        }.get(self.algorithm, ["elite"])
        causes |= dict.fromkeys(ignored, f"the {self.algorithm} algorithm")
        return {
            name: cause for name, cause in causes.items() if name != "baseline" or not self.needs_baseline
        }

    @property
    def used(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name in SETTINGS - self.unused.keys()}


SETTINGS = [field.name for field in fields(Settings)][:-2]
