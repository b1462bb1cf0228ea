"""Brains that choose at random, and long-run growth."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

import evobrain as eb
from evobrain.encounters.bases.fitting import fit_basis
from evobrain.encounters.lives.growth import best_hedge
from evobrain.encounters.lives.habitats import Habitat


def random_arrays(rng):
    states, data, actions = rng.integers(1, 5, 3)
    offspring = rng.random((states, actions)) * (rng.random((states, actions)) < 0.6)
    offspring[np.arange(states), rng.integers(actions, size=states)] += 1
    return rng.dirichlet(np.ones(states)), rng.dirichlet(np.ones(data), states), offspring


@given(st.integers(0, 2**32))
def test_the_kernels_choose_as_numpy_does(seed):
    rng = np.random.default_rng(seed)
    world = eb.Encounter.from_arrays(*random_arrays(rng))
    functions = rng.normal(size=(len(world.cells.data), 3))
    habitat = Habitat(world, world.channels, fit_basis(world, functions), softmax=True)
    weights, shares = (
        rng.choice([1, 1000]) * rng.normal(size=(4, len(world.actions), 3)),
        rng.dirichlet(np.ones(4)),
    )
    chances = softmax(functions @ weights.transpose(0, 2, 1), axis=2)
    assert habitat.conduct(weights) == pytest.approx(world.cells.likelihood @ chances)
    assert habitat.strategy(weights, shares) == pytest.approx(np.tensordot(shares, chances, 1))
    habitat.softmax, chances = False, np.eye(len(world.actions))[chances.argmax(axis=2)]
    assert habitat.conduct(weights) == pytest.approx(world.cells.likelihood @ chances)


@given(st.integers(0, 2**32))
def test_the_best_hedge_is_where_slow_reweighting_leads(seed):
    prior, likelihood, offspring = random_arrays(np.random.default_rng(seed))

    def yields(strategy):
        return (likelihood @ strategy * offspring).sum(axis=1)

    slow = np.full((likelihood.shape[1], offspring.shape[1]), 1 / offspring.shape[1])
    for _ in range(500):
        slow *= likelihood.T @ ((prior / yields(slow))[:, None] * offspring)
        slow /= slow.sum(axis=1, keepdims=True)
    hedge = best_hedge(prior, likelihood, offspring)
    assert hedge.shortfall < 1e-9 and hedge.strategy.sum(axis=1) == pytest.approx(1)
    assert hedge.growth == pytest.approx(np.prod(yields(hedge.strategy) ** prior))
    assert -1e-9 <= hedge.growth / np.prod(yields(slow) ** prior) - 1 < 2e-3


@pytest.mark.parametrize(("bad", "chance"), [(0, 0.75), (0.5, 0.85)])
def test_hedging_evolves_in_shared_states(bad, chance):
    run = eb.evolve(eb.load("bet-hedging", bad=bad), shared=True, seed=3)
    assert run["optimal_strategy"].values[0, 0] == pytest.approx(chance)
    assert run["strategy"].values[0, 0] == pytest.approx(chance, abs=0.04)
    growth = (3 * chance + bad * (1 - chance)) ** 0.75 * (bad * chance + 3 * (1 - chance)) ** 0.25
    assert float(run["optimum"]) == pytest.approx(growth)
    assert float(run["requirement"]) == pytest.approx(3**0.75 * bad**0.25)
    assert run["requirement"] < run["mean"] <= run["optimum"]
    assert eb.load_brain(run).softmax


def test_it_does_not_in_separate_states_or_by_rank():
    separate = eb.evolve("bet-hedging", stochastic=True, encounters=1, generations=500, seed=3)
    assert separate["strategy"].values[0, 0] > 0.98 and separate["optimum"] == 2.25 and separate["converged"]
    ranked = eb.evolve("bet-hedging", shared=True, selection="tournament", generations=300, seed=3)
    assert ranked["strategy"].values[0, 0] > 0.98 and not ranked["converged"]


def test_the_baseline_changes_the_best_hedge():
    run = eb.evolve(eb.load("bet-hedging", good=2.5), shared=True, baseline=-0.5, generations=0, seed=1)
    assert run["optimal_strategy"].values[0, 0] == pytest.approx(0.85)
    with pytest.raises(eb.InputError, match="every lineage dies out"):
        eb.evolve(eb.load("bet-hedging", good=0), shared=True)
