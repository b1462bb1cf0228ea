"""Knocking out, pricing and squeezing senses."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr

import evobrain as eb
from evobrain.encounters.evolving.percepts import Perception, best_free_map, least_ordered_regret
from evobrain.encounters.switches import smooth_switches, switches


def test_a_knocked_out_sense_is_as_if_never_written():
    written = eb.load("berries").recipe
    written["senses"].pop("smell")
    assert np.array_equal(eb.solve(eb.without("berries", "Smell"))["G"], eb.solve(written)["G"])
    assert eb.solve(eb.without("berries", "smell", "colour"))["optimum"] == eb.solve("berries")["blind"]


def test_a_column_is_summed_out_of_a_table():
    rng = np.random.default_rng(0)
    rows = {
        "kind": rng.choice(["a", "b"], 60),
        "x": rng.choice([1, 2, np.nan], 60),
        "y": rng.choice(["u", "v"], 60),
    }
    actions = {"left": {"a": 1, "b": 0}, "right": {"a": 0, "b": 1}}
    lacking = eb.without(eb.from_table(rows, "kind", actions), "y")
    assert pytest.approx(eb.from_table(rows, "kind", actions, senses=["x"]).solution.G) == lacking.solution.G


def test_the_worth_of_correlated_cues():
    senses = eb.sense_worth(eb.load("cue-combination", rho=0.8))
    alone = ndtr([1, 0.5])
    assert senses["alone"].values == pytest.approx(alone - 0.5)
    assert senses["worth"].values == pytest.approx(0.868224 - alone[::-1], abs=1e-4)


@pytest.mark.parametrize(("price", "kept"), [(0.24, True), (0.28, False)])
def test_a_sense_is_kept_while_it_is_worth_its_price(price, kept):
    assert float(eb.sense_worth("berries")["worth"].sel(sense="smell")) == pytest.approx(0.259)
    run = eb.evolve("berries", prices={"smell": price}, generations=60, seed=2)
    smell = run.sel(sense="smell")
    assert smell["kept"] == smell["optimal_kept"] == kept and abs(smell["kept_share"] - kept) < 0.1
    assert float(run["best"]) == pytest.approx(max(0.399 - price, 0.14)) and run["converged"]
    assert float(eb.score(run, "berries")["fitness"]) == pytest.approx(float(run["best"]) + price * kept)


@given(st.integers(0, 2**32), st.integers(1, 3))
def test_percepts_against_every_map(seed, percepts):
    rng = np.random.default_rng(seed)
    loss = rng.random((5, 4))

    def regret(labels):
        return sum(loss[np.array(labels) == percept].sum(axis=0).min() for percept in range(percepts))

    maps = {labels: regret(labels) for labels in product(range(percepts), repeat=len(loss))}
    assert loss[np.arange(5), best_free_map(loss, percepts)].sum() == pytest.approx(min(maps.values()))
    in_order = [value for labels, value in maps.items() if list(labels) == sorted(labels)]
    assert least_ordered_regret(loss, percepts) == pytest.approx(min(in_order))


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("ordered", [True, False])
def test_percepts_beside_another_sense_agree_with_listing_every_brain(seed, ordered):
    rng, states = np.random.default_rng(seed), ["a", "b", "c", "d"]

    def sense(levels):
        return {
            state: dict(zip(levels, rng.dirichlet(np.ones(len(levels))), strict=True)) for state in states
        }

    actions = {action: dict(zip(states, rng.normal(size=4), strict=True)) for action in "xy"}
    world = eb.load(
        {
            "states": dict.fromkeys(states, 0.25),
            "senses": {"size": sense("1234"), "task": sense("pq")},
            "actions": actions,
        }
    )
    G, perception = (
        world.solution.G.reshape(4, 2, 2),
        Perception(world, "size", 2, 1 if ordered else 4, ordered, False),
    )
    maps = [np.array(seen) for seen in np.ndindex(2, 2, 2, 2) if not ordered or list(seen) == sorted(seen)]
    best = max(sum(G[seen == percept].sum(axis=0).max(axis=1).sum() for percept in (0, 1)) for seen in maps)
    assert world.solution.optimum - perception.least_regret(world.solution.loss) == pytest.approx(best)

    genes = 5 * rng.normal(size=(1, perception.genes))
    action, percept = perception.weights(genes)[0].argmax(axis=0), perception.seen(genes)[0].reshape(4, 2)
    assert perception.fitness(genes)[0] == pytest.approx(world.solution.G[np.arange(8), action].sum())
    assert (percept[:, 0] == percept[:, 1]).all() and (not ordered or (np.diff(percept[:, 0]) >= 0).all())


def test_a_band_evolves_and_beats_every_ordered_map():
    free = eb.evolve("resource", percepts=2, seed=9)
    ordered = eb.evolve("resource", percepts=2, ordered=True, generations=50, seed=9)
    assert free["converged"] and ordered["converged"]
    assert ordered["best"] <= ordered["optimum"] + 1e-12 < free["best"] - 0.9
    amounts = free["sense_data"].values[:, 0]
    little, middling, much = free["percept"].values[np.searchsorted(amounts, [1, 5, 9])]
    assert little == much != middling
    assert float(eb.score(free, "resource")["fitness"]) == pytest.approx(float(free["best"]))


@given(st.integers(0, 10**6), st.booleans())
def test_secants_find_the_switches_that_bisection_does(seed, stepped):
    rng = np.random.default_rng(seed)
    curves = rng.normal(size=(40, 3, 3))  # a parabola for each action

    def scores(owner, x):
        return np.einsum("dap,dp->da", curves[owner], np.vander(np.round(x, 1) if stepped else x, 3))

    def choose(owner, x):
        return scores(owner, x).argmax(axis=1)

    def lead(owner, x, one, other):
        return np.subtract(*(scores(owner, x)[np.arange(len(x)), action] for action in (one, other)))

    owner, low = np.arange(40).repeat(400), np.tile(np.arange(-2, 2, 0.01), 40)
    brackets = np.array([owner, low, low + 0.01, choose(owner, low), choose(owner, low + 0.01)], object)
    brackets = [np.array(row.tolist()) for row in brackets[:, brackets[3] != brackets[4]]]
    fast, slow = (
        sorted(zip(*found, strict=True))
        for found in (smooth_switches(choose, lead, *brackets), switches(choose, *brackets))
    )
    assert len(slow) > 10 and np.array(fast) == pytest.approx(np.array(slow), abs=1e-12)
