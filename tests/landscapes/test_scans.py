import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from worlds import random_world

import evobrain as eb


def plain_profile(start, slope, features, G, end):
    """The fitness between every two places at which any two actions meet on any datum."""
    F, S = features @ start.T, features @ slope.T
    with np.errstate(all="ignore"):
        meetings = (F[:, :, None] - F[:, None, :]) / (S[:, None, :] - S[:, :, None])
    places = np.unique(np.r_[0, meetings[(meetings > 0) & (meetings < end)]].round(11))
    middles = (places + np.r_[places[1:], min(end, 2 * places[-1] + 1)]) / 2
    return middles, [G[np.arange(len(G)), (F + t * S).argmax(axis=1)].sum() for t in middles]


@given(st.integers(0, 2**32), st.integers(1, 5), st.booleans(), st.booleans())
def test_a_scan_agrees_with_evaluating_between_all_meetings(seed, actions, tidy, endless):
    rng, world = np.random.default_rng(seed), random_world(seed, data=9, actions=actions)
    draw = (
        (lambda *shape: rng.integers(-2, 3, shape) * 1.0) if tidy else (lambda *shape: rng.normal(size=shape))
    )
    features, start, slope = draw(9, 3), draw(actions, 3), draw(actions, 3)
    line = {"direction": slope} if endless else {"end": start + slope}
    result = eb.scan(world, start, basis=features, **line)
    middles, fitness = plain_profile(start, slope, features, world.solution.G, np.inf if endless else 1)
    assert result["fitness"].values[np.searchsorted(result["breakpoints"], middles)] == pytest.approx(fitness)
    assert result["rises"] == np.sum(np.diff(fitness) > 1e-13)


@pytest.mark.parametrize("actions", [2, 3, 5])
def test_fitness_never_rises_on_a_ray_from_the_requirement(actions):
    for seed in range(5):
        result = eb.rays(random_world(seed, actions=actions), count=40, seed=seed)
        assert result["passed"]
        assert result["breakpoints"] > 40
        assert np.all(np.diff(result["fitness"].values) <= 0)


@pytest.mark.parametrize(("actions", "rises"), [(2, False), (3, True), (5, True)])
def test_another_optimal_brain_is_no_centre_beyond_two_actions(actions, rises):
    world = random_world(1, actions=actions)
    weights = np.random.default_rng(1).random((actions, 24)) + np.eye(actions)[world.solution.choice].T
    assert eb.score(eb.brain(world, weights), world)["regret"] == 0
    result = eb.rays(world, centre=weights, seed=1)
    assert [not result["passed"], result["rising_rays"] > 0, result["rising_data"] > 0] == [rises] * 3


@pytest.mark.parametrize("model", ["mimicry", "three-peaks", "patch", random_world(4, actions=5)])
def test_the_path_to_the_requirement_never_goes_down(model):
    for seed in range(3):
        path = eb.scan(model, eb.evolve(model, "linear", population=2, generations=0, seed=seed))
        assert path["falls"] == 0
        assert float(path["last"]) == pytest.approx(float(path["optimum"]), abs=1e-13)


def test_the_straight_path_between_two_peaks_does_go_down():
    peaks = eb.landscape("three-peaks", "linear", seed=1)["peak_weights"]
    path = eb.scan("three-peaks", peaks[1], peaks[0], basis="linear")
    assert [float(path["first"]), float(path["last"])] == pytest.approx([1, 2])
    assert path["falls"] > 0


def test_commands_figures_and_replay(command):
    command("landscape", "mimicry", "--basis", "linear", "--out", "peaks")
    assert command("rays", "mimicry", "--basis", "polynomial:3", "--json", "--out", "fan")["passed"]
    trapped = ["rays", "mimicry", "--basis", "linear", "--centre", "peaks/witness.json", "--seed", 1]
    assert "Fitness rises on" in command(*trapped, "--out", "trapped")
    assert command("scan", "mimicry", "peaks/witness.json", "--json", "--out", "path")["falls"] == 0
    assert "steps up" in command("scan", "mimicry", "peaks/witness.json", "--direction", "peaks")
    for folder in ("peaks", "trapped", "path"):
        saved = eb.load_result(folder)
        made = eb.provenance(saved)
        seed = {"seed": made["seed"]} if "seed" in made else {}
        assert getattr(eb, made["study"])(eb.load(made["recipe"]), **made["settings"], **seed).identical(
            saved
        )


@pytest.mark.parametrize(("basis", "drawn"), [("polynomial:2", "sphere"), ("polynomial:3", "slice")])
def test_larger_landscapes_are_drawn_round_the_best_brain(basis, drawn):
    result = eb.landscape("three-peaks" if drawn == "sphere" else "mimicry", basis, seed=1)
    assert result["peak_place"].values[0] == pytest.approx([0, 0], abs=1e-9)
    assert float(result[f"{drawn}_fitness"].max()) == pytest.approx(float(result["optimum"]), abs=1e-3)
    assert drawn in eb.panel("landscape", result).get_title("left")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": np.ones((2, 2))}, r"start: weights: expected finite numbers of shape \(2, 3\)"),
        ({"start": None}, "start: expected a brain"),
        ({"start": [[1], [1, 2]]}, "start: expected a brain"),
        ({"start": np.ones((2, 3)), "end": np.ones((2, 3)), "direction": np.ones((2, 3))}, "not both"),
    ],
)
def test_bad_scans(options, message):
    with pytest.raises(eb.InputError, match=message):
        eb.scan("three-peaks", **options)
