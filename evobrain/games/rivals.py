"""A contest as a world for a population: each brain's rivals are the population itself."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.evolving.brains import Brains
from evobrain.encounters.evolving.schedules import Schedule
from evobrain.encounters.genetics import Genetics
from evobrain.errors import InputError
from evobrain.evolution.genotypes import Latest, distinct
from evobrain.evolution.operators import at_least
from evobrain.foundations.probability import sampled_means
from evobrain.games.genotypes import Genotypes
from evobrain.games.model import Contest


@dataclass(frozen=True, eq=False)
class Conduct:
    """What any kind of brain does. Genotypes does the same faster, for plain brains."""

    chances: NDArray  # P(action | state), as (individuals, states, actions)
    strategy: NDArray

    def expected(self, contest: Contest, payoff: NDArray) -> NDArray:
        return np.einsum("bsa,sa->b", self.chances, contest.prior[:, None] * payoff)

    def sampled_payoffs(self, contest: Contest, pairings: int, stream: int) -> NDArray:
        chains = np.einsum(
            "s,bsa,sc->bsac", contest.prior, self.chances, self.chances.mean(axis=0)[contest.rival]
        )
        return sampled_means(chains, contest.payoff, pairings, np.random.default_rng(stream))

    def shares(self, contest: Contest) -> NDArray:
        return np.einsum("s,bsa->ba", contest.prior, self.chances)


class Rivals:
    """`baseline` is the default fitness that leaves no offspring."""

    def __init__(self, schedule: Schedule, brains: Brains, pairings: int | None) -> None:
        self.schedule, self.brains, self.pairings = schedule, brains, pairings
        home = schedule.world_at(0)
        for contest in schedule.worlds():
            if not np.array_equal(
                contest.world.cells.data[contest.occurring], home.world.cells.data[home.occurring]
            ):
                raise InputError(
                    "schedule: it changes which sense data a strategy covers, so one generation's could not be compared with another's"
                )
        self.baseline = (
            min(_baseline(contest, pairings is not None) for contest in schedule.worlds())
            - brains.highest_cost
        )
        self.play, self._floor = Latest(self._play), None
        self.payoff_against = Latest(
            lambda strategy, generation: schedule.world_at(generation).payoff_against(strategy)
        )
        plain = isinstance(brains.weighing, Genetics) and not (brains.softmax or brains.prices)
        self._terms = brains.weighing.terms.at(home.occurring) if plain else None  # type: ignore[union-attr]

    def select_above(self, baseline: float | None) -> None:
        """A ruinous action or a costly gene may fall below the default baseline. A higher one must be below all."""
        can_fall = self.brains.encoding.is_costly
        can_fall |= not all(contest.viable.all() for contest in self.schedule.worlds())
        self._floor = baseline if can_fall and baseline is not None and baseline <= self.baseline else None  # type: ignore[assignment]

    def fitness(self, genomes: NDArray, generation: int, stream: int) -> NDArray:
        if self.pairings is None:
            earned = self.net_payoffs(genomes, generation)
        else:
            earned = self.play(genomes, generation).sampled_payoffs(
                self.schedule.world_at(generation), self.pairings, stream
            )
            earned = self.brains.after_prices(genomes, earned)
        earned = self.brains.encoding.after_costs(genomes, earned)
        return earned if self._floor is None else at_least(self._floor, earned)

    def net_payoffs(self, genomes: NDArray, generation: int, strategy: NDArray | None = None) -> NDArray:
        """Expected, against a strategy that is by default the brains' own."""
        play = self.play(genomes, generation)
        payoff = self.payoff_against(play.strategy if strategy is None else strategy, generation)
        earned = play.expected(self.schedule.world_at(generation), payoff)
        return self.brains.after_prices(genomes, earned)

    def best_replies(self, contest: Contest, strategy: NDArray) -> list[float]:
        """The most that a rare mutant with each body earns, net of its price."""
        payoff, replies = contest.prior[:, None] * contest.payoff_against(strategy), []
        for body in self.brains.bodies:
            world = self.brains.sensed(contest.world, body)
            G = world.cells.likelihood.T @ payoff
            replies.append(
                G.max(axis=1).sum() - body.least_regret(world, G.max(axis=1, keepdims=True) - G) - body.price
            )
        return replies

    def _play(self, genomes: NDArray, generation: int) -> Genotypes | Conduct:
        brains, contest = self.brains, self.schedule.world_at(generation)
        if self._terms is not None:
            genes = brains.encoding.decode(genomes)
            return Genotypes.of(self._terms, brains.weighing.by_action(genes))  # type: ignore[union-attr]
        kinds, kind = distinct(genomes)
        strategy = brains.strategy(contest.world, kinds, np.bincount(kind) / len(kind))[contest.occurring]
        return Conduct(brains.conduct(contest.world, kinds)[kind], strategy)


def _baseline(contest: Contest, sampled: bool) -> float:
    """As far below the lowest fitness of a viable action as the highest is above it.

    So none leaves over twice another's offspring. Stronger selection overshoots from one generation to
    the next, and spirals out from ESSs such as that of good rock-paper-scissors.
    """
    payoff, prior = contest.payoff_among(), contest.prior[contest.prior > 0]
    lows, highs = payoff.min(axis=(1, 2)), payoff.max(axis=(1, 2))
    low, high = (lows.min(), highs.max()) if sampled else (prior @ lows, prior @ highs)
    return float(low - (max(high - low, 1e-12 * abs(low)) or 1))
