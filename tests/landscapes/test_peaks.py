"""Verdicts, peaks and bounds, against a brute force that asks a linear programme about every policy."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, stats
from worlds import guessing, mushrooms, normal, plain_fitness, random_world

import evobrain as eb
from evobrain.landscapes import cones


def walls_of(policy, features, actions):
    """Rows r with r @ weights.ravel() > 0 just where a brain has this policy."""
    eye = np.eye(actions)
    return np.array(
        [
            np.outer(eye[chosen] - eye[rival], features[datum]).ravel()
            for datum, chosen in enumerate(policy)
            for rival in range(actions)
            if rival != chosen
        ]
    )


def has_room(walls):
    cost = np.zeros(walls.shape[1])
    return optimize.linprog(cost, -walls, -np.ones(len(walls)), bounds=(None, None)).status == 0


def brute_force(features, G):
    """(cells, peaks from the highest). Two cells share a facet when just one hyperplane separates them."""
    actions = G.shape[1]
    features, G = features[np.ptp(G, axis=1) > 0], G[np.ptp(G, axis=1) > 0]
    policies = [()]
    for _ in features:
        longer = [(*policy, action) for policy, action in product(policies, range(actions))]
        policies = [policy for policy in longer if has_room(walls_of(policy, features, actions))]
    fitness = {policy: G[np.arange(len(G)), policy].sum() for policy in policies}
    neighbours, eye = {policy: [] for policy in policies}, np.eye(actions)
    for one, other in combinations(policies, 2):
        changes = [
            np.outer(eye[a] - eye[b], x).ravel()
            for a, b, x in zip(one, other, features, strict=True)
            if a != b
        ]
        if np.linalg.matrix_rank(changes, 1e-9) == 1:
            neighbours[one].append(other)
            neighbours[other].append(one)
    peaks, seen = [], set()
    for policy in policies:
        if policy not in seen:
            plateau = [policy]
            for cell in plateau:
                plateau += [
                    n
                    for n in neighbours[cell]
                    if abs(fitness[n] - fitness[cell]) < 1e-12 and n not in plateau
                ]
            seen.update(plateau)
            if all(fitness[n] < fitness[policy] + 1e-12 for cell in plateau for n in neighbours[cell]):
                peaks.append(fitness[policy])
    return len(policies), sorted(peaks, reverse=True)


def small_world(seed, data, actions, functions, tidy):
    """If `tidy`, small whole numbers make ties, plateaus, repeated data and coinciding facets."""
    rng = np.random.default_rng(seed)
    draw = (lambda *shape: rng.integers(-1, 2, shape)) if tidy else (lambda *shape: rng.normal(size=shape))
    features, G = np.column_stack([np.ones(data), draw(data, functions - 1)]), draw(data, actions)
    return eb.Encounter.from_arrays(np.full(data, 1 / data), np.eye(data), G * data), features, G


def check_against_brute_force(seed, data, actions, functions, tidy):
    world, features, G = small_world(seed, data, actions, functions, tidy)
    cells, peaks = brute_force(features, G)
    peaks = np.array(peaks) + G[np.ptp(G, axis=1) == 0, 0].sum()
    result = eb.landscape(world, features, seed=seed)
    assert result["complete"]
    assert result["peaks"].values == pytest.approx(peaks, abs=1e-9)
    assert result["cells"].isnull() or result["cells"] == cells
    trapped = peaks[-1] < peaks[0] - 1e-9
    assert result["verdict"] == (
        "local-maxima" if trapped else "single-peak" if len(peaks) == 1 else "unknown"
    )
    assert [plain_fitness(w, features, G) for w in result["peak_weights"].values] == pytest.approx(
        peaks, abs=1e-9
    )

    climbed = eb.landscape(world, features, cells=0, climbs=8, seed=seed)
    assert all(np.abs(peaks - peak).min() < 1e-9 for peak in climbed["peaks"].values)
    assert climbed["verdict"] in (result["verdict"], "unknown")
    assert float(climbed["basis_optimum"]) == pytest.approx(peaks[0], abs=1e-9)


@pytest.mark.parametrize("tidy", [False, True])
@pytest.mark.parametrize("shape", [(9, 2, 2), (8, 2, 3), (7, 2, 4), (5, 3, 2), (4, 3, 3)])
def test_enumeration_agrees_with_brute_force(shape, tidy):
    for seed in range(2):
        check_against_brute_force(seed, *shape, tidy)


@given(st.integers(0, 2**32), st.integers(1, 6), st.integers(1, 14))
def test_a_cone_has_a_centre_just_when_a_linear_programme_finds_room(seed, dimensions, count):
    walls = np.random.default_rng(seed).integers(-2, 3, (count, dimensions)) + np.eye(1, dimensions) * (
        seed % 3
    )
    walls = walls / np.maximum(np.linalg.norm(walls, axis=1, keepdims=True), 1)
    point, margin, holding = cones.centre(walls)
    assert (margin > 0) == has_room(walls)
    assert np.all(walls @ point > 0) if margin else not has_room(walls[holding])


@pytest.mark.parametrize(
    ("model", "peaks"), [("three-peaks", [2, 1, 0]), ("mimicry", [0.137019, 0.014103, -0.5])]
)
def test_the_known_traps_and_the_way_out(command, model, peaks):
    found = command("landscape", model, "--basis", "linear", "--json", "--out", "out")
    assert (found["verdict"], found["complete"], found["witness"]) == ("local-maxima", True, 1)
    assert found["peaks"] == pytest.approx(peaks, abs=1e-6)
    assert found["basis_optimum"] == found["peaks"][0] < found["optimum"]
    assert sum(found["basin_cells"]) == found["cells"]
    for name, fitness in [("brain", found["peaks"][0]), ("witness", found["peaks"][1])]:
        assert float(eb.score(f"out/{name}.json", model)["fitness"]) == pytest.approx(fitness, abs=1e-9)
    assert "1 (witness)" in command("landscape", model, "--basis", "linear")

    free = command("landscape", model, "--basis", "polynomial:2", "--json")
    assert (free["verdict"], free["peaks"], free["witness"]) == ("single-peak", [free["optimum"]], None)


def test_basins_and_passes_of_three_peaks():
    result = eb.landscape("three-peaks", "linear", seed=1)  # round the circle: 0, 2, -1, 0, -2, 1
    assert result["basin_cells"].values.tolist() == [3, 2, 1]
    passes = dict(zip(map(tuple, result["links"].values.tolist()), result["link_pass"].values, strict=True))
    assert passes == pytest.approx({(0, 1): 0, (0, 2): -1, (1, 2): -2})


def test_lines_in_general_position_cut_the_sphere_as_cover_counted():
    world, features, _ = small_world(5, 60, 2, 3, tidy=False)
    assert eb.landscape(world, features, seed=1)["cells"] == 60 * 59 + 2


def test_redundant_and_rescaled_functions_change_nothing():
    world, features, _ = small_world(3, 7, 3, 2, tidy=False)
    padded = np.column_stack([features * [1e-6, 1e5], features @ [2, 3], np.zeros(7)])
    plain, other = (eb.landscape(world, basis, seed=1) for basis in (features, padded))
    assert (other["dimensions"], other["cells"]) == (4, plain["cells"])
    assert other["peaks"].values == pytest.approx(plain["peaks"].values)


def test_holding_an_optimal_brain_is_no_proof_with_three_actions():
    traps = 0
    for seed in range(12):
        world, features, G = small_world(seed, 9, 3, 2, tidy=False)
        G[np.arange(9), np.digitize(features[:, 1], [-0.4, 0.4])] = G.max(axis=1) + 0.1
        result = eb.landscape(eb.Encounter.from_arrays(world.prior, np.eye(9), G), features, seed=1)
        assert float(result["basis_optimum"]) == pytest.approx(float(result["optimum"]))
        traps += result["verdict"] == "local-maxima"
    assert traps


def test_peaks_of_equal_height_are_neither_a_trap_nor_one_peak():
    world = eb.Encounter.from_arrays(np.full(3, 1 / 3), np.eye(3), [[0, 3], [0, -6], [0, 3]], data=[0, 1, 2])
    result = eb.landscape(world, {"0": "constant", "1": "linear"}, seed=1)
    assert result["peaks"].values == pytest.approx([1, 1, 0])
    world = eb.Encounter.from_arrays(np.full(3, 1 / 3), np.eye(3), [[0, 3], [0, -3], [0, 3]], data=[0, 1, 2])
    result = eb.landscape(world, "linear", seed=1)
    assert (result["verdict"], result["complete"]) == ("unknown", True)
    assert result["peaks"].values == pytest.approx([1, 1, 1])


def test_sampled_data_prove_nothing_but_the_posterior_basis_needs_none():
    linear, posterior = (eb.landscape("cue-combination", basis, seed=1) for basis in ("linear", "posterior"))
    assert (linear["verdict"], posterior["verdict"]) == ("unknown", "single-peak")
    assert linear["basis_optimum"].isnull()
    assert linear["blind"] < linear["basis_optimum_low"] <= linear["basis_optimum_high"]


def two_lines(shift):
    """A bit and a measurement. Binning puts ripples on the linear basis's ridge."""
    bit = {"a": {"on": 0.7, "off": 0.3}, "b": {"on": 0.2, "off": 0.8}}
    return guessing({"bit": bit, "x": {"a": normal(0, 1), "b": normal(shift, 1)}})


