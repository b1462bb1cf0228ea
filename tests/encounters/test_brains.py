import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from worlds import guessing, normal

import evobrain as eb

MIXED = guessing(
    {
        "hint": {"a": {"yes": 0.8, "no": 0.2}, "b": {"yes": 0.3, "no": 0.7}},
        "x": {"a": normal(0, 1), "b": {"distribution": "laplace", "loc": 1}},
    }
)
READINGS = {"hint": ["yes", "no"] * 50, "x": np.linspace(-9, 9, 100)}


@pytest.mark.parametrize(
    "basis",
    [
        "table",
        "linear",
        "pairs",
        "polynomial:3",
        "fourier:2",
        "radial:3",
        "posterior",
        {"say_a": "constant", "say_b": "pairs"},
    ],
)
def test_a_saved_brain_scores_and_acts_as_it_did(basis, tmp_path):
    run = eb.evolve(MIXED, basis, population=10, generations=3, seed=1)
    for path in (eb.save(run, tmp_path / "run.nc"), eb.save(eb.load_brain(run), tmp_path / "brain.json")):
        assert float(eb.score(path, MIXED)["fitness"]) == pytest.approx(float(run["best"]), abs=1e-12)
        assert eb.act(path, pd.DataFrame(READINGS)).equals(eb.act(run, READINGS))


def test_exact_scores_agree_with_simulated_encounters():
    rng, count = np.random.default_rng(0), 200_000
    is_b = rng.random(count) < 0.5
    hints = np.where(rng.random(count) < np.where(is_b, 0.3, 0.8), "yes", "no")
    readings = {"hint": hints, "x": np.where(is_b, rng.laplace(1, 1, count), rng.normal(size=count))}
    for basis in ("fourier:6", "table", "pairs"):
        run = eb.evolve(MIXED, basis, population=4, generations=0, seed=2)
        right = (eb.load_brain(run).act(readings) == "say_b") == is_b
        assert float(run["best"]) == pytest.approx(right.mean(), abs=0.004)


def test_the_optimal_brain_keeps_its_prior_in_another_world():
    scored = eb.score(eb.solve("smoke-detector"), eb.load("smoke-detector", p=0.05))
    expected = -95 * stats.norm.sf(1) - 0.05 * (100 * stats.norm.cdf(1) + 10_000 * stats.norm.sf(1))
    assert float(scored["fitness"]) == pytest.approx(expected, abs=1e-10)
    assert not scored["converged"]


def test_cue_weights_for_independent_noise_fail_when_it_is_correlated():
    scored = eb.score(eb.solve("cue-combination"), eb.load("cue-combination", rho=0.8))
    assert float(scored["fitness"]) == pytest.approx(
        0.808679, abs=4 * float(scored["regret_error"] + scored["optimum_error"])
    )


def test_worlds_match_by_name_not_by_order():
    hint = {"a": {"yes": 0.9, "no": 0.1}, "b": {"yes": 0.2, "no": 0.8}}
    other = guessing(
        {
            "noise": {"a": {"n": 1}, "b": {"n": 1}},
            "hint": {state: dict(reversed(levels.items())) for state, levels in hint.items()},
        }
    )
    other["actions"] = dict(reversed(other["actions"].items()))
    assert float(eb.score(eb.evolve(guessing({"hint": hint}), seed=1), other)["fitness"]) == pytest.approx(
        0.85
    )
    with pytest.raises(eb.InputError, match="unknown action 'eat'"):
        eb.score(eb.solve("berries"), other)


def test_new_data_that_a_brain_cannot_know_are_refused_unless_allowed():
    brain = eb.load_brain(eb.evolve("berries", "linear", seed=1))
    assert brain.act({"Colour": "RED", "smell": ["sweet", "bitter"]}).tolist() == ["eat", "leave"]
    with pytest.raises(eb.InputError, match="sense 'colour': unknown level 'blue'"):
        brain.act({"colour": "blue", "smell": "sweet"})
    with pytest.raises(eb.InputError, match="sense 'smell': the brain needs it"):
        brain.act({"colour": "red"})
    with pytest.raises(eb.InputError, match="datum 2 holds something"):
        brain.act({"colour": ["red", None], "smell": "sweet"})
    assert len(brain.act({"colour": "blue", "smell": "sweet"}, allow_unseen=True)) == 1
    with pytest.raises(eb.InputError, match="datum 1 holds something"):
        eb.act(eb.evolve("three-peaks", "table"), {"size": 1.5})


def test_the_optimal_brain_treats_a_missing_reading_as_no_evidence():
    assert eb.act(eb.solve("berries"), {"colour": None, "smell": ["sweet", "bitter"]})[
        "action"
    ].values.tolist() == ["eat", "leave"]
    assert eb.act(eb.solve("cue-combination"), {"cue_1": np.nan, "cue_2": [-1, 1]})[
        "action"
    ].values.tolist() == ["go_left", "go_right"]


def test_a_function_basis_is_passed_again_not_saved():
    def basis(data):
        return np.column_stack([data["size"] ** power for power in range(3)])

    run = eb.evolve("three-peaks", basis, seed=1)
    with pytest.raises(eb.InputError, match="pass it again"):
        eb.score(run, "three-peaks")
    assert eb.score(eb.load_brain(run, basis=basis), "three-peaks")["fitness"] == 3


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: text.replace('"norm"', '"describe"'), "damaged"),
        (lambda text: json.dumps(json.loads(text) | {"format": 99}), "upgrade evobrain"),
        (lambda text: json.dumps(json.loads(text) | {"weights": [[1]]}), "weights: expected"),
    ],
)
def test_a_bad_brain_file(damage, message, tmp_path):
    path = eb.save(eb.load_brain(eb.solve("mimicry")), tmp_path / "brain.json")
    path.write_text(damage(path.read_text()))
    with pytest.raises(eb.InputError, match=message):
        eb.load_brain(path)
