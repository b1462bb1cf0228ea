"""Clauses to weights, self-optimisation against its naive twin, and the known answers."""

import itertools
import tomllib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evobrain as eb
from evobrain.companions.hopfield import exact
from evobrain.companions.hopfield.mapping import Network
from evobrain.companions.hopfield.optimising import Optimiser
from evobrain.companions.hopfield.reading import load_problem
from evobrain.foundations.draws import below, random_bits, stream_key

DATA = Path(__file__).parents[3] / "data"
LIARS, MAP = DATA / "liars.toml", DATA / "south_america.toml"
WEIGHTS = st.sampled_from([0, 1, 2, 0.1, 7.5, "hard"])


@st.composite
def problems(draw, longest=5, most=4, weight=WEIGHTS):
    literal = st.integers(1, 4).flatmap(lambda variable: st.sampled_from([variable, -variable]))
    clauses = draw(st.lists(st.lists(literal, max_size=longest), min_size=1, max_size=most))
    return {"clauses": clauses, "weights": [draw(weight) for _ in clauses], "variables": 4}


def all_states(nodes):
    return np.array(list(itertools.product((1, -1), repeat=nodes)), np.int8)


def energies(network, states):
    return -np.einsum("si,ij,sj->s", states, network.W, states) / 2 - states @ network.bias + network.constant


def cost(clauses, weights, state):
    false = [all(state[abs(x) - 1] * x < 0 for x in clause) for clause in clauses]
    return sum(weight for weight, is_false in zip(weights, false, strict=True) if is_false)


def chain_of_liars(people):
    claims = itertools.cycle(["is a liar", "is a truth-teller", "lies"])
    return {"statements": [f"P{i:02} says P{(i - 1) // 2:02} {next(claims)}" for i in range(1, people)]}


@given(problems())
def test_energy_is_the_violated_weight_and_the_solver_finds_its_least(written):
    problem, _ = load_problem(written)
    visible = all_states(4)
    least = energies(Network.of(problem), all_states(problem.nodes)).reshape(16, -1).min(axis=1)
    assert least == pytest.approx(
        [cost(problem.clauses, problem.finite_weights, s) for s in visible], abs=1e-9
    )
    scores = [cost(problem.clauses, problem.weights, state) for state in visible]
    assert problem.scores(visible)[0] == pytest.approx(scores)
    assert exact.optimum(problem, 10) == pytest.approx(min(scores))


def test_a_long_clause_is_split():
    problem, _ = load_problem({"clauses": [[1, -2, 3, 4, -5, 6]], "weights": [3]})
    least = energies(Network.of(problem), all_states(problem.nodes)).reshape(64, -1).min(axis=1)
    assert least.tolist() == [cost(problem.clauses, [3], state) for state in all_states(6)]


def naive(network, rate, resets, steps, learn, stream):
    nodes = len(network.bias)
    counts, ends, best = np.zeros((nodes, nodes), int), [], np.inf
    for reset in range(3 * resets):
        key, learning = np.uint64(stream_key(stream, reset)), reset // resets == 1
        s = np.array([1 if random_bits(key, i) >> 63 else -1 for i in range(nodes)])
        for step in range(steps):
            i = below(np.uint64(random_bits(key, nodes + step)), nodes)
            s[i] = 1 if network.W[i] @ s + network.bias[i] + rate * (counts[i] @ s) >= 0 else -1
            if learning and learn == "always":
                counts += np.outer(s, s)
        energy = -s @ network.W @ s / 2 - network.bias @ s
        if learning and learn == "good" and energy <= best:
            counts, best = counts + np.outer(s, s) - np.eye(nodes, dtype=int), energy
        ends.append(s)
    return np.array(ends), counts


@given(
    problems(most=8),
    st.sampled_from([0, 2**-10, 0.003, 0.25]),
    st.sampled_from(["always", "good"]),
    st.integers(1, 70),
    st.integers(0, 99),
)
def test_the_fast_form_is_identical_to_the_naive_loop(written, rate, learn, steps, stream):
    network = Network.of(load_problem(written)[0])
    course = Optimiser(network, 4, steps, learn).run(rate, stream)
    states, counts = naive(network, rate, 4, steps, learn, stream)
    assert np.array_equal(course.states, states)
    assert np.array_equal(course.counts, counts)
    assert course.energy == pytest.approx(energies(network, states), abs=1e-9)


def test_the_four_liars():
    network = Network.of(load_problem(LIARS)[0])
    assert network.W.tolist() == [[0, 0, 0, -0.5], [0, 0, -0.5, 0.5], [0, -0.5, 0, 0], [-0.5, 0.5, 0, 0]]
    assert (network.bias.tolist(), network.constant) == ([0] * 4, 1.5)
    assert np.bincount(energies(network, all_states(4)).astype(int)).tolist() == [2, 6, 6, 2]
    found = {tuple(eb.hopfield(LIARS, seed=seed, replicates=1)["assignment"].values) for seed in range(12)}
    assert found == {(1, -2, 3, -4), (-1, 2, -3, 4)}


@pytest.mark.parametrize(
    ("colours", "weighting", "optimum"),
    [(2, "equal", 3), (2, "proper", 7), (2, "length", 7868), (3, "proper", 1), (4, "proper", 0)],
)
def test_south_america(colours, weighting, optimum):
    run = eb.hopfield(
        MAP, colours=colours, weighting=weighting, resets=20, replicates=1, seed=1, solver_seconds=60
    )
    assert run["optimum"] == optimum <= run["best_seen"] <= run["final"]