def test_ripples_from_binning_are_not_peaks():
    assert eb.landscape(two_lines(1), "linear", seed=1)["verdict"] == "single-peak"

    def tied(data):  # the two lines' thresholds move together, so each step of one is a ripple
        return {"1": 1, "x": data["x"] + 0.777 * (data["bit"] == "on")}

    result = eb.landscape(two_lines(1), tied, seed=1)
    on_intervals = np.column_stack(
        [np.ones(result.sizes["datum"]), result["sense_data"].values @ [-0.777, 1]]
    )
    assert eb.landscape(two_lines(1), on_intervals, seed=1)["peak_count"] > 3
    assert (result["verdict"], result["peaks_found"]) == ("unknown", 1) and np.isnan(result["peak_count"])


def test_a_trap_on_a_continuous_sense_is_certified_without_enumeration():
    world = {
        "states": {"toxic": 0.5, "mimic": 0.5},
        "senses": {
            "pattern": {"toxic": normal(0, 1), "mimic": normal(1, 2)},
            "bit": {state: {"on": 0.5, "off": 0.5} for state in ("toxic", "mimic")},
        },
        "actions": {"ignore": {"toxic": 0, "mimic": 0}, "attack": {"toxic": -2, "mimic": 1}},
    }
    result = eb.landscape(world, "linear", seed=1)
    low = optimize.brentq(lambda x: stats.norm.pdf(x, 1, 2) - 2 * stats.norm.pdf(x), -5, 0)
    assert (result["verdict"], result["complete"]) == ("local-maxima", False)
    assert float(result["peaks"][0]) == pytest.approx(0.137019, abs=1e-6)
    assert float(result["peaks"][1]) == pytest.approx(
        0.5 * stats.norm.cdf(low, 1, 2) - stats.norm.cdf(low), abs=1e-7
    )


