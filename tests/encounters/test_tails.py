"""Scores where the cost lies in a tail, a narrow band or a pile, against closed forms."""

import numpy as np
import pytest
from scipy.stats import binom, norm
from worlds import guessing, normal

import evobrain as eb


def deadly(senses, death):
    actions = {"flee": {"safe": 0, "predator": 0}, "stay": {"safe": 1, "predator": -death}}
    return {"states": {"safe": 0.9, "predator": 0.1}, "senses": senses, "actions": actions}


def normals(count, apart, death):
    """The world, its optimum, and the value of staying where a unit vector of the readings is below a cut."""
    mean = apart / count**0.5
    world = deadly(
        {f"s{i}": {"safe": normal(0, 1), "predator": normal(mean, 1)} for i in range(count)}, death
    )

    def value(direction, cut):
        return 0.9 * norm.cdf(cut) - 0.1 * death * norm.cdf(cut - mean * direction.sum())

    return world, value(np.full(count, count**-0.5), np.log(9 / death) / apart + apart / 2), value


def test_the_interval_covers_the_truth_at_its_nominal_rate():
    rng, covered = np.random.default_rng(0), []
    for count in [2, 2, 3, 5] * 5:
        death, apart, direction = 10 ** rng.uniform(0, 12), rng.uniform(2, 14), rng.normal(1, 0.7, count)
        direction /= np.linalg.norm(direction)
        world, optimum, value = normals(count, apart, death)
        cut = apart * direction.sum() / count**0.5 + norm.ppf(min(0.3, 10 ** rng.uniform(-3, 2) / death))
        scored = eb.score(
            lambda d, u=direction, cut=cut: np.where(u @ list(d.values()) < cut, "stay", "flee"), world
        )
        (low, high), regret = scored["regret_interval"].values, optimum - value(direction, cut)
        assert float(scored["regret"]) == pytest.approx(regret, rel=0.1, abs=1e-6)
        covered += [low <= regret <= high, abs(scored["optimum"] - optimum) <= 2.13 * scored["optimum_error"]]
    assert np.mean(covered) >= 0.85  # 95% of 40 falls below this once in 300 times


def test_many_discrete_senses_have_tails_too():
    coins = {f"s{i}": {"safe": {"0": 0.9, "1": 0.1}, "predator": {"0": 0.1, "1": 0.9}} for i in range(24)}
    values = 0.9 * binom.cdf(np.arange(25), 24, 0.1) - 1e11 * binom.cdf(np.arange(25), 24, 0.9)
    scored = eb.score(lambda d: np.where(sum(d.values()) <= 8, "stay", "flee"), deadly(coins, 1e12))
    assert (
        abs(scored["regret"] - (values.max() - values[8]))
        < 4 * scored["regret_error"]
        < 0.1 * scored["regret"]
    )


def test_a_run_that_converges_beside_a_deadly_predator_is_truly_close():
    world, optimum, value = normals(2, 200**0.5, 1e9)
    run = eb.evolve(world, "linear", seed=1)
    constant, *slopes = (run["weights"].sel(action="flee") - run["weights"].sel(action="stay")).values
    length = np.linalg.norm(slopes)
    assert run["converged"] and optimum - value(slopes / length, -constant / length) <= run["tolerance"]
    assert float(eb.score(run, world)["regret"]) == pytest.approx(float(run["regret"]), abs=1e-12)


def test_converged_needs_the_whole_interval():
    from evobrain.encounters.scoring import Regret, Scorer
    from evobrain.encounters.studies.score import regret_figures

    world, brain = eb.load("cue-combination"), eb.load_brain(eb.solve("cue-combination"))
    scorer = Scorer(world, brain.channels, brain.basis)
    tolerance = scorer.solution.tolerance
    assert regret_figures(scorer, Regret(0.5 * tolerance, 0.2 * tolerance))["converged"]
    assert not regret_figures(scorer, Regret(0.5 * tolerance, 0.3 * tolerance))["converged"]


def signal(sd):
    actions = {"u": {"a": 1, "b": -1}, "v": {"a": 0, "b": 0}}
    return guessing({"x": {"a": normal(0, sd), "b": normal(1, sd)}}) | {"actions": actions}


