import numpy as np
import pytest

import evobrain as eb

# file: (horizon, its value, the value when rewards are seen, the value without a horizon)
PUBLIC = {
    "tiger.95": (10, 6.693368431750723, 6.693368431750723, 19.371368374395217),
    "1d": (6, 1.0229486984864058, 1.0229486984864058, 1.2603436226900904),
    "4x3.95": (5, 0.08998505318651247, 0.08998505318651247, None),
    "cheese.95": (6, 0.8636778343749999, 0.8636778343749999, 3.4862068241901274),
    "shuttle.95": (6, 7.326483718749997, 7.326483718749997, None),
    "paint.95": (6, 0.8143107355468748, 0.8143107355468748, 3.293597084371071),
    "network": (5, 74.62998143199889, 81.42584824616195, None),
    "parr95.95": (6, 1.6762809374999996, 1.6762809374999996, 7.201039921015845),
    "bridge-repair": (3, -1409.65, -1409.65, None),
}

PUMP = """# A pump that wears out
discount: 0.9
values: cost
states: good worn
actions: run mend
observations: quiet loud
start: 0.75 0.25
T: run
0.8 0.2
0 1
T: mend : * : good 1
O: * : good
0.9 0.1
O: * : worn uniform
R: run : * : worn : * 4
R: run : * : worn : loud 6
R: mend : * : * : * 3
"""
ARRAYS = (
    [[[0.8, 0.2], [0, 1]], [[1, 0], [1, 0]]],
    [[-1, -3], [-5, -3]],
    [[[0.9, 0.1], [0.5, 0.5]]] * 2,
)


@pytest.fixture
def read(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "pump.POMDP").write_bytes(text.encode(encoding))
        return eb.load(tmp_path / "pump.POMDP")

    return load


def value(model, **terms):
    return float(eb.solve(model, **terms)["optimum"])


@pytest.mark.parametrize("name", PUBLIC)
def test_public_files(public_data, name):
    model, (horizon, blind, seeing, endless) = eb.load(public_data / "pomdp" / f"{name}.POMDP"), PUBLIC[name]
    slack = 1e-5 if name == "1d" else 0  # its rows sum to 0.999999, and are scaled
    assert value(model, horizon=horizon) == pytest.approx(blind, abs=1e-9 + slack)
    assert value(model, horizon=horizon, sees_reward=True) == pytest.approx(seeing, abs=1e-9 + slack)
    assert endless is None or value(model) == pytest.approx(endless, abs=1e-6 + slack)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n", "\r\n"),
        ("\n", "\r"),
        (" : ", ":"),
        ("T: run", "t: RUN"),
        ("T: run", "T: 0"),
        ("T: mend : * : good 1", "T: mend identity\nT: mend : worn\n1.0 0e0"),
        ("R: run : * : worn : loud 6", "R: run : * : worn\n4 6"),
        ("R: run : * : worn : loud 6", "R: run : * \n0 0\n4 +6."),
        ("0.8 0.2", "0.7999999 0.19999997"),
    ],
)
def test_every_way_of_writing_it_agrees_with_arrays(read, old, new):
    expected = value(eb.Environment.from_arrays(*ARRAYS, start=[0.75, 0.25], discount=0.9), horizon=5)
    for encoding in ("utf-8-sig", "utf-16"):
        assert value(read(PUMP.replace(old, new), encoding), horizon=5) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("line", "start"),
    [
        ("start: worn", [0, 1]),
        ("start: 1", [0, 1]),
        ("start exclude: worn", [1, 0]),
        ("start: uniform", [0.5, 0.5]),
        ("", [0.5, 0.5]),
    ],
)
def test_starts(read, line, start):
    assert read(PUMP.replace("start: 0.75 0.25", line)).start.tolist() == start