def test_a_large_landscape_gets_certificates_and_bounds():
    world, features, G = small_world(1, 300, 2, 6, tidy=False)
    result = eb.landscape(world, features, climbs=6, seed=1)
    assert (result["verdict"], result["complete"]) == ("local-maxima", False)
    assert (
        result["peaks"][0] <= result["basis_optimum_low"] < result["basis_optimum_high"] < result["optimum"]
    )
    witness = result["peak_weights"].values[int(result["witness"])]
    policy = (features @ witness.T).argmax(axis=1)
    for datum in np.flatnonzero(policy != G.argmax(axis=1)):
        assert not has_room(walls_of(policy ^ (np.arange(300) == datum), features, 2))


def test_mushrooms(public_data):
    assert eb.landscape(mushrooms(public_data), "linear", seed=1)["verdict"] == "single-peak"
    assert eb.landscape(mushrooms(public_data), "pairs", seed=1)["verdict"] == "unknown"


def test_a_basis_without_a_constant_says_that_ties_are_left_out():
    world = eb.Encounter.from_arrays([0.5, 0.5], np.eye(2), [[1, 0], [2, 0]])
    assert "exact tie" in eb.landscape(world, [[1], [-1]], seed=1).attrs["notes"]
    assert not eb.landscape("three-peaks", "linear", seed=1).attrs["notes"]


