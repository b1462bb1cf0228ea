"""Evolution of brains that choose by lot, in states of their own or shared by the whole generation."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.bases.fitting import fit_basis
from evobrain.encounters.cells import Cells, Sample
from evobrain.encounters.genetics import Genetics
from evobrain.encounters.lives.growth import best_hedge, geometric_mean, growth_of
from evobrain.encounters.lives.habitats import Habitat, conduct_on
from evobrain.encounters.lives.offspring import lowest_life
from evobrain.encounters.model import Encounter
from evobrain.encounters.results import encounter_result
from evobrain.errors import InputError, require_between
from evobrain.evolution.operators import at_least
from evobrain.foundations.compilation import serial_blas
from evobrain.results import datasets
from evobrain.studies.lives.populations import PopulationRun, checked_encounters, distinct, share, stake


class StochasticRun(PopulationRun):
    """A brain takes each action with a chance in proportion to exp F. Each meets states of its own."""

    def __init__(
        self,
        model: Encounter,
        basis: Any,
        *,
        encounters: int | None = None,
        stochastic: bool = True,
        **options: Any,
    ) -> None:
        self.model, self.basis, self.encounters = (
            model,
            fit_basis(model, basis),
            checked_encounters(encounters),
        )
        self.genetics = Genetics(model, self.basis)
        self.habitat = Habitat(model, model.channels, self.basis)
        with serial_blas():
            self.floor, self.optimum, self.stake = self._scale(options)
        super().__init__(self.genetics, self.floor, share(self.stake, self.optimum - self.floor), **options)
        entries = self.settings.population * model.outcomes.values.size
        limits.require_within("population x states x actions x outcomes", entries, limits.ARRAY_ENTRIES)
        self._latest = np.zeros(0), np.zeros(0)
        self._sums = np.zeros((2, *model.solution.G.shape))  # of the strategy, and of its square
        asked = self._asked() | ({"encounters": self.encounters} if self.encounters else {})
        self.request = datasets.request("evolve", model, **self.details(basis=self.basis.spec, **asked))

    def fitness(self, genomes: NDArray, generation: int, stream: int) -> NDArray:
        rng, outcomes = np.random.default_rng(stream), self.model.outcomes
        chances = self._states(rng)[:, None] * self._conduct(genomes)
        if not self.encounters:
            return at_least(self.floor, np.einsum("bsa,sa->b", chances, self.model.payoff))
        # Encounters are independent, so only how often each chain of events occurs need be drawn.
        chains = (chances[..., None] * outcomes.chances).reshape(len(genomes), -1)
        counts = rng.multinomial(self.encounters, chains / chains.sum(axis=1, keepdims=True))
        return at_least(self.floor, (counts * outcomes.values.ravel()).sum(axis=1) / self.encounters)

    def judge(self, genomes: NDArray, generation: int) -> tuple[NDArray, float]:
        return self._value(np.einsum("bsa,sa->bs", self._conduct(genomes), self.model.payoff)), self.optimum

    def pooled(self, genomes: NDArray, exact: NDArray) -> float:
        return float(
            self._value(
                (self._conduct(genomes)[self.living(exact)].mean(axis=0) * self.model.payoff).sum(axis=1)
            )
        )

    def observe(self, generation: int, genomes: NDArray, fitness: NDArray) -> bool:
        if generation >= self.last_generation // 2:
            kinds, kind = distinct(genomes, 10 * self._sums[0].size)
            strategy = self.habitat.strategy(self.genetics.weights(kinds), np.bincount(kind) / len(kind))
            self._sums += strategy, strategy**2
        return super().observe(generation, genomes, fitness)

    def memory(self) -> dict[str, NDArray]:
        return super().memory() | {"sums": self._sums}

    def recall(self, memory: Mapping[str, NDArray]) -> None:
        super().recall(memory)
        self._sums = np.array(memory["sums"])

    def report(self) -> xr.Dataset:
        last, weights = self.loop.generation, self.genetics.weights(self.loop.genomes)
        fitness = self.judge(self.loop.genomes, last)[0]
        strategy, square = self._sums / (last + 1 - last // 2)
        yardsticks, notes = self._yardsticks()
        variables = {
            **yardsticks,
            **self.figures(fitness, self.stake, since=last // 2, error=self._sampling_error(weights)),
            **({"encounters": self.encounters} if self.encounters else {}),
            "spread": np.sqrt(np.maximum(square - strategy**2, 0)).max(axis=1) @ self.model.chances,
            "strategy": (("datum", "action"), strategy),
            "weights": (("action", "function"), weights[fitness.argmax()]),
            "population": (("individual", "action", "function"), weights),
        }
        notes.append(
            "The strategy and the mean are the whole population's, averaged over the last half of the run."
        )
        notes += self.selection_notes("a life's mean payoff")
        if type(self.model.cells) is not Cells:
            notes.append(
                f"Brains that choose by lot are scored on the world's {len(strategy):,} guiding data."
            )
        labels = {"generation": np.arange(last + 1), "function": self.basis.labels()}
        # A saved Brain would choose by argmax, so the result holds none.
        run = encounter_result(self.model, None, self.request, variables, notes, **labels)
        return run.assign_attrs(basis=self.basis.name)

    def _sampling_error(self, weights: NDArray) -> float:
        """How far the value of some of these brains on independent samples lies from that on the guide."""
        sample, some = self.model.reference[0], weights[:: -(-len(weights) // 32)]
        if not isinstance(sample, Sample):
            return 0.0
        values = []
        for cells in (self.model.cells, *map(sample.batch, range(sample.batches))):
            conduct = conduct_on(self.basis.terms(cells.data), cells.likelihood, some).mean(axis=0)
            values.append(self._value((conduct * self.model.payoff).sum(axis=1)))
        return float(np.sqrt(np.mean((np.array(values[1:]) - values[0]) ** 2)))

    def _conduct(self, genomes: NDArray) -> NDArray:
        """Kept, since selection and the report both ask for each generation's."""
        if not np.array_equal(genomes, self._latest[0]):
            kinds, kind = distinct(genomes, 10 * self._sums[0].size)
            self._latest = genomes.copy(), self.habitat.conduct(self.genetics.weights(kinds))[kind]
        return self._latest[1]

    def _asked(self) -> dict[str, Any]:
        return {"stochastic": True}

    def _scale(self, options: Mapping[str, Any]) -> tuple[float, float, float]:
        """The default baseline, the optimum and what is at stake."""
        model = self.model
        return (
            lowest_life(model.prior, model.outcomes, self.encounters),
            model.solution.optimum,
            stake(model.solution),
        )

    def _states(self, rng: np.random.Generator) -> NDArray:
        """The chance of each state in this generation."""
        return self.model.prior

    def _value(self, payoffs: NDArray) -> NDArray:
        """Fitness, from the expected payoff in each state."""
        return (payoffs * self.model.prior).sum(axis=-1)

    def _yardsticks(self) -> tuple[dict[str, Any], list[str]]:
        solution = self.model.solution
        optimal = np.eye(len(self.model.actions))[solution.choice]
        return {
            "optimum": solution.optimum,
            "gap": solution.gap,
            "optimal_strategy": (("datum", "action"), optimal),
        }, []