def test_a_file_without_observations_is_an_mdp(read):
    text = "discount: 0.5\nstates: 2\nactions: 1\nT: 0\n0 1\n0 1\nR: 0 : 0 : 1 4\nR: 0 : 1 : * : * 1"
    assert eb.solve(read(text))["value"].values == pytest.approx([5, 2])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0 1\n", "0 0.9\n", "line 10: T: run : worn: probabilities sum to 0.9"),
        ("0 1\n", "-1 2\n", "line 10: .*from 0 to 1"),
        ("0 1\n", "0 x\n", "got 'x' on line 10"),
        ("0 1\n", "0\n", "line 8: expected 4 numbers, got 3"),
        ("T: mend", "T: fix", "line 11: unknown action 'fix'"),
        ("T: mend : * : good 1", "", "no line gives T: mend : good"),
        ("T: mend : * : good", "T: mend : * : 2", "line 11: unknown state '2'"),
        ("values: cost", "values: gain", "line 3: unknown values"),
        ("values: cost", "worth: cost", "line 3: unknown keyword"),
        ("discount: 0.9", "discount: 9", "line 2: expected a discount"),
        ("discount: 0.9", "", "begins 'discount:'"),
        ("good worn", "good good", "line 4: states: a name is given twice"),
        ("good worn", "9999999999", "line 4: expected from 1"),
        (": * 3", ": * nan", "line 17: expected a number"),
        (": * 3", ":", "line 17: expected R: action"),
        (": * 3", ": * : * 3", "line 17"),
    ],
)
def test_a_malformed_file_gets_its_line(read, old, new, message):
    with pytest.raises(eb.InputError, match=message):
        read(PUMP.replace(old, new))


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"steps": [{"chance": 0.5}]}, "state any, action go: probabilities sum to 0.5"),
        ({"steps": [{}, {}]}, "sum to 2"),
        ({"steps": [{"next": "moon"}]}, "step 1: next: unknown state 'moon'"),
        ({"steps": [{"observation": "x"}]}, "step 1: expected an observation in every step"),
        ({"steps": [{"state": "a"}], "states": ["a", "b"]}, "state b, action go: no step says"),
        ({"steps": [{}], "horizon": 2.5}, "horizon: expected a whole number"),
        ({"arms": {"a": [1, 1]}}, "expected either"),
    ],
)
def test_a_faulty_section_is_named(section, message):
    with pytest.raises(eb.InputError, match=message):
        eb.load({"environment": {"actions": ["go"], **section}})


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ((np.ones((1, 2, 2)), np.zeros((2, 1))), "state 0, action 0: probabilities sum to 2"),
        (([[[2, -1], [0, 1]]], np.zeros((2, 1))), "from 0 to 1"),
        (([np.eye(2)], np.zeros((1, 2))), "rewards: expected the shape"),
        (([np.eye(2)], np.full((2, 1), np.nan)), "finite rewards"),
        ((np.eye(2), np.zeros((2, 1))), "transitions: expected the shape"),
        (([np.eye(2)], np.zeros((2, 1)), np.ones((1, 2, 2))), r"observations\[0, 0\]"),
    ],
)
def test_faulty_arrays(arrays, message):
    with pytest.raises(eb.InputError, match=message):
        eb.Environment.from_arrays(*arrays)


def test_parameters_and_recipes(read):
    assert value(eb.load(eb.load("two-arms"), left=0.9)) == pytest.approx(9)
    pump = read(PUMP)
    assert eb.load(pump.recipe).description == pump.description


def test_a_reset_goes_to_a_start_that_is_given_later(read):
    model = read("discount: 0.5 states: 2 actions: 1 T: 0 : * reset R: 0 : 1 : * 1 start: 0 1")
    assert value(model) == pytest.approx(2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("states: 1 2 actions: 1 T: * identity R: 0 : 0 : * 1", "unknown state '0'"),
        ("states: 2.0 actions: 1 T: * identity", "expected from 1"),
        ("states: a * actions: 1 T: * identity", "cannot be a name"),
        ("states: 2 actions: 1001", "past the limit of 1,000"),
        ("states: 2000 actions: 1 " + "T: * uniform " * 251, "fewer wildcards"),
        ("states: 300 actions: 1 T: * uniform " + "R: * : * : * 1 " * 12_000, "fewer wildcards"),
        ("states: 1 actions: 1 T: * " + "1" * 10**6 + "x", "expected a number"),
    ],
    ids=lambda text: text[:24],
)
def test_slips_and_excesses(read, text, message):
    with pytest.raises(eb.InputError, match=message):
        read("discount: 0.5 " + text)


