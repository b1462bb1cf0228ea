"""The method of a run, resolved once from the user's options and the defaults of its parts."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.evolution.breeding import Evaluate
from evobrain.evolution.deap_adapters import own_entries, signature
from evobrain.evolution.encodings import Encoding
from evobrain.evolution.options import DEAP_ALGORITHMS
from evobrain.evolution.population import Population
from evobrain.evolution.recorders import Callback, HallOfFame, Recorder, Statistics
from evobrain.evolution.settings import Settings
from evobrain.foundations.randomness import storable_seed

# By default, at most: nothing says when to stop a user's own fitness, and DEAP's algorithms are slow.
GENERATIONS_WITH_OWN_FITNESS = 1_000
GENERATIONS_FOR_DEAP = dict.fromkeys(DEAP_ALGORITHMS, 1_000) | {"nsga2": 200}


class Method:
    """`generations` is the default length, which is a cap if the run `can_stop` when it has converged."""

    def __init__(
        self,
        options: Mapping[str, Any],
        defaults: Mapping[str, Any],
        generations: int,
        can_stop: bool = False,
    ) -> None:
        self.options = options
        self.seed = options["seed"]
        self.operators = own_entries(options.get("toolbox"))
        self.settings = Settings.chosen(options, defaults, self.operators)
        self.own_fitness = "evaluate" in self.operators
        generations = min(generations, GENERATIONS_FOR_DEAP.get(self.settings.algorithm, generations))
        generations = min(generations, GENERATIONS_WITH_OWN_FITNESS) if self.own_fitness else generations
        cap = options.get("max_generations", generations)
        self.last_generation = options.get("generations", cap if can_stop else min(cap, generations))
        # NSGA-II goes on to simplify brains that are already optimal.
        self.stops_early = can_stop and not (
            "generations" in options or self.own_fitness or self.settings.algorithm == "nsga2"
        )

    def population(self, evaluate: Evaluate, encoding: Encoding, **more: Any) -> Population:
        return Population(evaluate, encoding, self.settings, self.seed, self.options.get("toolbox"), **more)

    def watchers(
        self, population: Population, weights: Callable[[NDArray], NDArray] = np.asarray
    ) -> list[Recorder]:
        """The recorders that `stats`, `halloffame` and `callback` ask for."""
        kinds: dict[str, Callable[[Any, Population], Recorder]] = {
            "stats": Statistics,
            "halloffame": HallOfFame,
            "callback": lambda function, population: Callback(function, population, weights),
        }
        return [kind(self.options[name], population) for name, kind in kinds.items() if name in self.options]

    def counts(self, population: Population) -> dict[str, Any]:
        """The variables that every evolution's result has."""
        return {"generations": population.generation, "seed": storable_seed(self.seed)}

    def details(self, **more: Any) -> dict[str, Any]:
        """The settings and seed, for a request. Python objects are only named."""
        options = self.options
        more |= {name: options[name] for name in ("subspace", "max_generations", "trace") if name in options}
        more |= {name: {"python": name} for name in ("encoding", "stats", "callback") if name in options}
        return {
            "settings": self.settings.used | more | {"generations": options.get("generations")},
            "operators": {name: signature(operator) for name, operator in self.operators.items()},
            "seed": self.seed,
        }
