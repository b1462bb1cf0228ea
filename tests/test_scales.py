"""An unreachable state, or a dominated action with a huge penalty, changes no answer of any study."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq
from scipy.stats import norm
from worlds import normal, random_arrays

import evobrain as eb

ADDED = st.sampled_from(["state", "action"])
PENALTIES = st.sampled_from([1e3, 1e6, 1e9, 1e12])
SEEDS = st.integers(0, 10_000)


def same(first, second, *names, **tolerance):
    for name in names:
        one, other = first[name].values, second[name].values
        other = other[tuple(slice(size) for size in one.shape)]
        assert (
            (one == other).all()
            if one.dtype.kind in "OUb"
            else other == pytest.approx(one, nan_ok=True, **tolerance or {"abs": 1e-9})
        ), name


def encounters(seed, added, penalty):
    prior, likelihood, payoff = random_arrays(seed, states=3, data=5, actions=2)
    plain = eb.Encounter.from_arrays(prior, likelihood, payoff, data=range(5))
    if added == "action":
        payoff = np.c_[payoff, -penalty * np.array([1, 1.3, 1.7])]
    else:
        prior, likelihood, payoff = (
            np.r_[prior, 0],
            np.r_[likelihood, likelihood[:1, ::-1]],
            np.r_[payoff, [[-penalty, penalty]]],
        )
    return plain, eb.Encounter.from_arrays(prior, likelihood, payoff, data=range(5))


@settings(max_examples=20)
@given(SEEDS, ADDED, PENALTIES)
def test_encounters(seed, added, penalty):
    worlds = encounters(seed, added, penalty)

    def both(study, *names, **tolerance):
        same(*map(study, worlds), *names, **tolerance)

    def rule(data):
        return np.where(data["datum"] < 2, "0", "1")

    def line(world, rows):
        return np.array([*rows, [-1e3, 0]][: len(world.actions)])

    both(eb.solve, "optimum", "blind", "gap", "perfect_information", "choice")
    both(lambda world: eb.score(rule, world), "fitness", "regret", "converged")
    both(lambda world: eb.evolve(world, "table", generations=60, seed=1), "best", "converged")
    both(lambda world: eb.landscape(world, "linear", seed=1), "basis_optimum")
    both(lambda world: eb.rays(world, "table", count=5, seed=1), "passed")
    both(
        lambda world: eb.scan(
            world, line(world, [[0, 0], [-1.5, 1]]), line(world, [[0, 0], [2.2, -1]]), basis="linear"
        ),
        "fitness",
        "breakpoints",
    )
    both(eb.sense_worth, "worth", "alone")
    both(lambda world: eb.wrong_prior(world, "0", [0.1, 0.9]), "regret")
    for brain in (rule, eb.solve(worlds[0])):
        both(
            lambda world, brain=brain: eb.implied_prior(brain, world),
            "bayesian",
            "lowest",
            "highest",
            abs=1e-5,
        )
    both(lambda world: eb.evolve(world, percepts=2, generations=0, seed=1), "free_optimum", "ordered_optimum")
    both(lambda world: eb.evolve(world, prices={"datum": 0.01}, generations=0, seed=1), "optimum")
    both(eb.atoms, "information")
    both(eb.factors, "entropy")
    if eb.solve(worlds[0])["gap"] > 0:
        both(
            lambda world: eb.evolve(world, encounters=50, generations=0, seed=1),
            "baseline",
            "tolerance",
            "optimum",
        )


def test_a_scan_out_of_a_ruinous_brain_ends_at_the_optimum():
    world = encounters(1, "action", 1e12)[1]
    scanned = eb.scan(world, np.outer([0, 0, 1], np.ones(5)), basis="table")
    assert scanned["first"] < -1e12 and scanned["last"] == scanned["optimum"]


@pytest.mark.parametrize("options", [{"encounters": 50}, {"stochastic": True}])
def test_lives_converge_beside_a_ruinous_action(options):
    world = eb.provenance(eb.solve("red-berries"))["model"]
    world["actions"]["die"] = dict.fromkeys(world["states"], -1e12)
    run = eb.evolve(world, "table", generations=600, seed=1, **options)
    assert run["mean_regret"] < run["tolerance"] or not run["converged"]
    assert run["regret"] < run["tolerance"] and (run["converged"] or "stochastic" in options)


def test_a_rare_deadly_state_has_its_prior_read_out():
    world = eb.Encounter.from_arrays([1 - 1e-9, 1e-9], [[0.8, 0.2], [0.2, 0.8]], [[1, 0], [-1e9, 0]])
    reading = eb.implied_prior(eb.solve(world), world).isel(state=1)
    assert reading["bayesian"] and [reading["lowest"], reading["highest"]] == pytest.approx(
        [0.25e-9, 4e-9], rel=1e-3
    )
    assert not eb.implied_prior(eb.brain(world, [[0, 1], [1, 0]], "table"), world)["bayesian"]


def contests(seed, added, penalty):
    a, b = np.random.default_rng(seed).integers(1, 5, 2).tolist()
    matrix = [[-a, b + 1], [0, 1]]
    plain = {"contest": {"actions": ["hawk", "dove"], "payoff": matrix}}
    if added == "action":
        return plain, {
            "contest": {
                "actions": ["hawk", "dove", "die"],
                "payoff": [[*matrix[0], 2], [*matrix[1], 1], [-penalty] * 3],
            }
        }
    payoff = {"usual": matrix, "never": [[-penalty, 0], [penalty, 0]]}
    return plain, {"states": {"usual": 1, "never": 0}, "contest": plain["contest"] | {"payoff": payoff}}


@settings(max_examples=8)
@given(SEEDS, ADDED, PENALTIES)
def test_contests(seed, added, penalty):
    games = contests(seed, added, penalty)
    same(*map(eb.ess, games), "strategy", "stability", "payoff")
    same(*map(eb.replicator, games), "strategy", "time", abs=1e-6)
    same(*(eb.replicator(game, mutation_rate=1e-4) for game in games), "strategy", abs=2e-3)
    same(*(eb.fixation(game, 20) for game in games), "fixation")
    for options in ({}, {"encounters": 5}):
        runs = [eb.evolve(game, generations=600, seed=1, **options) for game in games]
        same(*runs, "share", "tolerance", "converged", abs=0.03)


def environments(seed, added, penalty, hidden):
    rng = np.random.default_rng(seed)
    moves, rewards, shown = (
        rng.dirichlet(np.ones(3), (2, 3)),
        rng.normal(size=(3, 2)),
        rng.dirichlet(np.ones(2), (2, 3)),
    )
    made = [(moves, rewards, shown)]
    if added == "action":
        made.append((moves[[0, 1, 0]], np.c_[rewards, -penalty * rng.uniform(1, 2, 3)], shown[[0, 1, 0]]))
    else:
        wider = np.pad(moves, ((0, 0), (0, 1), (0, 1)))
        wider[:, 3, 3] = 1
        made.append((wider, np.r_[rewards, [[-penalty] * 2]], shown[:, [0, 1, 2, 0]]))
    return [
        eb.Environment.from_arrays(*arrays[: 2 + hidden], start=0, discount=0.3 if hidden else 0.9)
        for arrays in made
    ]


@settings(max_examples=10)
@given(SEEDS, ADDED, PENALTIES, st.booleans())
def test_environments(seed, added, penalty, hidden):
    worlds = environments(seed, added, penalty, hidden)
    for terms in [{"horizon": 4}, {}] + [{"average": True}] * (not hidden):
        same(*(eb.solve(world, **terms) for world in worlds), "optimum", "upper_bound", abs=1e-7)
    runs = [eb.evolve(world, "memoryless", generations=30, seed=1) for world in worlds]
    same(*runs, "best", "regret", "tolerance", "converged", abs=1e-7)
    same(*(eb.landscape(world) for world in worlds), "basis_optimum", "verdict")
    same(*map(eb.classify, worlds), "class", "ergodic", "traps", "single_peak")
    if added == "state":  # learners would try a ruinous action
        same(
            *(eb.compare(world, ["random", "q"], cycles=300, lives=10, seed=1) for world in worlds),
            "pareto",
            "reward",
        )


def test_a_penalty_out_of_reach_does_not_excuse_a_bad_learner():
    steps = [
        {"state": "s", "action": "a", "reward": 1},
        {"state": "s", "action": "b"},
        {"state": "never", "reward": -100},
    ]
    world = {"environment": {"states": ["s", "never"], "actions": ["a", "b"], "start": "s", "steps": steps}}
    assert eb.compare([world], ["random", "q"], cycles=2000, lives=20, seed=1)["pareto"].values.tolist() == [
        "dominated",
        "optimal",
    ]


@pytest.mark.parametrize("death", [1e9, 1e12])
def test_a_value_keeps_its_digits_beside_a_death_penalty(death):
    def world(risk):
        return eb.Environment.from_arrays(
            [[[1 - risk, risk], [0, 1]], [[0, 1], [0, 1]]], [[0, 0], [-death] * 2], discount=0.9, start=0
        )

    assert eb.solve(world(0))["optimum"] == 0
    assert float(eb.solve(world(1e-13))["optimum"]) == pytest.approx(-90e-13 * death, rel=1e-7)
    doomed = eb.Environment.from_arrays(
        [[[0.5, 0.5], [0, 1]]] * 2, [[1, 1], [-death] * 2], discount=0.95, start=0
    )
    run = eb.evolve(doomed, seed=1)
    assert run["converged"] and run["regret"] == 0


def test_a_contest_on_a_continuous_sense_is_held_to_its_equilibrium():
    """Johnson and Fowler's overconfidence, where a wrong threshold gives a mutant hardly any advantage."""
    leads = norm.ppf((np.arange(40) + 0.5) / 40, scale=2**0.5)
    states = dict(zip(map(str, range(40)), leads.tolist(), strict=True))
    payoff = {state: [[4 * (lead > 0) - 1, 4], [0, 0]] for state, lead in states.items()}
    game = {
        "states": dict.fromkeys(states, 1 / 40),
        "senses": {"lead": {state: normal(lead, 1) for state, lead in states.items()}},
        "contest": {
            "actions": ["claim", "yield"],
            "rival": dict(zip(states, reversed(states), strict=True)),
            "payoff": payoff,
        },
    }
    bias = brentq(
        lambda k: (
            norm.pdf(leads + k) @ (norm.cdf(k - leads) * (4 * (leads > 0) - 1) + 4 * norm.sf(k - leads))
        ),
        -4,
        5,
    )
    run = eb.evolve(game, "linear", population=1024, generations=600, seed=1)
    assert float(run["probability"] @ run["nearest"][:, 0]) == pytest.approx(
        norm.cdf(leads + bias).mean(), abs=3e-3
    )
    assert run["advantage"] < run["tolerance"] and run["distance"] > 0.03 and not run["converged"]
