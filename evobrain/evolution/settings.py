"""What a user can set about evolution, with the defaults."""

from dataclasses import dataclass, fields

from evobrain import limits
from evobrain.errors import InputError, require_between, require_whole, unknown

ALGORITHMS = ("ga", "cma")
SELECTIONS = ("tournament", "truncation", "proportional")


@dataclass(frozen=True)
class Settings:
    algorithm: str = "ga"
    population: int = 400
    selection: str = "tournament"
    tournament_size: int = 4
    truncation: float = 0.25  # the share that breeds
    elite: int = 1
    crossover: float = 1.0  # the chance for each pair; True and False will do
    mutation_size: float | None = None  # None: varied from child to child
    mutation_rate: float | None = None  # likewise

    def __post_init__(self) -> None:
        if self.algorithm not in ALGORITHMS:
            raise unknown("algorithm", self.algorithm, ALGORITHMS)
        if self.selection not in SELECTIONS:
            raise unknown("selection", self.selection, SELECTIONS)
        require_whole("population", self.population, 4 if self.algorithm == "cma" else 2, limits.POPULATION)
        require_whole("tournament_size", self.tournament_size, 1, 1_000)
        require_whole("elite", self.elite, 0, self.population - 1)
        require_between("truncation", self.truncation, 0, 1)
        require_between("crossover", self.crossover, 0, 1)
        if self.mutation_size is not None:
            require_between("mutation_size", self.mutation_size, 0, 1e6)
        if self.mutation_rate is not None:
            require_between("mutation_rate", self.mutation_rate, 0, 1)
        for field in fields(self):
            if getattr(self, field.name) != field.default and field.name in self.unused:
                raise InputError(f"{field.name} has no effect with {self._method}; leave it out")

    @property
    def unused(self) -> set[str]:
        if self.algorithm == "cma":
            return {field.name for field in fields(self)} - {"algorithm", "population"}
        by_selection = {"tournament": "tournament_size", "truncation": "truncation"}
        return {name for selection, name in by_selection.items() if selection != self.selection}

    @property
    def _method(self) -> str:
        return "the cma algorithm" if self.algorithm == "cma" else f"{self.selection} selection"
