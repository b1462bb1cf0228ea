"""Sampled lives, schedules and samplers."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import evobrain as eb
from evobrain.encounters.bases.fitting import fit_basis
from evobrain.encounters.lives import kernel
from evobrain.encounters.lives.habitats import Habitat
from evobrain.encounters.lives.offspring import lowest_life
from evobrain.encounters.lotteries import Lotteries
from evobrain.foundations import compilation
from evobrain.foundations.draws import random_bits, stream_key

seeds = st.integers(0, 2**32)


def random_habitat(rng):
    states, data, actions, outcomes = rng.integers(1, 5, 4)
    likelihood = rng.dirichlet(np.ones(3 * data), states) * (rng.random((states, 3 * data)) < 0.7)
    likelihood[:, 0] += 1 - likelihood.sum(axis=1)
    lotteries = Lotteries(
        rng.dirichlet(np.ones(outcomes), (states, actions)), rng.normal(size=(states, actions, outcomes))
    )
    world = eb.Encounter.from_arrays(rng.dirichlet(np.ones(states)), likelihood, lotteries.payoff)
    world = replace(world, lotteries=lotteries)
    return Habitat(world, world.channels, fit_basis(world, rng.normal(size=(3 * data, 3))))


def slow_life(habitat, weights, brain, encounters, stream):
    keep, events = habitat._events
    world, key, total = habitat.world, np.uint64(stream_key(stream, brain)), 0.0
    for i in range(encounters):
        bits, luck = int(random_bits(key, 2 * i)), int(random_bits(key, 2 * i + 1))
        slot = bits % len(keep)
        row, datum = divmod(int(events[2 * slot + (bits >= int(keep[slot]))]), 2**32)
        state, action = row // len(world.actions), (weights[brain] @ habitat.terms.matrix()[datum]).argmax()
        outcome = np.searchsorted(world.outcomes.chances[state, action].cumsum(), luck / 2**64)
        total += world.outcomes.values[state, action, outcome]
    return total / encounters


@given(seeds, st.sampled_from([1, 2, 20, 300]))
def test_the_kernel_lives_as_its_slow_twin(seed, encounters):
    rng = np.random.default_rng(seed)
    habitat = random_habitat(rng)
    weights = rng.normal(size=(2, len(habitat.world.actions), 3))
    assert habitat.lived(weights, encounters, seed)[1] == pytest.approx(
        slow_life(habitat, weights, 1, encounters, seed)
    )


@given(seeds, st.sampled_from([1, 50]))
def test_lives_have_the_mean_and_variance_of_the_causal_chain(seed, encounters):
    rng = np.random.default_rng(seed)
    habitat = random_habitat(rng)
    world, weights = habitat.world, rng.normal(size=(1, len(habitat.world.actions), 3))
    choice = habitat.terms.choices(weights)
    chances = (world.prior[:, None] * world.cells.likelihood)[..., None] * world.outcomes.chances[:, choice]
    exact = habitat.exact(weights)[0]
    squares = (world.outcomes.values[:, choice] - exact) ** 2
    variance, fourth = (chances * squares).sum(), (chances * squares**2).sum()
    lives = habitat.lived(weights.repeat(20_000, axis=0), encounters, seed)
    assert abs(lives.mean() - exact) <= 5 * np.sqrt(variance / encounters / len(lives)) + 1e-12
    assert abs(lives.var() * encounters - variance) <= 6 * np.sqrt(3 * fourth / len(lives)) + 1e-12


@given(seeds)
def test_an_alias_table_keeps_every_chance(seed):
    rng = np.random.default_rng(seed)
    chances = rng.dirichlet(np.full(rng.integers(1, 200), rng.choice([0.05, 1, 1000])))
    keep, alias = kernel.alias_table(chances)
    keep = np.clip(keep, 0, 1)
    assert (keep + np.bincount(alias, 1 - keep, len(keep))) / len(keep) == pytest.approx(chances, abs=1e-13)


def test_a_model_files_lotteries_are_drawn():
    world = eb.load("berries")
    habitat = Habitat(world, world.channels, fit_basis(world, "constant"))
    always_eat = np.tile([[1.0], [0.0]], (5000, 1, 1))
    assert set(habitat.lived(always_eat, 1, 0)) == {1, -4}  # never the average, -3.5
    with pytest.raises(eb.InputError, match="do not average"):
        eb.evolve(replace(world, payoff=2 * world.payoff), encounters=1)


@pytest.mark.parametrize("encounters", [1, 100, 10_000])
def test_the_baseline_is_all_but_never_undercut_and_not_needlessly_low(encounters):
    floor = lowest_life(np.array([0.99, 0.01]), Lotteries.certain(np.array([[0.0, 0], [-1, 0]])), encounters)
    disasters = np.floor(-floor * encounters)
    assert (
        stats.binom.sf(disasters, encounters, 0.01)
        <= 1e-9
        < stats.binom.sf(0.7 * disasters - 1, encounters, 0.01)
    )


def test_the_smoke_detector_evolves_by_default_and_not_by_rank(command):
    run = command("evolve", "smoke-detector", "--encounters", 100, "--seed", 11, "--json")
    assert run["mean"] - run["blind"] >= 0.9 * (run["optimum"] - run["blind"])
    assert run["converged"] and run["mean"] <= run["best"] <= run["optimum"]
    assert f"{run['baseline']:.6g}" in run["notes"][0]

    ranked = eb.evolve("smoke-detector", encounters=100, selection="tournament", generations=100, seed=11)
    assert ranked["mean_regret"] > 0.5 * ranked["gap"] and not ranked["converged"]
    assert "rank" in ranked.attrs["notes"]


def test_the_report_is_exact_however_lucky_the_lives():
    run = eb.evolve("berries", encounters=1, population=30, generations=3, seed=1)
    scores = [float(eb.score(eb.brain("berries", h), "berries")["fitness"]) for h in run["population"].values]
    assert run["fitness"].values == pytest.approx(scores)
    assert (float(run["best"]), float(run["mean"])) == pytest.approx((max(scores), np.mean(scores)))
    assert float((run["strategy"] * run["G"]).sum()) == pytest.approx(np.mean(scores))
    assert eb.provenance(run)["settings"]["elite"] == 0


def test_selection_follows_the_mean_despite_a_rare_disaster():
    """The gamble wins in almost every life, and often in all of a generation's, but loses on average."""
    world = eb.Encounter.from_arrays([0.999, 0.001], [[1], [1]], [[0, 1], [0, -11_000]])
    run = eb.evolve(world, encounters=10, baseline=-4000, population=4000, generations=3000, seed=1)
    assert run["strategy"].values[0, 0] > 0.9
    ranked = eb.evolve(world, encounters=10, selection="tournament", population=100, generations=30, seed=1)
    assert ranked["strategy"].values[0, 0] < 0.1


