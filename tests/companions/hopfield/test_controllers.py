"""Drives as a controller, the agent with needs, and Grim's sentences."""

import itertools
from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evobrain as eb
from evobrain.companions.hopfield.controllers import Controller
from evobrain.companions.hopfield.drives import Drives
from evobrain.foundations.compilation import using_threads
from evobrain.foundations.draws import below, random_bits, stream_key, uniform

BERRIES = eb.load("berries")
FREE, SENSED = ["eat", "leave", "wary", "full"], ["colour=red", "smell=sweet", "smell=bitter"]
GROWTH = {"food": 0.04, "water": 0.08, "safety": 0.15}
DUALIST = {"x": "x == y", "y": "y == (not x)"}


def literals(names, least):
    return st.lists(st.tuples(st.sampled_from(names), st.booleans()), min_size=least, max_size=2)


def slow_choice(clauses, weights, sensed):
    """Descend the violated weight itself."""

    def cost(on):
        return sum(
            w
            for w, clause in zip(weights, clauses, strict=True)
            if not any((name in on | sensed) == wanted for name, wanted in clause)
        )

    on = set()
    while True:
        moves = [on ^ {name} for name in FREE if not {"eat", "leave"} <= on ^ {name}]
        if cost(best := min(moves, key=cost)) >= cost(on):
            break
        on = best
    return int("leave" in on if on & {"eat", "leave"} else cost(on | {"leave"}) < cost(on | {"eat"}))


@given(st.lists(st.tuples(literals(FREE, 1), literals(SENSED, 0), st.integers(0, 9)), min_size=1, max_size=8))
def test_relaxing_descends_the_violated_weight(drives):
    clauses, weights = [free + sensed for free, sensed, _ in drives], [weight for *_, weight in drives]
    texts = [" or ".join("not " * (not wanted) + name for name, wanted in clause) for clause in clauses]
    run = eb.control(BERRIES, texts, hidden=FREE[2:], weights=weights, seed=1)
    readings = [
        [f"{c.name}={c.levels[int(x)]}" for c, x in zip(BERRIES.channels, row, strict=True)]
        for row in BERRIES.cells.data
    ]
    expected = [slow_choice(clauses, weights, set(sensed)) for sensed in readings]
    assert run["choice"].values.tolist() == expected
    assert float(run["regret"]) == pytest.approx(
        float(run["optimum"]) - run["G"].values[range(6), expected].sum()
    )


@pytest.mark.parametrize("learning", ["habit", "reward"])
def test_a_youth_is_plain_hebbian_learning(learning):
    drives, weights = Drives.of(BERRIES, None, []), np.random.default_rng(1).random((20, 12))
    joint, senses = BERRIES.prior[:, None] * BERRIES.cells.likelihood, drives.senses
    centred = BERRIES.payoff - BERRIES.prior @ BERRIES.payoff.mean(axis=1)
    reward = centred / np.sqrt(BERRIES.prior @ (centred**2).mean(axis=1))
    for brain, choices in enumerate(Controller(drives, learning, 30, 8.0).choices(weights, 7)):
        key, W = np.uint64(stream_key(7, brain)), np.zeros((senses.shape[1], 2))
        urges = (senses > 0) @ weights[brain].reshape(-1, 2)
        for moment in range(30):
            state, datum = divmod(np.cumsum(joint).searchsorted(uniform(key, 2 * moment)), 6)
            tried = below(np.uint64(random_bits(key, 2 * moment + 1)), 2)
            action = tried if learning == "reward" else (urges + senses @ W)[datum].argmax()
            lesson = 8 / 30 / 6 * (reward[state, action] if learning == "reward" else 1)
            W += lesson * np.outer(senses[datum], np.where(np.arange(2) == action, 1, -1))
        assert choices.tolist() == (urges + senses @ W).argmax(axis=1).tolist()


def test_evolution_reaches_the_optimum_only_if_the_drives_allow():
    run = eb.control(BERRIES, seed=1)
    assert run["converged"] and run["choice"].equals(run["optimal_choice"])
    assert eb.control(BERRIES, weights=run["drive_weight"].values)["regret"] == 0
    senseless = eb.control(BERRIES, ["eat", "leave"], seed=1, generations=5)
    assert not senseless["converged"] and senseless["regret"] == senseless["gap"]


def test_thresholds_and_clauses_that_need_a_hidden_node():
    assert eb.control("three-peaks", ["size<0.5 -> take", "size >= 2 -> take"], weights=1)["regret"] == 0
    assert eb.control("three-peaks", ["size>0.5 -> take"], weights=1)["regret"] == pytest.approx(5)
    drives = ["a", "b", "a and b -> leave"]
    assert eb.control(BERRIES, drives, hidden=["a", "b"], weights=[3, 3, 1])["choice"].values.all()


def test_reward_teaches_and_habit_does_not():
    reward, habit = (eb.control(BERRIES, weights=1, learning=way, seed=1) for way in ("reward", "habit"))
    assert reward["regret"] < reward["gap"] / 2
    assert habit["regret"] >= habit["gap"] * 0.8


