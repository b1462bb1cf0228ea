"""The true regret of brains in a world, their own or another."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.bases.fitting import Basis
from evobrain.encounters.brains import Brain
from evobrain.encounters.cells import Intervals, Sample
from evobrain.encounters.lines import Probes, pieces
from evobrain.encounters.model import Encounter
from evobrain.encounters.optimum import solve_cells
from evobrain.encounters.sampling import STUDENT, standard_error
from evobrain.encounters.switches import smooth_switches, switches
from evobrain.encounters.terms import Terms
from evobrain.errors import unknown
from evobrain.foundations.channels import Channel, same_name, translate
from evobrain.foundations.probability import softmax_chances

RESOLUTION = 1e-9  # of what the best brain can lose: a sliver worth less can lie between a sample's points


@dataclass(frozen=True)
class Regret:
    value: float
    error: float = 0.0  # a standard error, where the world is sampled

    @property
    def interval(self) -> tuple[float, float]:
        return max(0.0, self.value - STUDENT * self.error), self.value + STUDENT * self.error

    @property
    def value_and_bound(self) -> tuple[float, float]:
        return self.value, self.interval[1]


class Scorer:
    """Scores weights (brains, actions, functions) on one basis. Senses and actions match by name."""

    def __init__(self, world: Encounter, channels: Sequence[Channel], basis: Basis) -> None:
        self.world, self.channels, self.basis = world, channels, basis
        self.cells, self.solution = world.reference
        names = [same_name(action, world.actions) for action in basis.actions]
        if None in names:
            raise unknown("action", basis.actions[names.index(None)], world.actions)
        self.actions = np.array([world.actions.index(name) for name in names])
        self.loss = self.solution.loss[:, self.actions]
        self._scored: dict[bytes, Regret] = {}

    def choice(self, weights: NDArray) -> NDArray:
        """One brain's action, by the world's numbering, on each of the world's cells."""
        terms = self._terms_at(self.world.cells.data) if isinstance(self.cells, Sample) else self._terms
        return self.actions[terms.choices(weights[None])]

    def regret(self, weights: NDArray) -> Regret:
        """One brain's, with the care that a reported figure needs."""
        key = weights.tobytes()
        if key not in self._scored:
            if isinstance(self.cells, Sample):
                self._scored[key] = self._on_its_own_sample(weights)
            elif isinstance(self.cells, Intervals):
                self._scored[key] = Regret(self._on_its_own_probes(self.cells, weights))
            else:
                return Regret(float(self.regrets(weights[None])[0]))
        return self._scored[key]

    def regret_of(self, brain: Brain) -> Regret:
        """Along a continuous sense, a softmax brain's chances are taken at the middle of each interval."""
        if not brain.softmax:
            return self.regret(brain.weights)
        losses = (softmax_chances(self._terms.scores(brain.weights)) * self.loss).sum(axis=1)
        return Regret(
            float(losses.sum()), standard_error(self.cells, losses) if isinstance(self.cells, Sample) else 0.0
        )

    def regrets(self, weights: NDArray) -> NDArray:
        """Those of many brains, on one set of probes or one sample."""
        weights = np.require(weights, np.float64, ["C", "W"])
        if isinstance(self.cells, Intervals):
            probes, terms = self._probed
            chosen = (terms.choices(weights, brain) for brain in range(len(weights)))
            return self._along_the_line(probes, weights, chosen)
        if len(weights) == 1:
            return self.loss[np.arange(len(self.loss)), self._terms.choices(weights)].sum(keepdims=True)
        return self._terms.totaller(self.loss)(weights)

    def mean_error(self, weights: NDArray, shares: NDArray) -> float:
        """The standard error of the mean of `regrets`, in a population with those shares of the brains."""
        if not isinstance(self.cells, Sample):
            return 0.0
        weights = np.require(weights, np.float64, ["C", "W"])
        batches = np.split(np.arange(len(self.loss)), self.cells.batches)
        totals = [self._terms.at(rows).totaller(self.loss[rows])(weights) @ shares for rows in batches]
        return standard_error(self.cells, np.array(totals))

    def share(self, holds: Callable[[NDArray], NDArray]) -> float:
        """Of the encounters in which something `holds` of the sense data, as the brain reads them."""
        world, cells = self.world, self.cells

        def at(data: NDArray) -> NDArray:
            return holds(translate(data, world.channels, self.channels))

        if not isinstance(cells, Intervals):
            return float((world.prior @ cells.likelihood)[at(cells.data)].sum())
        probes = Probes.of(cells, world.channels, self.channels, self.basis, thorough=False)
        held = probes.evaluate(lambda cell, x: at(probes.data(cell, x)))
        brackets, whole = probes.brackets(held), held[probes.firsts]
        whole[brackets[0]] = False
        _, inside, joint = pieces(
            cells, world.prior, switches(lambda *point: at(probes.data(*point)), *brackets)
        )
        share = float(world.chances[whole].sum() + joint[:, inside].sum())
        return share if share > 1e-14 else 0.0  # a probe at the very end of a range stands for no encounters

    def _terms_at(self, data: NDArray) -> Terms:
        return self.basis.terms(translate(data, self.world.channels, self.channels))

    @cached_property
    def _terms(self) -> Terms:
        return self._terms_at(self.cells.data)

    @cached_property
    def _probed(self) -> tuple[Probes, Terms]:
        assert isinstance(self.cells, Intervals)
        probes = Probes.of(self.cells, self.world.channels, self.channels, self.basis, thorough=False)
        return probes, self._terms_at(probes.data(probes.cell, probes.x))

    def _on_its_own_sample(self, weights: NDArray) -> Regret:
        """A brain's costly mistakes may lie in tails where the best brain makes none."""
        world, solution = self.world, self.solution

        def choose(data: NDArray) -> NDArray:
            return self.actions[self._terms_at(data).choices(weights[None])]

        sample = world.sampler.for_policy(choose)
        loss = solve_cells(world.prior, sample.likelihood, world.payoff).loss
        losses = loss[np.arange(len(loss)), choose(sample.data)]
        unseen = RESOLUTION * min(solution.gap, solution.perfect_information - solution.optimum)
        return Regret(float(losses.sum()), float(np.hypot(standard_error(sample, losses), unseen)))

    def _on_its_own_probes(self, cells: Intervals, weights: NDArray) -> float:
        first = Probes.of(cells, self.world.channels, self.channels, self.basis, thorough=True)

        def scores_at(cell: NDArray, x: NDArray) -> NDArray:
            return self._terms_at(first.data(cell, x)).scores(weights)

        scores = first.evaluate(scores_at)
        if (probes := first.into_dips(scores_at, scores)) is not first:
            scores = probes.evaluate(scores_at)
        return float(self._along_the_line(probes, weights[None].astype(float), [scores.argmax(axis=1)])[0])

    def _along_the_line(self, probes: Probes, weights: NDArray, choices: Iterable[NDArray]) -> NDArray:
        """From each brain's choices at the probes: the loss of its whole cells, and of the pieces of the rest."""
        count, payoff = len(probes.cells.data), self.world.payoff
        regrets, brackets, cells = np.empty(len(weights)), [], np.arange(count)
        for brain, chosen in enumerate(choices):
            cell, *rest = probes.brackets(chosen)
            losses = self.loss[cells, chosen[probes.firsts]]
            losses[cell] = probes.cells.unresolved[cell]
            regrets[brain] = losses.sum()
            brackets.append((brain * count + cell, *rest))

        def choose(owner: NDArray, x: NDArray) -> NDArray:
            return self._terms_at(probes.data(owner % count, x)).choices(weights, owner // count)

        def lead(owner: NDArray, x: NDArray, one: NDArray, other: NDArray) -> NDArray:
            at, brains = self._terms_at(probes.data(owner % count, x)), (owner // count)[:, None]
            apart = weights[brains, one[:, None], at.columns] - weights[brains, other[:, None], at.columns]
            return np.einsum("ds,ds->d", apart, at.values)

        changes = smooth_switches(choose, lead, *map(np.concatenate, zip(*brackets, strict=True)))
        owner, action, joint = pieces(probes.cells, self.world.prior, changes)
        forgone = payoff[:, self.solution.choice[owner % count]] - payoff[:, self.actions[action]]
        regrets += np.bincount(owner // count, (joint * forgone).sum(axis=0), len(weights))
        return np.maximum(regrets, 0)


def optimum_error(world: Encounter) -> float:
    """The standard error of the optimum, and so of the gap."""
    cells, solution = world.reference
    if not isinstance(cells, Sample):
        return 0.0
    # From the cost of the best brain's mistakes, which keeps its digits beside a vast gap.
    cost = world.prior[:, None] * (world.payoff.max(axis=1, keepdims=True) - world.payoff)
    error = standard_error(cells, (cells.likelihood * cost[:, solution.choice]).sum(axis=0))
    return error + 8 * float(np.spacing(abs(solution.optimum))) * solution.senses_matter
