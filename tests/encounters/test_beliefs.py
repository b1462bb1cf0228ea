"""Learning, implied and wrong priors, and rules."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr, roots_jacobi

import evobrain as eb
from evobrain.encounters.lives import priors


def random_arrays(rng, data):
    states, actions = rng.integers(2, 4, 2)
    return (
        rng.dirichlet(np.ones(states)),
        rng.dirichlet(np.ones(data), states),
        rng.normal(size=(states, actions)),
    )


@given(st.integers(0, 2**32), st.integers(1, 3), st.integers(0, 4))
def test_counts_are_whole_sequences_with_the_order_forgotten(seed, levels, observations):
    prior, likelihood, payoff = random_arrays(np.random.default_rng(seed), levels)
    slow, optimum = Counter(), 0
    for sequence in product(range(levels), repeat=observations):
        chances = likelihood[:, list(sequence)].prod(axis=1)
        slow[tuple(sequence.count(level) for level in range(levels))] += chances
        optimum += (prior * chances @ payoff).max()
    world = eb.repeated(eb.Encounter.from_arrays(prior, likelihood, payoff), observations)
    assert pytest.approx(np.array([slow[tuple(row)] for row in world.cells.data])) == world.cells.likelihood.T
    assert world.solution.optimum == pytest.approx(optimum)


def test_the_data_grow_polynomially():
    assert len(eb.repeated("berries", 20).cells.data) == 21 * (21 * 22 // 2)
    solved = eb.solve(eb.repeated("red-berries", 10_000))
    assert float(solved["optimum"]) == pytest.approx(float(solved["perfect_information"]))
    with pytest.raises(eb.InputError, match="past the limit"):
        eb.repeated("berries", 10**6)
    with pytest.raises(eb.InputError, match="only a sense with levels"):
        eb.repeated("smoke-detector", 2)


def test_bayesian_updating_evolves_with_the_worlds_prior():
    points, weights = roots_jacobi(8, 5, 1)  # Beta(2, 6)
    theta, estimates = (points + 1) / 2, np.arange(92) / 91
    loss = (theta[:, None] - estimates) ** 2
    world = eb.repeated(eb.Encounter.from_arrays(weights / weights.sum(), np.c_[1 - theta, theta], -loss), 5)
    run = eb.evolve(world, generations=400, seed=7)
    successes = run["sense_data"].sel(sense="datum_1").values
    assert estimates[run["choice"]] == pytest.approx((2 + successes) / 13, abs=0.012)
    assert -float(run["optimum"]) == pytest.approx(1 / 78)
    flat = eb.score(lambda seen: 13 * (1 + seen["datum_1"]), world)
    assert -float(flat["fitness"]) == pytest.approx(0.023810, abs=1e-6)
    assert -float(run["blind"]) == pytest.approx(0.020833, abs=1e-5)


@given(st.integers(0, 2**32))
def test_a_bayesians_prior_lies_in_the_range_read_out(seed):
    rng = np.random.default_rng(seed)
    prior, likelihood, payoff = random_arrays(rng, 8)
    believed = rng.dirichlet(np.ones(len(prior)))
    bayesian = eb.solve(eb.Encounter.from_arrays(believed, likelihood, payoff))
    reading = eb.implied_prior(bayesian, eb.Encounter.from_arrays(prior, likelihood, payoff))
    assert reading["bayesian"]
    assert np.all((reading["lowest"] - 1e-9 <= believed) & (believed <= reading["highest"] + 1e-9))
    assert (
        eb.score(bayesian, eb.Encounter.from_arrays(reading["implied"], likelihood, payoff))["regret"] < 1e-8
    )


def test_a_learner_keeps_the_prior_of_the_world_that_it_evolved_in():
    home, away = (eb.repeated(eb.load("red-berries", risk=risk), 30) for risk in (0.2, 0.6))
    run = eb.evolve(home, "linear", encounters=100, generations=300, seed=4)
    assert run["converged"] and run["converged_at"] > 0
    reading = eb.implied_prior(run, away).sel(state="poisonous")
    assert reading["bayesian"] and 0.1 < reading["lowest"] < 0.2 < reading["highest"] < 0.3
    assert eb.score(run, away)["regret"] > 0.02


def test_a_perverse_rule_has_no_prior():
    reading = eb.implied_prior(lambda d: np.where(d["rustle"] > 1, "stay", "flee"), "smoke-detector")
    assert not reading["bayesian"] and reading["unexplained"] > 1 and "No prior" in reading.attrs["notes"]


def smoke_fitness(threshold):
    return -99 * ndtr(-threshold) - ndtr(2 - threshold) - 100 * ndtr(threshold - 2)


def test_a_rule_and_a_wrong_prior_are_scored_exactly():
    rule = eb.score(lambda d: np.where(d["rustle"] > 0.3217, "flee", "stay"), "smoke-detector")
    assert float(rule["fitness"]) == pytest.approx(smoke_fitness(0.3217), rel=1e-9)
    assert float(eb.score(lambda d: "flee", "smoke-detector")["fitness"]) == pytest.approx(-100)
    believed = np.array([0.0003, 0.01, 0.2])
    expected = smoke_fitness(1 + np.log((1 - believed) / believed / 99) / 2)
    for about in (None, "predator", "p"):
        curve = eb.wrong_prior("smoke-detector", about, believed)
        assert curve["fitness"].values == pytest.approx(expected, rel=1e-9) and curve["truth"] == 0.01


def test_any_parameter_can_be_mistaken():
    curve = eb.wrong_prior(eb.load("cue-combination", rho=0.8), "rho", [0, 0.8])
    assert curve["fitness"].values == pytest.approx([0.808679, 0.868224], abs=1e-4)


@pytest.mark.parametrize(
    "rule", [lambda d: d["rustle"] > 1, lambda d: None, lambda d: ["flee"], lambda d: "hide", lambda d: 0]
)
def test_a_rule_must_name_an_action_for_each_datum(rule):
    with pytest.raises(eb.InputError, match="rule: expected it to return names of actions"):
        eb.score(rule, "smoke-detector")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["wolf"], "unknown state or parameter"), (["p"], "values of p"), (["safe", [2]], "from 0 to 1")],
)
def test_bad_beliefs(arguments, message):
    with pytest.raises(eb.InputError, match=message):
        eb.wrong_prior("smoke-detector", *arguments)


def test_each_result_is_saved_and_drawn(tmp_path):
    results = (
        eb.wrong_prior("berries"),
        eb.implied_prior(eb.solve("berries"), "berries"),
        eb.sense_worth("berries"),
    )
    for result in results:
        assert eb.load_result(eb.save(result, tmp_path / "result.nc", overwrite=True)).identical(result)
        assert eb.plot(result).axes[0].lines


@pytest.mark.parametrize("slips", [0, 0.1])
def test_grouping_the_data_changes_no_prior(monkeypatch, slips):
    rng = np.random.default_rng(5)
    likelihood, payoff = rng.dirichlet(np.ones(600), 4), np.eye(4, 3) + rng.normal(0, 0.1, (4, 3))
    choice = (likelihood.T * [0.1, 0.2, 0.3, 0.4] @ payoff).argmax(axis=1)
    choice = np.where(rng.random(600) < slips, rng.integers(3, size=600), choice)
    grouped = priors.read_prior(likelihood, payoff, choice)
    monkeypatch.setattr(priors, "MOST_APART", 600)
    apart = priors.read_prior(likelihood, payoff, choice)
    assert grouped.bayesian == apart.bayesian == (not slips)
    assert np.r_[grouped.lowest, grouped.highest] == pytest.approx(
        np.r_[apart.lowest, apart.highest], abs=1e-6
    )
