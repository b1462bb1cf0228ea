import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from worlds import guessing, mushrooms, normal, random_arrays

import evobrain as eb


def values(solved):
    return [float(solved[name]) for name in ("optimum", "blind", "perfect_information")]


def policy(solved):
    return solved["policy"].to_series().to_dict()


@pytest.mark.parametrize(
    ("name", "parameters", "expected"),
    [
        ("berries", {}, [0.399, 0, 0.7]),
        ("smoke-detector", {}, [-32.4137403, -100, -1]),
        ("smoke-detector", {"p": 0.05}, [-62.731533, -100, -5]),
        ("mimicry", {}, [0.15112256, 0, 0.5]),
        ("three-peaks", {}, [3, 0, 3]),
        ("rare-disease", {}, [0.99, 0.99, 1]),
    ],
)
def test_known_optima(name, parameters, expected):
    assert values(eb.solve(eb.load(name, **parameters))) == pytest.approx(expected, rel=3e-8, abs=1e-12)


@pytest.mark.parametrize(
    ("senses", "optimum", "eaten"),
    [
        (["odor"], 2.368291482028557, 120),
        (["odor", "spore_print_color"], 2.501230920728705, 48),
        (None, 2.58985721319547, 0),
    ],
)
def test_mushroom_optima(public_data, senses, optimum, eaten):
    solved = eb.solve(mushrooms(public_data, senses=senses))
    poisonous = (solved["prior"] * solved["likelihood"]).sel(state="poisonous") * 8124
    assert values(solved)[:2] == pytest.approx([optimum, 0], abs=1e-12)
    assert float(poisonous[solved["choice"] == 1].sum()) == pytest.approx(eaten)
    assert bool(solved["memorised"]) == (senses is None) == ("memorisation" in solved.attrs["notes"])


@given(st.integers(0, 2**32))
def test_no_policy_beats_the_optimum(seed):
    prior, likelihood, payoff = random_arrays(seed, states=3, data=4, actions=3)
    solved = eb.solve(eb.Encounter.from_arrays(prior, likelihood, payoff))
    earned = {
        choice: sum(
            prior[s] * likelihood[s, d] * payoff[s, a] for s in range(3) for d, a in enumerate(choice)
        )
        for choice in itertools.product(range(3), repeat=4)
    }
    assert values(solved)[:2] == pytest.approx(
        [max(earned.values()), max(earned[(a,) * 4] for a in range(3))]
    )
    assert tuple(solved["choice"].values) == max(earned, key=earned.get)
    assert solved["posterior"].values @ payoff * solved["probability"].values[:, None] == pytest.approx(
        solved["G"].values
    )


def test_an_impossible_datum_keeps_its_place_but_has_no_posterior():
    solved = eb.solve(eb.Encounter.from_arrays([0.5, 0.5], [[1, 0, 0], [0, 0, 1]], np.eye(2)))
    assert np.isnan(solved["posterior"][1]).all()
    assert policy(solved) == {"0": "0", "2": "1"}


def test_a_tie_within_rounding_goes_to_the_first_action():
    solved = eb.solve(eb.Encounter.from_arrays([1 / 3] * 3, np.ones((3, 1)), [[0, 0.1], [0, 0.2], [0, -0.3]]))
    assert solved["choice"].values.tolist() == [0]
    assert solved["gap"] == 0


def test_a_world_with_no_senses():
    assert policy(eb.solve(guessing({}, 0.3))) == {"any": "say_b"}


def test_policies_in_words():
    assert policy(eb.solve("smoke-detector")) == {"rustle < 1": "stay", "rustle >= 1": "flee"}
    assert policy(eb.solve("berries"))["colour=green, smell=sweet"] == "eat"
    assert "stay when prey is 4 or more" in eb.solve("patch").attrs["policy_in_words"]
    assert "take when size is 0 or 2" in eb.solve("three-peaks").attrs["policy_in_words"]


@pytest.mark.parametrize(
    ("location", "width"), [(0, 1), (1e9, 1e-3), (-1e6, 1e6), (0, 1e-12), (1e14, 1e3), (3e-9, 1e-9)]
)
@pytest.mark.parametrize(("apart", "prior"), [(2, 0.5), (0.01, 0.5), (1, 0.999), (40, 1e-9), (0.5, 0.98)])
def test_one_normal_sense_at_any_location_and_width(location, width, apart, prior):
    other = location + apart * width
    apart = (other - location) / width
    solved = eb.solve(guessing({"x": {"a": normal(location, width), "b": normal(other, width)}}, prior))
    cut = apart / 2 + np.log(prior / (1 - prior)) / apart
    if prior >= 0.5:
        gap = (1 - prior) * stats.norm.sf(cut - apart) - prior * stats.norm.sf(cut)
    else:
        gap = prior * stats.norm.cdf(cut) - (1 - prior) * stats.norm.cdf(cut - apart)
    assert float(solved["gap"]) == pytest.approx(gap, rel=1e-6, abs=0)
    assert float(solved["optimum"]) == pytest.approx(max(prior, 1 - prior) + gap, abs=1e-6 * gap + 1e-15)