class HedgingRun(StochasticRun):
    """One state is drawn for each generation. Fitness is the baseline plus the geometric mean of offspring."""

    # A varied population chases the latest states, which costs growth and biases its mean strategy.
    steps = leaps = 0.02, 0.2
    mutations = 0.002, 0.06
    needs_baseline = True

    def __init__(self, model: Encounter, basis: Any, *, shared: bool = True, **options: Any) -> None:
        super().__init__(model, basis, **options)

    def _asked(self) -> dict[str, Any]:
        return {"shared": True}

    def _scale(self, options: Mapping[str, Any]) -> tuple[float, float, float]:
        model, outcomes = self.model, self.model.outcomes
        self.floor = 0.0 if options.get("baseline") is None else options["baseline"]
        require_between("baseline", self.floor, -limits.MAGNITUDE, limits.MAGNITUDE)
        worst = outcomes.values[(outcomes.chances > 0) & (model.prior > 0)[:, None, None]].min()
        if worst < self.floor:
            raise InputError(
                f"shared states: offspring are the payoff minus the baseline, but {worst:g} is below {self.floor:g}. Set baseline to the payoff that leaves no offspring; the best hedge depends on it"
            )
        offspring = np.maximum(model.payoff - self.floor, 0)
        for state in np.flatnonzero((model.prior > 0) & ~offspring.any(axis=1)):
            raise InputError(
                f"shared states: no action leaves offspring in the state {model.states[state]!r}, so every lineage dies out"
            )
        self.hedge = best_hedge(model.prior, model.cells.likelihood, offspring)
        self.singles = self._value(model.payoff.T)
        optimum = max(self.floor + self.hedge.growth, self.singles.max())
        losses = optimum - self.singles
        return self.floor, optimum, min(losses[losses > 1e-9 * self.hedge.growth], default=0.0)

    def _states(self, rng: np.random.Generator) -> NDArray:
        return rng.multinomial(1, self.model.prior)

    def _value(self, payoffs: NDArray) -> NDArray:
        return self.floor + geometric_mean(self.model.prior, np.maximum(payoffs - self.floor, 0))

    def _yardsticks(self) -> tuple[dict[str, Any], list[str]]:
        model = self.model
        requirement = float(
            self._value(growth_of(model.solution.choice, model.cells.likelihood, model.payoff))
        )
        notes = [
            f"A whole generation shares one state, so values are geometric means and the optimum is that of long-run growth. The requirement equation's policy earns {requirement:.6g}."
        ]
        if self.hedge.shortfall > 1e-6:
            notes.append(f"The true optimum may be higher by up to {100 * self.hedge.shortfall:.2g}%.")
        return {
            "optimum": self.optimum,
            "blind": self.singles.max(),
            "gap": self.optimum - self.singles.max(),
            "perfect_information": self._value(model.payoff.max(axis=1)),
            "requirement": requirement,
            "optimal_strategy": (("datum", "action"), self.hedge.strategy),
        }, notes