def test_cues_are_weighed_by_their_reliability():
    correlated = eb.load("cue-combination", rho=0.8)
    for world, first, elsewhere in [("cue-combination", 0.8, 0.808679), (correlated, 4 / 3, 0.868224)]:
        run = eb.evolve(world, dict, encounters=100, generations=300, seed=2)
        lead = (run["population"][:, 1] - run["population"][:, 0]).values
        assert np.median(lead[:, 0] / lead.sum(axis=1)) == pytest.approx(first, abs=0.07)
        assert run["converged"] and run["converged_at"] > 0
        assert float(run["best"]) == pytest.approx(0.868224, abs=2e-4)
        assert float(eb.score(eb.load_brain(run, basis=dict), correlated)["fitness"]) == pytest.approx(
            elsewhere, abs=5e-3
        )


def test_regret_is_against_the_moving_optimum():
    world = eb.load("red-berries", risk=0.05)
    run = eb.evolve(world, schedule={"risk": {200: 0.6}}, generations=500, seed=1)
    optima = [float(eb.solve(eb.load(world, risk=risk))["optimum"]) for risk in (0.05, 0.6)]
    assert run["optimum_history"].values[[0, 199, 200, 500]] == pytest.approx(np.repeat(optima, 2))
    assert run["schedule"].values[[199, 200], 0].tolist() == [0.05, 0.6]
    behind = (run["optimum_history"] - run["mean_history"]).values
    assert behind[199] < 0.05 and behind[200] > 1 and behind[500] < 0.05
    assert run["converged_at"] > 200
    assert float(eb.score(run, eb.load(world, risk=0.6))["fitness"]) == pytest.approx(float(run["best"]))


def test_every_form_of_schedule_is_the_same_run():
    forms = [{2: 0.5}, {"0": 0.2, "2": 0.5, "9": 0.1}, [0.2, 0.2, 0.5], lambda g: 0.2 if g < 2 else 0.5]
    runs = [eb.evolve("red-berries", schedule={"risk": form}, generations=4, seed=1) for form in forms]
    assert all(run.identical(runs[0]) for run in runs)
    assert eb.evolve("red-berries", schedule={"risk": np.linspace(0.1, 0.5, 7)}, seed=1)["generations"] == 6


def predators(rng, count):
    present = np.sort(rng.random(count) < 0.2)  # sorted, which must not favour any brain
    readings = {"rustle": rng.normal(2.0 * present), "wind": rng.choice(["calm", "gusty"], count)}
    return readings, {"stay": -5.0 * present, "flee": -1}