@pytest.mark.parametrize(
    ("a", "b", "frozen"),
    [
        (normal(0, 100), normal(30, 1e-3), [stats.norm(0, 100), stats.norm(30, 1e-3)]),
        (
            {"distribution": "exponential", "rate": 2},
            {"distribution": "gamma", "shape": 3, "scale": 0.5},
            [stats.expon(0, 0.5), stats.gamma(3, 0, 0.5)],
        ),
        (
            {"distribution": "uniform", "low": 0, "high": 2},
            {"distribution": "uniform", "low": 1.5, "high": 7},
            [stats.uniform(0, 2), stats.uniform(1.5, 5.5)],
        ),
        (
            {"distribution": "uniform", "low": 0, "high": 1},
            {"distribution": "uniform", "low": 5, "high": 6},
            [stats.uniform(0, 1), stats.uniform(5, 1)],
        ),
        ({"distribution": "cauchy", "loc": 1}, {"distribution": "t", "df": 3}, [stats.cauchy(1), stats.t(3)]),
        (
            {"distribution": "beta", "a": 0.5, "b": 0.7},
            {"distribution": "beta", "a": 2, "b": 3},
            [stats.beta(0.5, 0.7), stats.beta(2, 3)],
        ),
        (
            {"distribution": "lognormal", "meanlog": 1, "sdlog": 2},
            {"distribution": "weibull", "shape": 2, "scale": 3},
            [stats.lognorm(2, 0, np.e), stats.weibull_min(2, 0, 3)],
        ),
    ],
)
def test_other_families_agree_with_quadrature(a, b, frozen):
    shares = stats.norm.cdf(np.linspace(-6, 6, 400_001))
    edges = np.unique([law.ppf(shares) for law in frozen])
    masses = [np.diff(np.r_[0, law.cdf(edges), 1]) for law in frozen]
    expected = np.maximum(0.4 * masses[0], 0.6 * masses[1]).sum()
    world = eb.load(guessing({"x": {"a": a, "b": b}}, 0.4))
    solved = eb.solve(world)
    assert float(solved["optimum"]) == pytest.approx(expected, abs=1e-6 * float(solved["gap"]))
    assert eb.score(solved, world)["regret"] < 1e-9 * solved["gap"]


def test_an_action_that_is_best_only_in_a_narrow_band():
    world = guessing({"x": {"a": normal(-1, 1), "b": normal(1, 1)}})
    world["actions"]["hedge"] = {"a": 0.50001, "b": 0.50001}
    assert list(policy(eb.solve(world)).values()) == ["say_a", "hedge", "say_b"]


def test_a_continuous_sense_beside_discrete_ones_is_exact():
    hint = {"a": {"yes": 0.8, "no": 0.2}, "b": {"yes": 0.3, "no": 0.7}}
    solved = eb.solve(guessing({"hint": hint, "x": {"a": normal(0, 1), "b": normal(1, 2)}}))

    def best(x, p, q):
        return max(p * stats.norm.pdf(x), q * stats.norm.pdf(x, 1, 2)) / 2

    expected = sum(
        integrate.quad(best, -25, 25, pq, epsabs=1e-11, limit=400)[0] for pq in [(0.8, 0.3), (0.2, 0.7)]
    )
    assert float(solved["optimum"]) == pytest.approx(expected, abs=1e-8)
    assert "optimum_error" not in solved


@pytest.mark.parametrize("means", [(2, 6), (0, 3), (1e6, 1.001e6)])
def test_counts(means):
    laws = [{"distribution": "poisson", "mean": mean} for mean in means]
    counts = np.arange(int(1.1 * means[1]) + 100)
    expected = np.maximum(*(stats.poisson.pmf(counts, mean) for mean in means)).sum() / 2
    assert float(eb.solve(guessing({"n": dict(zip("ab", laws, strict=True))}))["optimum"]) == pytest.approx(
        expected, abs=1e-8
    )


def assert_estimates(solved, truth):
    assert 0 < solved["optimum_error"] < 5e-4
    assert abs(solved["optimum"] - truth) < 4 * solved["optimum_error"]
    assert "quasi-Monte Carlo" in solved.attrs["notes"]


@pytest.mark.parametrize("rho", [0, 0.8, -0.5])
def test_correlated_normals(rho):
    inverse = np.linalg.inv([[1, 2 * rho], [2 * rho, 4]])
    assert_estimates(eb.solve(eb.load("cue-combination", rho=rho)), stats.norm.cdf(np.sqrt(inverse.sum())))


def test_several_continuous_senses():
    senses = {f"x{i}": {"a": normal(0, 1), "b": normal(1, 1)} for i in range(4)}
    assert_estimates(eb.solve(guessing(senses)), stats.norm.cdf(1))


def test_too_many_discrete_cells():
    senses = {f"x{i}": {"a": {"on": 0.6, "off": 0.4}, "b": {"on": 0.4, "off": 0.6}} for i in range(25)}
    assert_estimates(eb.solve(guessing(senses)), stats.binom.sf(12, 25, 0.6))
