"""What a user can set about evolution, with the defaults."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from evobrain import limits
from evobrain.errors import InputError, require_between, require_whole, unknown

ALGORITHMS = ("ga", "cma")
# What a user's own operator makes idle
REPLACED = {
    "select": ("selection", "tournament_size", "truncation", "baseline"),
    "mutate": ("mutation_size", "mutation_rate"),
}
# Each selection, with the setting that tunes it
SELECTIONS = {"tournament": "tournament_size", "truncation": "truncation", "proportional": "baseline"}


def mutation_sizes(sparse: bool) -> tuple[float, float]:
    """The default range, where founders' weights have size 1.

    A gene that bears on few data must be able to leap past rivals that have drifted away. Where all bear
    on all, a leap drives rare actions extinct.
    """
    return (0.5, 20.0) if sparse else (0.2, 2.0)


@dataclass(frozen=True)
class Settings:
    algorithm: str = "ga"
    population: int = 256
    selection: str = "tournament"
    tournament_size: int = 4
    truncation: float = 0.25  # the share that breeds
    baseline: float | None = None  # the fitness that leaves no offspring; None: the generation's lowest
    elite: int = 1
    crossover: float = 1.0  # the chance for each pair; True and False will do
    mutation_size: float | tuple[float, float] = mutation_sizes(sparse=False)  # a pair is a range
    mutation_rate: float | None = None  # None: varied from child to child
    replaced: tuple[str, ...] = ()  # the operators that are the user's own

    def __post_init__(self) -> None:
        if self.algorithm not in ALGORITHMS:
            raise unknown("algorithm", self.algorithm, ALGORITHMS)
        if self.selection not in SELECTIONS:
            raise unknown("selection", self.selection, SELECTIONS)
        require_whole("population", self.population, 4 if self.algorithm == "cma" else 2, limits.POPULATION)
        require_whole("tournament_size", self.tournament_size, 1, limits.TOURNAMENT)
        require_whole("elite", self.elite, 0, self.population - 1)
        require_between("truncation", self.truncation, 0, 1)
        require_between("crossover", self.crossover, 0, 1)
        if self.mutation_rate is not None:
            require_between("mutation_rate", self.mutation_rate, 0, 1)
        if self.baseline is not None:
            require_between("baseline", self.baseline, -limits.MAGNITUDE, limits.MAGNITUDE)
        sizes = self.mutation_size if isinstance(self.mutation_size, tuple | list) else [self.mutation_size]
        for size in sizes:
            require_between("mutation_size", size, 0, 1e6)
        if len(sizes) != 1 and not (len(sizes) == 2 and 0 < sizes[0] <= sizes[1]):
            raise InputError(f"mutation_size: expected a number or (smallest, largest) above 0, got {sizes}")

    @classmethod
    def chosen(
        cls,
        given: Mapping[str, Any],
        defaults: Mapping[str, Any],
        own: Collection[str] = (),
        needs_baseline: bool = False,
    ) -> "Settings":
        """The user's settings over a study's defaults. One that would be ignored is refused."""
        given = {name: value for name, value in given.items() if value is not None}
        settings = cls(
            **{**defaults, **({"crossover": 1.0} if "mate" in own else {}), **given}, replaced=tuple(own)
        )
        method = "the cma algorithm" if settings.algorithm == "cma" else f"{settings.selection} selection"
        for name in sorted(given.keys() & settings.unused - ({"baseline"} if needs_baseline else set())):
            cause = next(
                (f"your own {operator}" for operator in own if name in REPLACED.get(operator, ())), method
            )
            raise InputError(f"{name} has no effect with {cause}; leave it out")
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
    def unused(self) -> set[str]:
        if self.algorithm == "cma":
            return set(SETTINGS) - {"algorithm", "population"}
        idle = {name for selection, name in SELECTIONS.items() if selection != self.selection}
        return idle.union(*(REPLACED.get(operator, ()) for operator in self.replaced))


SETTINGS = [field.name for field in fields(Settings) if field.name != "replaced"]
