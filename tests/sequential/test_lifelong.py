"""Evolved brains and learners in environments."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evobrain as eb
from evobrain.sequential.arena import arena_for


@settings(max_examples=20)
@given(st.integers(0, 10**6))
def test_a_brains_value_against_every_history(seed):
    rng = np.random.default_rng(seed)
    P, shown, R = (
        rng.dirichlet(np.ones(3), (2, 3)),
        rng.dirichlet(np.ones(2), (2, 3)),
        rng.normal(size=(3, 2)),
    )
    arena = arena_for(eb.Environment.from_arrays(P, R, shown, discount=0.8, horizon=5), "history:2")
    genome = rng.normal(size=arena.genes).astype(np.float32)
    policy = dict(zip(arena.labels, arena.choices(genome), strict=True))

    def worth(belief, history):
        a = policy[", ".join(history[-2:]) or "(at birth)"]
        later = (worth(belief @ P[a] * shown[a, :, o], [*history, f"{a}: {o}"]) for o in range(2))
        return belief @ R[:, a] + (0.8 * sum(later) if len(history) < 4 else 0)

    assert arena.fitness(genome[None])[0] == pytest.approx(worth(np.full(3, 1 / 3), []), abs=1e-12)
    endless, long = (
        arena_for(eb.Environment.from_arrays(P, R, shown, discount=0.8, horizon=horizon), "history:2")
        for horizon in (None, 200)
    )
    assert endless.fitness(genome[None]) == pytest.approx(long.fitness(genome[None]), abs=1e-12)


def test_tiger_brains_of_known_value():
    thresholds = np.array([[0, 0, 0.5 - lead, -1, 0.5 - lead, 1] for lead in (1, 2, 3, 4)])
    known = [-73.58974358974353, 19.371368374890963, 16.25895123577402, 8.636388515935694]
    assert arena_for(eb.load("tiger"), None).fitness(thresholds) == pytest.approx(known, abs=1e-9)


def test_tiger_needs_a_memory():
    runs = [eb.evolve("tiger", seed=seed) for seed in range(5)]
    assert sum(run["best"] == pytest.approx(19.371368, abs=1e-6) for run in runs) >= 4
    assert runs[0]["weights"].size == 6
    forgetful = eb.evolve("tiger", "memoryless", seed=1, generations=30)
    assert forgetful["best"] == pytest.approx(-20) and not forgetful["converged"]


def test_the_bandit_brain_discovers_exploration():
    run = eb.evolve("bandit", seed=1, population=64, generations=25)
    assert run["greedy"] == pytest.approx(15.567872191142788, abs=1e-9)
    assert 15.66 < run["best"] < run["optimum"] and run["exploratory_pulls"] > 0.1
    assert eb.evolve("bandit", horizon=2, seed=1)["exploratory_pulls"] == 0


def test_the_single_peak_fails_only_where_it_is_not_assured():
    rough = eb.landscape("two-summits")
    assert rough["verdict"] == "local-maxima" and not rough["single_peak"]
    assert rough["peaks"].values == pytest.approx([29, 28])
    assert rough["policy_value"].values == pytest.approx([2, 29, 28, 25.3])
    for name, basis in itertools.product(("umbrella", "rhythm", "sorting"), ("memoryless", "window:2")):
        smooth = eb.landscape(name, basis)
        assert smooth["verdict"] == "single-peak" and smooth["single_peak"]


def test_passive_worlds_have_one_peak_until_a_brain_remembers_its_own_actions(monkeypatch):
    monkeypatch.setattr("evobrain.sequential.pomdp.EFFORT", 1e4)  # the optimum plays no part
    rng, verdicts = np.random.default_rng(1), {"window:2": set(), "history:1": set()}
    for _ in range(25):
        P, shown = ([rng.dirichlet(np.full(size, 0.3), 3)] * 2 for size in (3, 2))
        rewards = rng.normal(size=(3, 2))
        model = eb.Environment.from_arrays(P, rewards - rewards.mean(axis=0), shown, discount=0.9)
        for basis, found in verdicts.items():
            surveyed = eb.landscape(model, basis)
            found.add((surveyed["single_peak"].item(), surveyed["verdict"].item()))
    assert verdicts["window:2"] == {(True, "single-peak")}
    assert (False, "local-maxima") in verdicts["history:1"]


def test_a_resumed_run_is_the_same(tmp_path):
    def interrupt(generation, regret):
        if generation == 4:
            raise KeyboardInterrupt

    asked = {"seed": 3, "generations": 8, "horizon": 6}
    with pytest.raises(KeyboardInterrupt):
        eb.evolve("tiger", checkpoint=tmp_path / "c.npz", checkpoint_seconds=0, progress=interrupt, **asked)
    assert eb.evolve("tiger", checkpoint=tmp_path / "c.npz", **asked).identical(eb.evolve("tiger", **asked))


def test_the_optimist_is_self_optimising_unless_there_is_a_trap():
    short, long = (
        eb.compare(["chain", "trap"], ["optimist", "random"], cycles=n, lives=10, seed=1)
        for n in (500, 100_000)
    )
    assert long["regret"][0, 0] < 0.03 < short["regret"][0, 0]
    assert long["regret"][0, 1] > 0.99 and long["regret"][1, 0] > 2
    assert long["ergodic"].values.tolist() == [True, False]


def always(action):
    class Agent:
        def __init__(self, actions, observations, rng):
            pass

        def act(self, observation, reward):
            return action

    return Agent


def test_pareto_optimality():
    worlds = [eb.load("two-arms", left=0.1, right=0.9), eb.load("two-arms", left=0.9, right=0.1)]
    agents = {
        "left": always(0),
        "right": always(1),
        "random": "random",
        "freq": {"agent": "freq", "epsilon": 0.1},
    }
    result = eb.compare(worlds, agents, cycles=300, lives=30, seed=1)
    assert result["pareto"].values.tolist() == ["optimal", "optimal", "dominated", "optimal"]
    assert result["dominates"].sum() == 1 and result["dominates"].sel(agent="freq", rival="random")
    assert result["reward"].values[:3] == pytest.approx(
        np.array([[0.1, 0.9], [0.9, 0.1], [0.5, 0.5]]), abs=0.02
    )
    few = eb.compare("two-arms", ["random", "freq"], cycles=20, lives=3, seed=1)
    assert "undecided" in few["pareto"]


def test_python_agents_meet_the_same_luck_as_built_in_ones():
    result = eb.compare(
        "weather", {"own": always(0), "random": "random", "optimist": "optimist"}, cycles=50, seed=1
    )
    assert (result["reward_history"] == result["reward_history"][0]).all()
    assert result["interval"][0, 0, 0] < result["optimum"][0] < result["interval"][0, 0, 1]


@pytest.mark.parametrize(
    ("arguments", "key"),
    [
        ("solve tiger --horizon 3", "class"),
        ("solve chain --average", "policy"),
        ("classify trap", "classes"),
        ("evolve tiger --seed 1 --discount 0.9", "policy"),
        ("evolve bandit --seed 1 --horizon 6 --generations 3", "greedy"),
        ("landscape two-summits", "peaks"),
        ("compare chain tiger --cycles 50 --lives 4 --seed 1", "pareto"),
    ],
)
def test_commands_save_and_replay(command, arguments, key):
    assert key in command(*arguments.split(), "--json")
    assert "Saved" in command(*arguments.split(), "--out", "out")
    saved = eb.load_result("out")
    assert eb.replay(saved).identical(saved)


def test_two_peaks_of_equal_height_are_not_a_single_peak():
    """The first action picks a room, the rooms look alike, and each rewards its own action."""
    moves, seen = np.zeros((2, 3, 3)), np.zeros((2, 3, 2))
    moves[0, 0, 1] = moves[1, 0, 2] = moves[:, 1:, 0] = 1
    seen[:, 0, 0] = seen[:, 1:, 1] = 1
    found = eb.landscape(
        eb.Environment.from_arrays(moves, [[0, 0], [1, 0], [0, 1]], seen, start=0, discount=0.9)
    )
    assert found["peaks"].values == pytest.approx([0.9 / 0.19] * 2)
    assert found["verdict"] == "unknown"


def test_a_forbidden_action_does_not_level_the_landscape():
    written = eb.load("two-summits").recipe
    section = written["environment"]
    forbidden = {"action": "forbidden", "reward": -1e13}
    if "observations" in section:
        forbidden["observation"] = section["observations"][0]
    steps = [{"action": section["actions"]} | step for step in section["steps"]]
    section = section | {"actions": [*section["actions"], "forbidden"], "steps": [*steps, forbidden]}
    found = eb.landscape(written | {"environment": section})
    assert found["verdict"] == "local-maxima"
    assert found["peaks"].values[:2] == pytest.approx([29, 28])


def test_the_default_memory_keeps_the_action_if_that_tells_the_state():
    """Nothing is seen, and it pays to alternate."""
    moves = [[[1, 0], [1, 0]], [[0, 1], [0, 1]]]
    model = eb.Environment.from_arrays(moves, [[0, 1], [1, 0]], np.ones((2, 2, 1)), start=0, horizon=6)
    run = eb.evolve(model, seed=1)
    assert (run.attrs["basis"], run["best"]) == ("history:1", 6)


def test_the_seed_fixes_an_agent_that_uses_the_global_generator():
    class Dice:
        def __init__(self, actions, observations, rng):
            self.act = lambda observation, reward: np.random.randint(actions)

    first, second = (eb.compare("chain", [Dice], cycles=100, lives=3, seed=1) for _ in range(2))
    assert first["reward_history"].equals(second["reward_history"])


@pytest.mark.parametrize(("successors", "discount"), [(3, 0.95), (1, 0.999), (2, 0.5)])
def test_a_large_chain_has_its_exact_value_however_fast_it_mixes(successors, discount):
    rng, states = np.random.default_rng(successors), 200
    moves, rewards = np.zeros((2, states, states)), rng.normal(size=(states, 2))
    for row in moves.reshape(-1, states):
        row[rng.choice(states, successors, replace=False)] = rng.dirichlet(np.ones(successors))
    run = eb.evolve(eb.Environment.from_arrays(moves, rewards, discount=discount), generations=0, seed=1)
    taken, own = run["choice"].values, np.arange(states)
    values = np.linalg.solve(np.eye(states) - discount * moves[taken, own], rewards[own, taken])
    assert float(run["best"]) == pytest.approx(values.mean(), rel=1e-11)
