"""Contests: updates a second beside EGTtools, the cost of a generation, and exact solving.

An update gives one individual a strategy, chosen by payoff against the current population and open to
mutation. In EGTtools that is one pairwise-comparison step. Here it is one child: selected, mutated and
evaluated as a brain. Our times are for whole calls of eb.evolve, report included.
"""

import numpy as np
from harness import report, timed

import evobrain as eb

HAWK_DOVE = eb.load("hawk-dove")


def ours(population, updates=2 * 10**7):
    generations = min(updates // population, 20_000)
    seconds, _ = timed(eb.evolve, HAWK_DOVE, population=population, generations=generations, seed=1)
    return population * generations / seconds


def egttools(population, steps=10**6):
    try:
        from egttools import games, numerical
    except ImportError:
        return np.nan
    game = games.Matrix2PlayerGameHolder(2, HAWK_DOVE.payoff[0])
    process = numerical.PairwiseComparisonNumerical(population, game, 10**6)
    start = np.array([population // 2] * 2, np.uint64)
    return steps / timed(process.evolve, steps, 1.0, 1e-4, start)[0]


def solving(name, matrices):
    games = [{"contest": {"actions": list(map(str, range(len(m)))), "payoff": m}} for m in matrices]
    seconds, results = zip(*(timed(eb.ess, game) for game in games), strict=True)
    return {
        "payoffs": name,
        "strategies": len(matrices[0]),
        "games": len(games),
        "most_equilibria": max(result.sizes["equilibrium"] for result in results),
        "median_seconds": np.median(seconds),
        "most_seconds": max(seconds),
    }


ours(100, 1000)  # compile
rows = []
for population in (100, 1_000, 8_192, 100_000, 1_000_000):
    mine, theirs = (max(rate(population) for _ in range(2)) for rate in (ours, egttools))
    rows.append(
        {
            "population": population,
            "nanoseconds_an_update": 1e9 / mine,
            "updates_a_second": mine,
            "egttools": theirs,
            "ratio": mine / theirs,
        }
    )
report("contest_updates", rows)

rng = np.random.default_rng(2027)
solving("", [np.eye(7)])  # import the solver
report(
    "contest_solving",
    [
        solving("normal", rng.normal(size=(30, 12, 12))),
        solving("0 to 9", rng.integers(10, size=(30, 12, 12))),
        solving("0 to 2", rng.integers(3, size=(30, 12, 12))),
        solving("normal", rng.normal(size=(5, 21, 21))),
        solving("identity", [np.eye(12)]),
    ],
)
