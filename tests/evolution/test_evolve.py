import random

import numpy as np
import pytest
from scipy import stats
from worlds import guessing, mushrooms, normal, plain_choices, plain_fitness, random_arrays, random_world

import evobrain as eb


@pytest.mark.parametrize("basis", ["table", "posterior"])
def test_random_worlds_converge_at_any_payoff_scale(basis):
    runs = []
    for seed in range(20):
        prior, likelihood, payoff = random_arrays(seed, states=2 + seed % 7, data=256, actions=5)
        runs.append(
            eb.evolve(
                eb.Encounter.from_arrays(prior, likelihood, payoff * 10.0 ** (seed % 9 - 4)), basis, seed=seed
            )
        )
    assert sum(bool(run["converged"]) for run in runs) >= 19
    assert all(
        run["converged"] == (run["optimum"] - run["best"] <= 1e-3 * (run["optimum"] - run["blind"]))
        for run in runs
    )


def test_without_selection_nothing_converges():
    assert not eb.evolve(
        random_world(0, data=256), "table", tournament_size=1, elite=0, generations=300, seed=1
    )["converged"]


@pytest.mark.parametrize("seed", range(3))
def test_mushrooms_converge(public_data, seed):
    assert eb.evolve(mushrooms(public_data), "linear", seed=seed)["converged"]


@pytest.mark.parametrize(
    "settings",
    [
        {"selection": "truncation"},
        {"selection": "proportional"},
        {"crossover": False},
        {"elite": 0},
        {"elite": 9},
        {"algorithm": "cma"},
        {"mutation_size": 0.2, "mutation_rate": 1},
    ],
)
def test_every_method_climbs_when_all_payoffs_are_negative(settings):
    prior, likelihood, payoff = random_arrays(3, data=64)
    run = eb.evolve(
        eb.Encounter.from_arrays(prior, likelihood, payoff - 100), "posterior", seed=1, **settings
    )
    assert run["converged"]
    assert run["generations"] > 0


def test_reported_figures_follow_from_the_reported_weights():
    features = np.random.default_rng(0).normal(size=(24, 4)) * [1, 1e-6, 1e6, 1] + [0, 0, 0, 50]
    run = eb.evolve(random_world(1), features, population=30, generations=12, seed=1)
    G = run["G"].values
    fitness = [plain_fitness(weights, features, G) for weights in run["population"].values]
    assert run["fitness"].values == pytest.approx(fitness, abs=1e-14)
    assert float(run["mean"]) == pytest.approx(np.mean(fitness), abs=1e-14)
    assert float(run["best"]) == pytest.approx(plain_fitness(run["weights"].values, features, G), abs=1e-14)
    assert run["choice"].values.tolist() == plain_choices(run["weights"].values, features)
    assert run["generation"].values.tolist() == list(range(13))
    assert run["best_history"][-1] == run["best"]
    assert np.all(np.diff(run["regret_history"]) <= 0)


def test_a_brain_on_a_continuous_sense_is_scored_by_its_own_threshold():
    run = eb.evolve("smoke-detector", "linear", population=6, generations=2, seed=3)
    brain, low, high = eb.load_brain(run), -20.0, 20.0
    assert brain.act({"rustle": [low, high]}).tolist() == ["stay", "flee"]
    for _ in range(60):
        middle = (low + high) / 2
        low, high = (middle, high) if brain.act({"rustle": middle})[0] == "stay" else (low, middle)
    fitness = -99 * stats.norm.sf(low) - 0.01 * (
        100 * stats.norm.sf(low - 2) + 10_000 * stats.norm.cdf(low - 2)
    )
    assert float(run["best"]) == pytest.approx(fitness, abs=1e-11)
    assert float(run["mean"]) == pytest.approx(float(run["fitness"].mean()))


def test_a_basis_that_cannot_express_the_optimum_does_not_converge():
    run = eb.evolve("mimicry", "linear", generations=60, seed=1)
    assert float(run["best"]) == pytest.approx(0.137019, abs=1e-6)
    assert not run["converged"]
    assert np.isnan(run["converged_at"])


@pytest.mark.parametrize(
    "basis",
    [
        "polynomial:2",
        "polynomial:6",
        "fourier:4",
        "radial:8",
        "posterior",
        "table",
        lambda d: {"1": 1, "x": d["pattern"], "xx": d["pattern"] ** 2},
    ],
)
def test_richer_bases_reach_the_optimum_of_mimicry(basis):
    assert eb.evolve("mimicry", basis, seed=1)["converged"]


