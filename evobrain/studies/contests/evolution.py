"""Evolution in a contest, where brains meet the current population and are judged as a population."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.bases.fitting import default_basis, fit_basis
from evobrain.encounters.cells import Intervals, Sample
from evobrain.encounters.genetics import Genetics
from evobrain.encounters.terms import Terms
from evobrain.errors import InputError, require_whole
from evobrain.evolution.operators import at_least
from evobrain.games import results, verdict
from evobrain.games.genotypes import Genotypes
from evobrain.games.model import Contest
from evobrain.games.stability import ESS, INVADABLE, classified
from evobrain.games.tracing import equilibrium_near
from evobrain.results import datasets
from evobrain.studies.runs import Run

# Where a mixed ESS is a polymorphism, drift blurs it by about 1 / sqrt(population).
POPULATION, GENERATIONS = 8_192, 6_000
# (mutations in a child, their size). Among few data they must be rare, since they drag a polymorphism
# towards even shares. Weights that bear on many data need tuning instead, by more and smaller steps.
RARE, TUNING = (4e-4, 2.0), (4e-3, (0.1, 4.0))
MOST_BELIEFS = 8  # states; with more, the posterior basis has too many weights to tune
MOST_TRACED = 64  # data x actions; a larger strategy has no history, only its average


class ContestRun(Run):
    def __init__(self, model: Contest, basis: Any, *, encounters: int | None = None, **options: Any) -> None:
        if encounters is not None:
            require_whole("encounters", encounters, 1, limits.PAIRINGS)
        if basis is None and len(model.states) > MOST_BELIEFS and default_basis(model.world) == "posterior":
            basis = "linear"
        self.model, self.pairings, self.basis = model, encounters, fit_basis(model.world, basis)
        self.genetics = genetics = Genetics(model.world, self.basis)
        terms, cells = genetics.terms, model.occurring
        self.terms = Terms(terms.columns[cells], terms.values[cells], terms.functions)
        mutations, size = RARE if len(cells) <= limits.EXACT_CHANCES else TUNING
        defaults: dict[str, Any] = {
            "population": POPULATION,
            "selection": "proportional",
            "baseline": _baseline(model, sampled=encounters is not None),
            "elite": 0,  # keeping the best would be selection by rank
            "crossover": 0,
            "mutation_rate": mutations / genetics.genes,
            "mutation_size": size,
        }
        super().__init__(genetics.genes, defaults, GENERATIONS, **options)
        # A baseline that is set higher than the default must be below every fitness.
        baseline = (
            None if model.viable.all() or "baseline" in self.settings.unused else self.settings.baseline
        )
        self.floor = baseline if baseline is not None and baseline <= defaults["baseline"] else None
        actions, length = len(model.actions), self.last_generation + 1
        self.traced = len(cells) * actions if len(cells) * actions <= MOST_TRACED else 0
        width = 2 + actions + self.traced
        limits.require_within(
            "population x data", self.settings.population * len(cells), limits.ARRAY_ENTRIES
        )
        limits.require_within("generations x numbers kept of each", length * width, limits.ARRAY_ENTRIES)
        self.first_averaged = length // 2
        self.kept = {
            "history": np.zeros((length, width)),  # mean, advantage, shares, strategy
            "strategy": np.zeros((len(cells), actions)),  # summed over the generations averaged
            "squares": np.zeros((len(model.states), actions)),  # likewise, of P(action | state)
        }
        self.chances = model.joint.sum(axis=0)
        self._counted: tuple[int, Genotypes] | None = None
        details = self.details(basis=self.basis.spec, encounters=encounters)
        self.request = datasets.request("evolve", model, **details)

    def fitness(self, genomes: NDArray, generation: int, stream: int) -> NDArray:
        census = self._census(genomes, generation)
        if self.pairings is not None:
            earned = census.sampled_payoffs(self.model, self.pairings, stream)
        else:
            earned = self._expected(census)
        return earned if self.floor is None else at_least(self.floor, earned)

    def observe(self, generation: int, genomes: NDArray, fitness: NDArray) -> bool:
        strategy = self._census(genomes, generation).strategy
        mean, self.regret = self.model.payoff_and_advantage(strategy)
        figures = [mean, self.regret], self.chances @ strategy, strategy.ravel()[: self.traced]
        np.concatenate(figures, out=self.kept["history"][generation])
        if generation >= self.first_averaged:
            self.kept["strategy"] += strategy
            self.kept["squares"] += (self.model.likelihood @ strategy) ** 2
        return False

    def memory(self) -> dict[str, NDArray]:
        return self.kept | {"history": self.kept["history"][: self.loop.generation + 1]}

    def recall(self, memory: Mapping[str, NDArray]) -> None:
        for name, array in self.kept.items():
            array[: len(memory[name])] = memory[name]
        self.regret, self._counted = float(memory["history"][-1, 1]), None

    def report(self) -> xr.Dataset:
        model, history, genomes = self.model, self.kept["history"], self.loop.genomes
        averaged, actions = len(history) - self.first_averaged, len(model.actions)
        strategy = self.kept["strategy"] / averaged
        # Drift among strategies that act alike in every state is harmless, so spread ignores it.
        variance = np.maximum(self.kept["squares"] / averaged - (model.likelihood @ strategy) ** 2, 0)
        nearest, stability, ess, equilibria = self._theory(strategy)
        living = verdict.without_lethal_mutants(model, strategy)
        distance = float(np.abs(strategy - nearest).max())
        if stability == "unknown" and (traced := equilibrium_near(model, living)) is not None:
            nearest, distance = traced, verdict.conduct_distance(model, strategy, traced)
        judged = verdict.Verdict(
            averaged,
            spread=float(np.sqrt(model.prior @ variance).max()),
            advantage=model.payoff_and_advantage(living)[1],
            tolerance=verdict.tolerance(model, living),
            distance=distance,
        )
        last = self._census(genomes, self.loop.generation)
        taken = [np.einsum("d,di->i", self.chances, last.choices == action) for action in range(actions)]
        variables = {
            "converged": not judged.doubts,
            **{name: getattr(judged, name) for name in ("spread", "advantage", "tolerance", "distance")},
            "mean": history[self.first_averaged :, 0].mean(),
            "nearest_stability": np.array(stability, object),
            "averaged_from": self.first_averaged,
            **self.counts(),
            "strategy": (("datum", "action"), strategy),
            "share": ("action", self.chances @ strategy),
            "nearest": (("datum", "action"), nearest),
            "ess": (("datum", "action"), ess),
            "best_reply": ("datum", model.G(living).argmax(axis=1)),
            **equilibria,
            "mean_history": ("generation", history[:, 0].copy()),
            "advantage_history": ("generation", history[:, 1].copy()),
            "share_history": (("generation", "action"), history[:, 2 : 2 + actions].copy()),
            "individual_share": (("individual", "action"), np.transpose(taken)[last.kind]),
            "population": (("individual", "action", "function"), self.genetics.weights(genomes)),
            "fitness": ("individual", self._expected(last)),
        }
        if self.traced:
            traces = history[:, 2 + actions :].reshape(-1, *strategy.shape)
            variables["strategy_history"] = (("generation", "datum", "action"), traces)
        if isinstance(cells := model.world.cells, Intervals):
            sense = {"sense": model.world.channels[cells.axis].name}
            for end in ("lower", "upper"):
                variables[end] = ("datum", getattr(cells, end)[model.occurring], sense)
        axes = {"generation": np.arange(len(history)), "function": self.basis.labels()}
        run = results.result(model, self.request, variables, self._notes(judged, stability), **axes)
        return run.assign_attrs(basis=self.basis.name)

    def _census(self, genomes: NDArray, generation: int) -> Genotypes:
        if self._counted is None or self._counted[0] != generation:
            self._counted = generation, Genotypes.of(self.terms, self.genetics.by_action(genomes))
        return self._counted[1]

    def _expected(self, census: Genotypes) -> NDArray:
        return self.terms.totaller(self.model.G(census.strategy))(census.weights).take(census.kind)

    def _theory(self, strategy: NDArray) -> tuple[NDArray, str, NDArray, dict[str, Any]]:
        """The nearest equilibrium and its stability, the nearest ESS (NaN if none), and variables that list all."""
        absent = np.full(strategy.shape, np.nan)
        try:
            results.require_solvable(self.model)
            found, continua = classified(self.model.game)
        except InputError:  # too large to solve exactly
            return absent, "unknown", absent.copy(), {}
        extremes = np.array([each.strategy for each in found], float)
        point, number = verdict.nearest(strategy, extremes, continua)
        stable = extremes[[each.stability == ESS for each in found]]
        ess = verdict.nearest(strategy, stable, [])[0] if len(stable) else absent
        listed = {
            "equilibria": (("equilibrium", "datum", "action"), extremes),
            "stability": ("equilibrium", np.array([each.stability for each in found], object)),
        }
        return point, "continuum" if number is None else found[number].stability, ess, listed

    def _notes(self, judged: verdict.Verdict, stability: str) -> list[str]:
        notes = [f"Not converged: {'; '.join(judged.doubts)}."] if judged.doubts else []
        if stability == INVADABLE and not judged.doubts:
            notes.append(
                "The population rests by an equilibrium that is no ESS; `ess` names a mutant that invades it."
            )
        settings = self.settings
        if settings.by_rank or settings.elite:
            notes.append(
                "This selection goes by rank, not by expected payoff, so in general it misses the ESS."
            )
        if isinstance(self.model.world.cells, Sample):
            notes.append(
                f"These sense data cannot be listed, so the contest is played on {len(self.chances):,} quasi-Monte Carlo points."
            )
        return notes


def _baseline(contest: Contest, sampled: bool) -> float:
    """As far below the lowest fitness of a viable action as the highest is above it.

    So none leaves over twice another's offspring. Stronger selection overshoots from one generation to
    the next, and spirals out from ESSs such as that of good rock-paper-scissors.
    """
    payoff, prior = contest.payoff_among(), contest.prior[contest.prior > 0]
    lows, highs = payoff.min(axis=(1, 2)), payoff.max(axis=(1, 2))
    low, high = (lows.min(), highs.max()) if sampled else (prior @ lows, prior @ highs)
    return float(low - (max(high - low, 1e-12 * abs(low)) or 1))