@pytest.mark.parametrize("basis", [np.zeros((24, 2)), "constant", "table", "posterior"])
@pytest.mark.parametrize("actions", [1, 3])
def test_degenerate_landscapes_have_one_peak_and_survive_saving(basis, actions, tmp_path):
    result = eb.landscape(random_world(1, actions=actions), basis, seed=1)
    assert result["verdict"] == "single-peak"
    assert eb.load_result(eb.save(result, tmp_path / "result.nc")).identical(result)


def test_measures_tell_smooth_from_rugged():
    smooth = eb.landscape("smoke-detector", "linear", seed=1)
    rugged = eb.landscape(*small_world(1, 400, 2, 2, tidy=False)[:2], seed=1)
    assert smooth["correlation_length"] > rugged["correlation_length"]
    assert smooth["fitness_distance_correlation"] < -0.5
    assert np.all(smooth["mutation_effects_at_best"] <= 0)
    # With one effective weight, two brains a turn of t apart agree with chance 1 - t / pi.
    blind = eb.landscape("mimicry", "constant", seed=1)
    expected = 1 - 2 * np.arccos(np.cos(0.1) ** np.arange(21)) / np.pi
    assert blind["autocorrelation"].values == pytest.approx(expected, abs=0.06)
    assert blind["neutrality"] > 0.6 > rugged["neutrality"]


@pytest.mark.parametrize("options", [{"cells": -1}, {"climbs": 0}, {"climbs": 10**9}, {"seed": "x"}])
def test_bad_options(options):
    with pytest.raises(eb.InputError, match=next(iter(options))):
        eb.landscape("berries", **options)


def test_an_indicator_for_each_datum_spans_at_any_size():
    result = eb.landscape(random_world(1, data=2000), "linear", seed=1)
    assert result["verdict"] == "single-peak"
    assert result["choice"].equals(result["optimal_choice"])


@pytest.mark.parametrize(("data", "degree"), [(10, 3), (14, 13), (12, 11), (21, 20)])
@pytest.mark.parametrize("skew", [0, 2, 6])
def test_rounding_leads_to_unknown_and_never_to_a_false_bound(data, degree, skew):
    """A polynomial can change sign as often as its degree, wherever the data lie."""
    rng = np.random.default_rng(data)
    sizes = np.sort(np.exp(skew * rng.normal(size=data))) if skew else np.arange(data)
    gains = rng.random(data) * (-1) ** np.arange(data)
    best = np.zeros((degree + 1, 2))  # by changes of sign so far, and the latest action
    for gain in gains:
        best[1:] = np.maximum(best[1:], best[:-1, ::-1])
        best[:, 1] += gain
    payoff = np.column_stack([0 * gains, data * gains])
    world = eb.Encounter.from_arrays(np.full(data, 1 / data), np.eye(data), payoff, data=sizes)
    result = eb.landscape(world, f"polynomial:{degree}", climbs=4, seed=1)
    assert result["basis_optimum_low"] - 1e-9 <= best.max() <= result["basis_optimum_high"] + 1e-9
    assert degree < data - 1 or result["verdict"] != "local-maxima"
    assert skew or result["complete"]


def test_readings_too_crowded_for_their_range_certify_nothing():
    sizes = [0, 1e-7, 2e-7, 3e-7, 1, 2, 3]
    world = eb.Encounter.from_arrays(
        np.full(7, 1 / 7), np.eye(7), [[0, 7 * (-1) ** i] for i in range(7)], data=sizes
    )
    result = eb.landscape(world, "polynomial:3", climbs=2, seed=1)
    assert (result["verdict"], result["complete"]) == ("unknown", False)
    assert result["basis_optimum_high"] == pytest.approx(4)


@pytest.mark.parametrize("seed", range(4))
def test_close_data_leave_no_false_facets_among_three_actions(seed):
    world, features, _ = small_world(seed, 12, 3, 2, tidy=False)
    features[6:, 1] = features[:6, 1] + 1e-5
    assert eb.landscape(world, features, seed=1)["cells"] == 3 * 12 * 11 + 3
