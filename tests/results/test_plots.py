import numpy as np
import pytest
from matplotlib.figure import Figure
from worlds import guessing, normal, random_world

import evobrain as eb

HINT = {"a": {"yes": 0.8, "no": 0.2}, "b": {"yes": 0.3, "no": 0.7}}


@pytest.mark.parametrize(
    ("world", "label"),
    [
        ("berries", "brain"),
        ("rare-disease", "brain"),
        (guessing({}), "brain"),
        ("smoke-detector", "rustle"),
        (guessing({"hint": HINT, "x": {"a": normal(0, 1), "b": normal(1, 1)}}), "x"),
        ("patch", "prey"),
        ("cue-combination", "cue_1"),
        (random_world(1, data=100, actions=9), "share of encounters"),
    ],
)
def test_each_kind_of_world_gets_its_own_picture(world, label, tmp_path):
    world = eb.load(world)
    run = eb.evolve(world, generations=2, population=8, seed=1)
    assert eb.plot(run, tmp_path / "run.png").axes[1].get_xlabel().startswith(label)
    for result in (eb.solve(world), eb.score(run, world)):
        assert eb.plot(result).axes[1].get_xlabel().startswith(label)


def test_the_regret_curve_is_the_history():
    run, axes = eb.evolve(random_world(1), generations=30, seed=1), Figure().subplots()
    assert eb.panel("regret", run, axes) is axes
    [best] = [line for line in axes.lines if line.get_label() == "best brain"]
    assert best.get_ydata() == pytest.approx(100 * run["regret_history"].values / float(run["gap"]))


def test_the_optimal_strip_changes_colour_at_the_threshold():
    [strip] = eb.panel("policy", eb.solve("smoke-detector")).images
    colours = strip.get_array()[0]
    [change] = np.flatnonzero(np.diff(colours, axis=0).any(axis=1))
    assert np.linspace(*strip.get_extent()[:2], len(colours))[change] == pytest.approx(1, abs=0.01)