def test_a_table_brain_is_scored_by_its_own_edges():
    run = eb.evolve(signal(1), "table", generations=20, seed=1)
    mass = [norm.cdf(run["upper"], mean, 3) - norm.cdf(run["lower"], mean, 3) for mean in (0, 1)]
    right = (mass[0] - mass[1])[run["choice"].values == 0].sum() / 2
    assert float(eb.score(run, signal(3))["fitness"]) == pytest.approx(right, abs=1e-12)


@pytest.mark.parametrize(("coins", "half_width"), [(0, 1e-4), (9, 0.05)])
def test_a_narrow_band_is_found(coins, half_width):
    senses = {"x": {"a": normal(0, 1), "b": normal(8, 1)}} | {
        f"c{i}": {s: {"y": 0.5, "n": 0.5} for s in "ab"} for i in range(coins)
    }
    world = guessing(senses) | {"actions": {"no": {"a": 0, "b": 0}, "yes": {"a": 1, "b": 1}}}
    right = (norm.cdf(0.06 + half_width) - norm.cdf(0.06 - half_width)) / 2
    weights = np.zeros((2, 3 + 2 * coins))
    weights[1, [0, 1, -1]] = half_width**2 - 0.06**2, 0.12, -1
    for brain in (
        eb.brain(world, weights, "polynomial:2"),
        lambda d: np.where(abs(d["x"] - 0.06) < half_width, "yes", "no"),
    ):
        assert float(eb.score(brain, world)["fitness"]) == pytest.approx(right, rel=1e-6)


def uniform(low, high):
    return {"distribution": "uniform", "low": low, "high": high}


def test_a_reading_that_no_state_explains_is_unseen():
    home, away = (
        deadly({"x": {"safe": uniform(0, 2), "predator": uniform(*ends)}}, 4) for ends in [(1, 3), (2, 4)]
    )
    for result in (eb.solve(home), eb.evolve(home, "table", generations=0, seed=1)):
        assert len(eb.load_brain(result).act({"x": [0, 2.99, 3]})) == 3
        with pytest.raises(eb.InputError, match="datum 2 holds something"):
            eb.act(result, {"x": [2.99, 3.01]})
        assert float(eb.score(result, away)["unseen"]) == pytest.approx(0.05, abs=1e-12)
        assert eb.score(result, home)["unseen"] == 0
    counts = deadly(
        {"x": {state: {"distribution": "poisson", "mean": m} for state, m in [("safe", 2), ("predator", 8)]}},
        4,
    )
    apart = guessing({name: {"a": {"p": 1}, "b": {"q": 1}} for name in "xy"})
    for world, readings in [(counts, {"x": 12.5}), (apart, {"x": "p", "y": "q"})]:
        with pytest.raises(eb.InputError, match="holds something"):
            eb.act(eb.solve(world), readings)


@pytest.mark.parametrize(
    ("power", "end", "place"), [(0.05, "a", 0), (0.05, "b", 0), (0.05, "a", 7), (0.001, "a", 0)]
)
def test_a_density_that_piles_up_keeps_the_optimum(power, end, place):
    laws = {
        state: {"distribution": "beta", "a": 1, "b": 1, end: k * power, "loc": place}
        for state, k in [("a", 1), ("b", 2)]
    }
    world = guessing({"x": laws}) | {"actions": {"u": {"a": 1, "b": -4}, "v": {"a": 0, "b": 0}}}
    solved = eb.solve(world)
    assert float(solved["optimum"]) == pytest.approx(1 / 32, rel=1e-6)
    # Where floats are too coarse for the best threshold, no brain reaches it, and the result says so.
    assert ("round to the same float" in solved.attrs["notes"]) == bool(
        eb.score(solved, world)["regret"] > 1e-7
    )


def test_a_truncated_normal_may_be_open_on_one_side(tmp_path):
    laws = {
        "a": {"distribution": "truncnorm", "a": 0, "b": np.inf},
        "b": {"distribution": "truncnorm", "a": 0, "scale": 2},
    }
    solved, cut = eb.solve(guessing({"x": laws})), np.sqrt(8 * np.log(2) / 3)
    assert float(solved["optimum"]) == pytest.approx(norm.cdf(cut) - 0.5 + norm.sf(cut / 2))
    assert "Infinity" not in solved.attrs["provenance"]
    assert eb.replay(eb.save(solved, tmp_path / "solved.nc")).identical(solved)