def test_the_map_shown_is_the_one_scored():
    run = eb.hopfield(MAP, seed=3, replicates=1, rate=0, solver_seconds=0)
    colour = run["colour"].to_series()
    clashes = [colour[a] == colour[b] != 0 for a, b, _ in tomllib.loads(MAP.read_text())["borders"]]
    assert run["border_violated"].values.tolist() == clashes
    assert run["final"] == sum(clashes) + 5 * run["uncoloured_regions"]


def test_learning_from_good_states_solves_what_relaxing_does_not():
    liars = chain_of_liars(24)
    assert eb.hopfield(liars, learning="good", seed=1)["final_share"] >= 0.8
    assert eb.hopfield(liars, learning="good", rate=0, seed=1)["final_share"] <= 0.4


def test_each_run_is_the_seed_that_it_says():
    runs = eb.hopfield(MAP, seed=5, replicates=3, resets=50, solver_seconds=0)
    alone = [eb.hopfield(MAP, seed=seed, replicates=1, resets=50, solver_seconds=0) for seed in (5, 6, 7)]
    assert runs["final_by_replicate"].values.tolist() == [run["final"] for run in alone]
    assert runs["best_seen_by_replicate"].values.tolist() == [run["best_seen"] for run in alone]
    assert np.isnan(runs["optimum"]) and np.isnan(runs["final_share"])


def test_heavy_learning_breaks_constraints_and_none_breaks_none():
    problem, _ = load_problem(MAP, weighting="equal")
    options = {"weighting": "equal", "replicates": 1, "resets": 50, "solver_seconds": 0}
    for rate, expected in ((0.01, True), (0, False)):
        runs = [eb.hopfield(MAP, rate=rate, seed=seed, **options) for seed in range(4)]
        assert any(run["broken"].any() for run in runs) == expected
        for run in runs:
            state, mended = np.sign(run["final_assignment"].values), set()
            for flipped in state * (1 - 2 * np.eye(len(state), dtype=int)):
                if cost(problem.clauses, problem.weights, flipped) < run["final"]:
                    mended |= {
                        n for n in run["violated"].values if not cost([problem.clauses[n - 1]], [1], flipped)
                    }
            assert set(run["violated"].values[run["broken"].values]) == mended
            assert run["local_minimum"] == (not mended)


@given(problems(longest=2, most=8, weight=st.integers(1, 5)))
def test_decoded_clauses_have_the_same_weights(written):
    network = Network.of(load_problem(written)[0])
    decoded = eb.decode(network.W, network.bias)
    again = (
        Network.of(load_problem(decoded)[0])
        if decoded["clauses"]
        else Network(np.zeros((4, 4)), np.zeros(4), 0)
    )
    assert np.array_equal(again.W, network.W) and np.array_equal(again.bias, network.bias)


def test_statements_are_read_back_from_learned_weights():
    liars = chain_of_liars(40)
    stated = {frozenset(clause) for clause in load_problem(liars)[0].clauses}
    for rate, expected in ((None, True), (1e-3, False)):
        run = eb.hopfield(liars, rate=rate, seed=1, replicates=1, solver_seconds=0)
        read = eb.decode(run["weights_after"], learned=True, pairs=39)["clauses"]
        assert (set(map(frozenset, read)) == stated) == expected == (run["recovered"] == 1)


def test_a_violated_hard_clause_is_never_a_solution(command):
    Path("never.wcnf").write_text("h 1 0\nh -1 0\n1 2 0\n")
    found = command("hopfield", "never.wcnf", "--json")
    assert [found[key] for key in ("final", "best_seen", "assignment", "final_assignment")] == [None] * 4
    assert found["fewest_hard_violations"] == 1
    assert "cannot all hold" in command("hopfield", "never.wcnf")


def test_the_command_saves_what_replays(command):
    found = command(
        "hopfield", MAP, "--seed", 2, "--resets", 40, "--weighting", "equal", "--out", "map", "--json"
    )
    problem, _ = load_problem(MAP, weighting="equal")
    assert cost(problem.clauses, problem.weights, np.sign(found["assignment"])) == found["best_seen"]
    assert sum(clause["weight"] for clause in found["violated"]) == found["final"]
    assert eb.replay("map").equals(eb.load_result("map"))
    assert Path("map/figure.png").stat().st_size


def test_a_result_with_nothing_violated_survives_saving(tmp_path):
    run = eb.hopfield({"clauses": [[1], [2]]}, seed=1, rate=0, resets=5)
    assert run.sizes["violated"] == 0
    assert eb.load_result(eb.save(run, tmp_path / "run.nc")).identical(run)


def test_a_mirror_image_is_pointed_out():
    runs = [eb.hopfield({"clauses": [[1], [2], [3]]}, rate=1, resets=5, seed=seed) for seed in range(12)]
    assert {(float(run["final"]), "mirror" in run.attrs["notes"]) for run in runs} >= {(0, False), (3, True)}
    assert not any("mirror" in run.attrs["notes"] for run in runs if run["final"] == 0)


@pytest.mark.parametrize(("against", "unstable"), [(0.3, False), (0.31, True)])
def test_a_tie_between_decimal_weights_is_no_damage(against, unstable):
    from evobrain.companions.hopfield import damage

    for weights in ([0.1, 0.2, against], [0.15, 0.15, against], [0.05, 0.25, against], [0.27, 0.03, against]):
        problem, _ = load_problem({"clauses": [[1], [1], [-1]], "weights": weights})
        network, states = Network.of(problem), np.array([[1], [-1]])
        assert [damage.unstable(network, state).any() for state in states] == [unstable, False]
        assert [damage.broken(problem, network, state).any() for state in states] == [unstable, False]