def test_pairs_solve_what_linear_cannot():
    rows = {"state": ["a", "b", "b", "a"], "x": ["no", "no", "yes", "yes"], "y": [0, 1, 0, 1]}
    world = eb.from_table(rows, "state", guessing({})["actions"])
    assert [
        float(eb.evolve(world, basis, generations=20, seed=1)["best"]) for basis in ("linear", "pairs")
    ] == [0.75, 1]


def test_each_action_may_have_its_own_basis():
    run = eb.evolve("mimicry", {"attack": "polynomial:2", "ignore": "constant"}, seed=1)
    assert run["converged"]
    assert run["function"].values.tolist() == [
        "ignore: 1",
        "attack: 1",
        "attack: pattern",
        "attack: pattern^2",
    ]
    assert (run["weights"].values != 0).tolist() == [[True, False, False, False], [False, True, True, True]]


@pytest.mark.parametrize("basis", ["linear", "polynomial:3", "fourier:2", "radial:4"])
def test_units_do_not_matter(basis):
    def history(zero, unit):
        world = guessing({"x": {"a": normal(zero, unit), "b": normal(zero + unit, 2 * unit)}})
        return eb.evolve(world, basis, population=20, generations=3, seed=1)["mean_history"].values

    assert history(5e6, 1e3) == pytest.approx(history(0, 1e-7), abs=1e-6)


def test_conditioning_holds_beside_many_discrete_senses():
    bit = {"a": {"on": 0.6, "off": 0.4}, "b": {"on": 0.4, "off": 0.6}}
    world = guessing({**{f"bit{i}": bit for i in range(9)}, "x": {"a": normal(0, 1), "b": normal(1, 1)}})
    assert eb.evolve(world, population=16, generations=15, seed=1)["converged"]


def test_a_sampled_world_converges_on_a_fresh_sample():
    run = eb.evolve(eb.load("cue-combination", rho=0.8), "linear", seed=1)
    assert run["converged"]
    assert 0 < run["regret_error"] < run["tolerance"]


def test_when_senses_are_worthless_only_the_blind_action_converges():
    assert eb.evolve("rare-disease", seed=1)["regret"] == 0
    assert not eb.score(eb.brain("rare-disease", np.eye(2), "table"), "rare-disease")["converged"]
    dominated = guessing({"x": {"a": normal(0, 1), "b": normal(1, 1)}})
    dominated["actions"]["rest"] = {"a": 2, "b": 2}
    assert eb.evolve(dominated, "linear", seed=1)["converged"]


def test_a_catastrophic_action_does_not_loosen_the_target():
    world = eb.Encounter.from_arrays([0.5, 0.5], np.eye(2), [[0, 1], [0, -1e15]])
    assert not eb.score(eb.brain(world, np.zeros((2, 2)), "table"), world)["converged"]


def test_stopping_early_is_the_start_of_the_longer_run():
    short, long = (eb.evolve(random_world(2), seed=4, generations=limit) for limit in (None, 200))
    assert short["generations"] == short["converged_at"] == long["converged_at"] < long["generations"] == 200
    assert np.array_equal(short["mean_history"], long["mean_history"][: short.sizes["generation"]])


@pytest.mark.parametrize("algorithm", ["ga", "cma"])
def test_a_drawn_seed_repeats_the_run_and_global_generators_are_untouched(algorithm):
    before = random.getstate(), np.random.get_state()[1].tolist()
    first, second = (eb.evolve("berries", generations=3, algorithm=algorithm) for _ in range(2))
    assert not first["population"].equals(second["population"])
    assert eb.evolve("berries", generations=3, algorithm=algorithm, seed=int(first["seed"])).identical(first)
    assert (random.getstate(), np.random.get_state()[1].tolist()) == before


def test_cma_survives_a_long_run_on_a_plateau():
    assert eb.evolve("berries", "linear", algorithm="cma", population=8, generations=2000, seed=1)[
        "converged"
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"population": 1}, "population: expected a whole number from 2"),
        ({"populaton": 9}, "unknown setting 'populaton'"),
        ({"generations": -1}, "generations: expected"),
        ({"seed": 1.5}, "seed: expected"),
        ({"mutation_size": float("nan")}, "mutation_size: expected"),
        ({"algorithm": "cma", "elite": 3}, "elite has no effect"),
        ({"truncation": 0.5}, "truncation has no effect"),
        ({"basis": "cubic"}, "unknown basis 'cubic'"),
        ({"basis": "polynomial"}, "expected a whole number from 1 to 20"),
        ({"basis": np.ones((5, 2))}, r"expected shape \(6, functions\)"),
        ({"basis": {"eat": "linear"}}, "one for each action"),
        ({"basis": np.ones((6, 100)), "population": 10**7}, "past the limit"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(eb.InputError, match=message):
        eb.evolve("berries", **options)
