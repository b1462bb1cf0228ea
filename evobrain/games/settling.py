"""The verdict by an equilibrium: a population's strategy over time, set beside the theory of its contest."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.errors import InputError
from evobrain.evolution.method import Method
from evobrain.evolution.population import Population
from evobrain.evolution.recorders import Average, Series
from evobrain.evolution.verdicts import Verdict
from evobrain.games import verdict
from evobrain.games.model import Contest, require_solvable
from evobrain.games.rivals import Rivals
from evobrain.games.stability import ESS, INVADABLE, classified
from evobrain.games.tracing import equilibrium_near

MOST_TRACED = 64  # data x actions; a larger strategy has no history, only its average


class Settling(Verdict):
    """The population is judged by its average over the last half of the run, or of a schedule's last era."""

    def __init__(self, rivals: Rivals, population: Population, method: Method) -> None:
        self.rivals, self.population, self.world_at = rivals, population, rivals.schedule.world_at
        size = len(self.world_at(0).occurring) * len(self.world_at(0).actions)
        self.traced = size if size <= MOST_TRACED else 0
        width = 2 + len(self.world_at(0).actions) + self.traced
        limits.require_within(
            "generations x numbers kept of each", (method.last_generation + 1) * width, limits.ARRAY_ENTRIES
        )
        since = rivals.schedule.middle_of_last_era(method.last_generation + 1)
        self.history = Series("history", self._figures)  # mean payoff, advantage, shares of actions, strategy
        self.average = Average("strategy", self._now, since)
        self.squares = Average(
            "squares", lambda at: (self.world_at(at).likelihood @ self._now(at)) ** 2, since
        )
        self.parts = self.history, self.average, self.squares

    @property
    def strategy(self) -> NDArray:
        return self.average.mean(self.population.generation)

    def record(self, generation: int) -> None:
        for part in self.parts:
            part.record(generation)
        self.regret = self.history.rows[-1][1]

    def state(self) -> dict[str, NDArray]:
        return self.history.state() | self.average.state() | self.squares.state()

    def restore(self, state: Mapping[str, NDArray]) -> None:
        for part in self.parts:
            part.restore(state)

    def findings(self) -> tuple[dict[str, Any], list[str]]:
        last, history, strategy = self.population.generation, self.history.values, self.strategy
        contest = self.world_at(last)
        since = min(self.average.since, last)
        constrained = self.rivals.brains.constrained
        actions, mean = len(contest.actions), history[since:, 0].mean()
        # Drift among strategies that act alike in every state is harmless, so spread ignores it.
        variance = np.maximum(self.squares.mean(last) - (contest.likelihood @ strategy) ** 2, 0)
        living = verdict.without_lethal_mutants(contest, strategy)
        nearest, stability, ess, equilibria = _theory(contest, strategy, applies=not constrained)
        distance, advantage = float(np.abs(strategy - nearest).max()), contest.payoff_and_advantage(living)[1]
        if constrained:
            advantage = float(history[since:, 1].mean())
        elif stability == "unknown" and (traced := equilibrium_near(contest, living)) is not None:
            nearest, distance = traced, verdict.conduct_distance(contest, strategy, traced)
        judged = verdict.Evidence(
            last + 1 - since,
            float(np.sqrt(contest.prior @ variance).max()),
            advantage,
            verdict.tolerance(contest, living),
            distance,
        )
        doubts = (replace(judged, distance=0.0) if constrained else judged).doubts
        variables = {
            "converged": not doubts,
            **{name: getattr(judged, name) for name in ("spread", "advantage", "tolerance", "distance")},
            "mean": mean,
            "nearest_stability": np.array(stability, object),
            "averaged_from": since,
            "strategy": (("datum", "action"), strategy),
            "share": ("action", contest.chances @ strategy),
            "nearest": (("datum", "action"), nearest),
            "ess": (("datum", "action"), ess),
            "best_reply": ("datum", contest.G(living).argmax(axis=1)),
            **equilibria,
            "mean_history": ("generation", history[:, 0].copy()),
            "advantage_history": ("generation", history[:, 1].copy()),
            "share_history": (("generation", "action"), history[:, 2 : 2 + actions].copy()),
        }
        if self.traced:
            variables["strategy_history"] = (
                ("generation", "datum", "action"),
                history[:, 2 + actions :].reshape(-1, *strategy.shape),
            )
        notes = [f"Not converged: {'; '.join(doubts)}."] if doubts else []
        if stability == INVADABLE and not doubts:
            notes.append(
                "The population rests by an equilibrium that is no ESS; `ess` names a mutant that invades it."
            )
        if constrained:
            notes.append(
                "Prices and percepts change the game, so its listed equilibria do not apply. The advantage is that of the best mutant with such senses, net of prices, averaged over time."
            )
        return variables, notes

    def _now(self, generation: int) -> NDArray:
        return self.rivals.play(self.population.genomes, generation).strategy

    def _figures(self, generation: int) -> NDArray:
        contest, strategy, brains = self.world_at(generation), self._now(generation), self.rivals.brains
        mean, advantage = contest.payoff_and_advantage(
            strategy, self.rivals.payoff_against(strategy, generation)
        )
        if brains.constrained:
            mean -= brains.paid(self.population.genomes).mean()
            advantage = max(max(self.rivals.best_replies(contest, strategy)) - mean, 0.0)
        return np.concatenate(
            ([mean, advantage], contest.chances @ strategy, strategy.ravel()[: self.traced])
        )


def _theory(
    contest: Contest, strategy: NDArray, applies: bool
) -> tuple[NDArray, str, NDArray, dict[str, Any]]:
    """The nearest equilibrium and its stability, the nearest ESS (NaN if none), and variables that list all."""
    absent = np.full(strategy.shape, np.nan)
    try:
        require_solvable(contest)
        found, continua = classified(contest.game) if applies else ([], [])
    except InputError:  # too large to solve exactly
        found, continua = [], []
    if not found:
        return absent, "unknown", absent.copy(), {}
    extremes = np.array([each.strategy for each in found], float)
    point, number = verdict.nearest(strategy, extremes, continua)
    stable = extremes[[each.stability == ESS for each in found]]
    listed = {
        "equilibria": (("equilibrium", "datum", "action"), extremes),
        "stability": ("equilibrium", np.array([each.stability for each in found], object)),
    }
    ess = verdict.nearest(strategy, stable, [])[0] if len(stable) else absent
    return point, "continuum" if number is None else found[number].stability, ess, listed