def test_a_sampler_evolves_what_the_same_world_allows():
    world = {
        "states": {"safe": 0.8, "predator": 0.2},
        "senses": {
            "rustle": {
                s: {"distribution": "normal", "mean": m, "sd": 1} for s, m in [("safe", 0), ("predator", 2)]
            },
            "wind": {s: {"calm": 0.5, "gusty": 0.5} for s in ("safe", "predator")},
        },
        "actions": {"stay": {"safe": 0, "predator": -5}, "flee": {"safe": -1, "predator": -1}},
    }
    run = eb.evolve(predators, encounters=20, population=200, generations=150, seed=1)
    scored = eb.score(run, world)
    assert scored["regret"] < 0.05 * scored["gap"]
    assert abs(run["best"] - scored["fitness"]) < 4 * run["best_error"] < 0.02
    assert "optimum" not in run and "converged" not in run


RUNS = {
    "sampled": ("smoke-detector", {"encounters": 300}),
    "scheduled": ("smoke-detector", {"basis": "table", "encounters": 5, "schedule": {"p": {3: 0.1}}}),
    "shared": ("bet-hedging", {"shared": True, "encounters": 3}),
    "stochastic": ("patch", {"stochastic": True}),
    "priced": ("berries", {"prices": {"smell": 0.1}}),
    "percepts": ("resource", {"percepts": 2}),
    "sampler": (predators, {"encounters": 5}),
}


@pytest.mark.parametrize("kind", RUNS)
def test_a_run_is_saved_drawn_resumed_replayed_and_threaded_unchanged(kind, tmp_path, monkeypatch):
    model, options = RUNS[kind]
    options = options | {"population": 40, "generations": 8, "seed": 5}
    run = eb.evolve(model, **options)
    assert eb.load_result(eb.save(run, tmp_path / "run.nc")).identical(run)
    assert eb.plot(run).axes[0].lines

    def interrupt(generation, regret):
        if generation == 6:
            raise KeyboardInterrupt

    saving = {"checkpoint": tmp_path / "checkpoint", "checkpoint_seconds": 0}
    with pytest.raises(KeyboardInterrupt):
        eb.evolve(model, progress=interrupt, **saving, **options)
    assert eb.evolve(model, **saving, **options).identical(run)

    monkeypatch.setattr(compilation, "thread_count", lambda: 3)
    monkeypatch.setattr(compilation, "NANOSECONDS_WORTH_A_THREAD", 1)
    monkeypatch.setattr(compilation, "NANOSECONDS_TO_WAKE", 0)
    made = eb.provenance(run)
    again = eb.evolve(
        eb.load(made["recipe"]) if made["recipe"] else model, **made["settings"], seed=made["seed"]
    )
    assert again.equals(run)
    assert not eb.evolve(model, **options | {"seed": 6}).equals(run)


@pytest.mark.parametrize(
    ("model", "options", "message"),
    [
        ("berries", {"encounters": 0}, "encounters: expected a whole number"),
        ("berries", {"encounters": 2.5}, "encounters: expected a whole number"),
        ("berries", {"encounters": 5, "baseline": 0}, "baseline: expected it below"),
        ("berries", {"schedule": {"p": [0.1]}}, "unknown parameter to schedule 'p'"),
        ("red-berries", {"schedule": {"risk": {5: 1.5}}}, "schedule, at risk = 1.5"),
        ("red-berries", {"schedule": {"risk": {-1: 0.5}}}, "schedule.risk: generation"),
        ("red-berries", {"schedule": {"risk": 0.5}}, "schedule.risk: expected"),
        ("berries", {"split": True, "shared": True}, "split cannot be combined with shared"),
        ("berries", {"shared": "yes"}, "shared: expected True or False"),
        ("berries", {"shared": True}, "Set baseline"),
        ("berries", {"percepts": 2}, "one sense, which is numeric"),
        ("resource", {"ordered": True}, "percepts: missing"),
        ("berries", {"prices": {"taste": 1}}, "unknown sense 'taste'"),
        ("berries", {"prices": {"smell": -1}}, "prices.smell"),
        (predators, {}, "needs the number in each life"),
        (predators, {"encounters": 5, "basis": "table"}, "a sampler lists no data"),
        (lambda rng, n: rng.random(n), {"encounters": 5}, "sampler: expected it to return"),
        (lambda rng, n: ({"x": [1, 2]}, {"a": 0}), {"encounters": 5}, "readings for 2"),
        (lambda rng, n: ({"x": rng.random(n)}, {"a": np.nan}), {"encounters": 5}, "finite payoffs"),
    ],
)
def test_bad_requests(model, options, message):
    with pytest.raises(eb.InputError, match=message):
        eb.evolve(model, seed=1, **options)