@pytest.mark.parametrize("learning", ["none", "reward"])
def test_a_run_resumes_and_replays_on_any_threads(tmp_path, learning):
    options = {"learning": learning, "generations": 6, "population": 64, "seed": 1}
    whole = eb.control(BERRIES, **options)

    def interrupt(generation, regret):
        if generation == 4:
            raise KeyboardInterrupt

    saving = {"checkpoint": tmp_path / "run.npz", "checkpoint_seconds": 0}
    with pytest.raises(KeyboardInterrupt):
        eb.control(BERRIES, progress=interrupt, **saving, **options)
    with using_threads(2):
        assert eb.control(BERRIES, **saving, **options).identical(whole)
    assert eb.load_result(eb.save(whole, tmp_path / "run.nc")).identical(whole)
    assert eb.replay(whole).equals(whole)


def test_the_command(command):
    found = command(
        "control",
        "berries",
        "--drive",
        "eat",
        "--drive",
        "smell = bitter -> not eat",
        "--seed",
        1,
        "--generations",
        3,
        "--out",
        "run",
        "--json",
    )
    assert [drive["drive"] for drive in found["drives"]] == ["eat", "smell = bitter -> not eat"]
    assert 0 < found["regret"] < found["gap"]
    assert "Regret" in command("control", "berries", "--weight", 1, "--learning", "reward")
    assert "unknown variable 'colour=blue'" in command(
        "control", "berries", "--drive", "colour=blue -> eat", status=2
    )
    assert "can be listed" in command("control", "cue-combination", status=2)


def test_needs_are_met_only_with_feedback_and_enough_relief():
    agent = eb.needs(GROWTH, steps=5000)
    assert agent["met"] and not agent.attrs["notes"]
    assert np.array_equal(agent["served"], agent["level"].values.round(9).argmax(axis=1))
    assert (np.diff(agent["share"]) > 0).all()
    assert not eb.needs(GROWTH, feedback=False)["met"]
    assert not eb.needs(GROWTH, relief=0.2)["met"]


def test_the_liar_oscillates():
    liar = eb.sentences({"x": "not x"}, start={"x": 0.1}, steps=3)
    assert liar["truth"].values.ravel().tolist() == [0.1, 0.9, 0.1, 0.9]
    assert liar["period"] == 2


def test_the_dualist_follows_its_equations():
    truth = eb.sentences(DUALIST, seed=1)["truth"].values
    for (x, y), after in itertools.pairwise(truth):
        assert after == pytest.approx([1 - abs(y - x), 1 - abs(1 - x - y)])


def test_chaos_does_not_collapse_as_it_does_in_floats():
    tent = eb.sentences({"x": "x == (not x)"}, steps=500, seed=1)
    x = float(tent["truth"][0, 0])
    for _ in range(500):
        x = 1 - abs(x - (1 - x))
    assert x == 0
    assert np.isnan(tent["period"]) and tent["truth"][-100:].std() > 0.2


def test_a_sentence_reads_a_sense():
    run = eb.sentences({"x": "light and not x"}, senses={"light": [0, 0.3, 1, 1]}, start={"x": 0})
    assert run["truth"].values.ravel().tolist() == [0, 0, 0.3, 0.7, 0.3]
    assert np.isnan(run["period"])


@pytest.mark.parametrize("text", ["z", "x + 1", "2", "__import__('os')", "x == not x"])
def test_other_sentences_are_refused(text):
    with pytest.raises(eb.InputError, match=r"^x: "):
        eb.sentences({"x": text})


def test_small_minds_are_saved_replayed_and_drawn(tmp_path):
    for name, run in (("needs", eb.needs(GROWTH)), ("sentences", eb.sentences(DUALIST, senses={"light": 1}))):
        assert eb.load_result(eb.save(run, tmp_path / f"{name}.nc")).identical(run)
        assert eb.replay(run).equals(run)
        assert eb.plot(run).axes[0].lines


@pytest.mark.parametrize(("sign", "threshold"), [(">", 0.123), (">=", 1.7), (">", 30)])
def test_a_threshold_on_a_continuous_sense_is_scored_exactly(sign, threshold):
    laws = {
        state: {"distribution": "normal", "mean": mean, "sd": 1} for state, mean in (("no", 0), ("yes", 2))
    }
    actions = {"wait": {"no": 1, "yes": 0}, "run": {"no": 0, "yes": 1}}
    world = eb.load({"states": {"no": 0.5, "yes": 0.5}, "senses": {"x": laws}, "actions": actions})
    run = eb.control(world, [f"x {sign} {threshold} -> run"], weights=1)
    right = (NormalDist(0).cdf(threshold) + 1 - NormalDist(2).cdf(threshold)) / 2
    assert float(run["regret"]) == pytest.approx(NormalDist().cdf(1) - right, abs=1e-12)
    assert eb.control(world, seed=1, generations=20)["regret"] < run["gap"] / 100