def test_observations_count_towards_the_limit_only_where_they_are_possible(read):
    text = (
        "discount: 0.5 states: 400 actions: 1 observations: 400 T: * uniform O: * identity R: * : * : * : * 1"
    )
    assert len(read(text).chance) == 400**2


@pytest.mark.parametrize("states", [[], ["any", "ANY"]])
def test_a_step_names_each_state_once(states):
    with pytest.raises(eb.InputError, match="step 1: expected at least one state, and none twice"):
        eb.load({"environment": {"actions": ["go"], "steps": [{"state": states, "chance": 0.5}]}})


HEAD = "discount: 0.5\nvalues: reward\nstates: a b\nactions: x y\nobservations: o p\nT: * identity\nO: * uniform\n"


@pytest.mark.parametrize(
    ("text", "optimum"),
    [
        (HEAD + "R: * : * : * : *-1", -2),
        (HEAD + "R: * : * : * : * - 1", -2),
        (HEAD + "R:*:*:*:* : + 1", 2),
        (HEAD + "T: x : a : a : 1.0\nR: * : * : * : * 1", 2),
        (HEAD.replace("reward", "rewards") + "R: * : * : * : * 1", 2),
        (
            HEAD.replace("a b", "Uniform b").replace("T:", "start: Uniform\nT:") + "R: * : Uniform : * : * 1",
            2,
        ),
        (
            HEAD.replace("a b", "Uniform b").replace("T:", "start: uniform\nT:") + "R: * : Uniform : * : * 1",
            1,
        ),
    ],
)
def test_the_grammar_of_pomdp_solve_and_its_dialects(text, optimum):
    assert float(eb.solve({"environment": {"pomdp": text}})["optimum"]) == pytest.approx(optimum)


def test_minus_infinity_forbids_an_action():
    stay, swap = [[1, 0], [0, 1]], [[0, 1], [0, 0]]
    steps = [
        {"state": "0", "action": "0"},
        {"state": "0", "action": "1", "next": "1", "reward": 1},
        {"state": "1", "action": "0", "reward": 2},
        {"state": "1", "action": "1", "reward": -np.inf},
    ]
    written = {"environment": {"states": ["0", "1"], "actions": ["0", "1"], "discount": 0.5, "steps": steps}}
    for world in (eb.Environment.from_arrays([stay, swap], [[0, 1], [2, -np.inf]], discount=0.5), written):
        solved = eb.solve(world)
        assert solved["Q"].values == pytest.approx(np.array([[1.5, 3], [4, -np.inf]]))
        assert solved["policy"].values.tolist() == ["1", "0"]
        assert all(eb.evolve(world, seed=seed)["choice"].values.tolist() == [1, 0] for seed in range(4))
    with pytest.raises(eb.InputError, match="state 1: every action is forbidden"):
        eb.Environment.from_arrays([stay, stay], [[0, 1], [-np.inf] * 2])


@pytest.mark.parametrize("seed", range(12))
def test_splitting_a_hidden_state_changes_no_class(seed):
    rng = np.random.default_rng(seed)
    moves = np.array(
        [np.eye(2), [[0, 1], [0, 1]]] if seed < 2 else np.eye(2)[rng.integers(2, size=(2, 2))], float
    )
    rewards = np.array([[0, 1], [1, 1]] if seed < 2 else rng.integers(2, size=(2, 2)))
    shown, copies = np.array([[[1, 0]] * 2, [[0, 1]] * 2]), [0, 1, 1]
    shares = np.c_[np.ones(6), rng.dirichlet([1, 1], 6)].reshape(2, 3, 3)
    whole = eb.classify(eb.Environment.from_arrays(moves, rewards, shown, start=0))
    split = eb.classify(
        eb.Environment.from_arrays(
            moves[:, copies][:, :, copies] * shares, rewards[copies], shown[:, copies], start=0
        )
    )
    assert split.drop_dims("state").equals(whole.drop_dims("state"))
    assert seed >= 2 or whole["class"] == "function maximisation"
