"""Optimal informed agents and the taxonomy, against known answers and slow, obvious twins."""

import itertools
import pickle
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import evobrain as eb
from evobrain.sequential.mdp import reward_scale

FOREST = (
    [[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3],
    [[0, 0], [0, 1], [4, 2]],
)
seeds = st.integers(0, 10**6)


def optimum(model, **terms):
    return float(eb.solve(model, **terms)["optimum"])


def chances(rng, *shape):
    """Rows with many zeros, so that chains have traps and periods."""
    weights = rng.random(shape) * (rng.random(shape) < 0.3)
    weights += np.eye(shape[-1])[rng.integers(shape[-1], size=shape[:-1])]
    return weights / weights.sum(axis=-1, keepdims=True)


def policy_values(P, R, discount):
    states = np.arange(len(R))
    return np.array(
        [
            np.linalg.solve(np.eye(len(R)) - discount * P[policy, states], R[states, policy])
            for policy in map(list, itertools.product(range(len(P)), repeat=len(R)))
        ]
    )


def tree_value(P, R, seen, belief, discount, horizon):
    if not horizon:
        return 0
    return max(
        belief @ R[:, a]
        + discount
        * sum(tree_value(P, R, seen, belief @ P[a] * row, discount, horizon - 1) for row in seen[a].T)
        for a in range(len(P))
    )


def test_forest():
    forest = eb.Environment.from_arrays(*FOREST, discount=0.9)
    assert eb.solve(forest)["value"].values == pytest.approx([26.244, 29.484, 33.484], abs=1e-9)
    assert eb.solve(forest, discount=0.96)["value"].values == pytest.approx(
        [74.6496, 78.1056, 82.1056], abs=1e-9
    )
    assert eb.solve(forest, horizon=3)["value"].values == pytest.approx([2.6973, 5.9373, 9.9373], abs=1e-12)
    assert eb.solve(forest)["policy"].values.tolist() == ["0"] * 3
    listed = eb.Environment.from_arrays(
        [sparse.csr_array(np.array(m)) for m in FOREST[0]], FOREST[1], discount=0.9
    )
    assert eb.solve(listed).equals(eb.solve(forest))


def test_chain():
    assert optimum("chain", average=True) == pytest.approx(3.6768, abs=1e-9)
    assert optimum("chain", horizon=1000, discount=1) == pytest.approx(3665.832448000085, abs=1e-9)
    for discount, value in {0.9: 25.4990848, 0.95: 61.3794816, 0.99: 354.7681005568}.items():
        assert optimum("chain", discount=discount) == pytest.approx(value, abs=1e-8)


@given(seeds, st.sampled_from([0, 0.5, 0.95, 0.99999]))
def test_discounted_values_are_those_of_the_best_policy(seed, discount):
    rng = np.random.default_rng(seed)
    P, R = chances(rng, 2, 5, 5), rng.normal(size=(5, 2))
    solved = eb.solve(eb.Environment.from_arrays(P, R, discount=discount))
    assert solved["value"].values == pytest.approx(
        policy_values(P, R, discount).max(axis=0), rel=1e-8, abs=1e-9
    )


@given(seeds)
def test_average_reward_is_the_limit_of_discounting(seed):
    rng = np.random.default_rng(seed)
    P, R = chances(rng, 2, 5, 5), rng.normal(size=(5, 2))
    P[:, 0], P[:, 1] = np.eye(5)[0], np.eye(5)[rng.integers(5)]
    rates = 1e-9 * policy_values(P, R, 1 - 1e-9).max(axis=0)
    assert optimum(eb.Environment.from_arrays(P, R), average=True) == pytest.approx(rates.mean(), abs=1e-4)


def test_a_total_prefers_waiting_for_ever_to_a_costly_end():
    P = [np.eye(3)[[1, 2, 2]], np.eye(3)]
    assert optimum(eb.Environment.from_arrays(P, [[1, 0], [-3, -1], [0, 0]], start=0)) == 0


def test_a_total_is_finite_if_endless_loss_can_be_avoided():
    P = [np.eye(3)[[1, 1, 2]], np.eye(3)[[2, 1, 2]]]
    assert optimum(eb.Environment.from_arrays(P, [[9, 2], [-1, -1], [0, 0]], start=0)) == 2


@settings(max_examples=25)
@given(seeds, st.integers(1, 4))
def test_hidden_states_against_the_whole_tree(seed, horizon):
    rng = np.random.default_rng(seed)
    P, R, seen = chances(rng, 2, 3, 3), rng.normal(size=(3, 2)), chances(rng, 2, 3, 2)
    start = rng.dirichlet(np.ones(3))
    model = eb.Environment.from_arrays(P, R, seen, start=start, discount=0.7)
    assert optimum(model, horizon=horizon) == pytest.approx(
        tree_value(P, R, seen, start, 0.7, horizon), abs=1e-10
    )
    # After 24 cycles, little is left to win or lose.
    bounds, long, tail = eb.solve(model, precision=1e-3), eb.solve(model, horizon=24, precision=1e-4), 3e-3
    assert bounds["upper_bound"] - bounds["optimum"] <= 1e-3
    assert bounds["optimum"] - tail <= long["upper_bound"] and long["optimum"] <= bounds["upper_bound"] + tail


def test_tiger_is_bracketed():
    for precision in (None, 1.0):
        solved = eb.solve("tiger", precision=precision)
        assert solved["optimum"] <= 19.371368374890963 <= solved["upper_bound"]
        assert solved["upper_bound"] - solved["optimum"] <= (precision or 1e-6)
    assert optimum("tiger", horizon=10) == pytest.approx(6.693368431750723, abs=1e-9)


def test_a_search_cut_short_says_so(monkeypatch):
    assert not eb.solve("tiger").attrs["notes"]
    monkeypatch.setattr("evobrain.sequential.pomdp.EFFORT", 1e4)
    solved = eb.solve("tiger")
    assert solved["optimum"] < 19.3 < 19.4 < solved["upper_bound"] and "apart" in solved.attrs["notes"]
    with pytest.raises(eb.InputError, match="too long to solve exactly"):
        eb.solve("tiger", horizon=10)
    rough = eb.solve("tiger", horizon=10, precision=1e-9)
    assert rough["optimum"] <= 6.693368431750723 < rough["upper_bound"] and "apart" in rough.attrs["notes"]


@pytest.mark.parametrize(
    ("horizon", "value"),
    {
        1: 0.5,
        2: 13 / 12,
        3: 5 / 3,
        4: 41 / 18,
        10: 16861 / 2800,
        25: 15.669635090988733,
        100: 64.91842065102297,
    }.items(),
)
def test_the_bayes_bandit(horizon, value):
    assert optimum("bandit", horizon=horizon) == pytest.approx(value, abs=1e-9)


@pytest.mark.parametrize("priors", [[(2, 3)], [(1, 2), (0.5, 0.5), (3, 4)]])
def test_any_bandit_against_recursion(priors):
    @cache
    def worth(arms, left):
        def pull(i, wins, losses):
            won, lost = (
                worth((*arms[:i], arm, *arms[i + 1 :]), left - 1)
                for arm in ((wins + 1, losses), (wins, losses + 1))
            )
            return (wins * (1 + 0.9 * won) + losses * 0.9 * lost) / (wins + losses)

        return max(pull(i, *arm) for i, arm in enumerate(arms)) if left else 0

    written = {"arms": {str(i): list(arm) for i, arm in enumerate(priors)}, "horizon": 7, "discount": 0.9}
    assert optimum({"environment": written}) == pytest.approx(worth(tuple(priors), 7), abs=1e-12)


def test_gymnasium_tables():
    gymnasium = pytest.importorskip("gymnasium")
    lake, large, cliff = (
        eb.Environment.from_gymnasium(gymnasium.make(name))
        for name in ("FrozenLake-v1", "FrozenLake8x8-v1", "CliffWalking-v1")
    )
    assert optimum(lake, horizon=100) == pytest.approx(0.7441902878292697, abs=1e-9)
    assert optimum(lake) == pytest.approx(14 / 17, abs=1e-9)
    for discount, value in {
        0.9: 0.06889090488900351,
        0.95: 0.180471578397202,
        0.99: 0.5420259320004736,
    }.items():
        assert optimum(lake, discount=discount) == pytest.approx(value, abs=1e-9)
    assert optimum(large, horizon=200) == pytest.approx(0.9132201502016296, abs=1e-9)
    assert optimum(cliff, horizon=100) == optimum(cliff) == -13
    assert eb.classify(lake)["traps"] == 1


CLASSES = {
    "die": ("Bernoulli scheme", True),
    "weather": ("Markov chain", True),
    "umbrella": ("passive", True),
    "rhythm": ("sequence prediction", True),
    "sorting": ("classification", True),
    "two-arms": ("bandit", False),
    "bandit": ("bandit", False),
    "chain": ("MDP", False),
    "crop-rotation": ("MDP of order 2", False),
    "highest-hill": ("function maximisation", False),
    "two-rounds": ("repeated game", False),
    "tiger": ("POMDP", False),
}


@pytest.mark.parametrize("name", CLASSES)
def test_the_catalogue_has_each_class(name):
    found = eb.classify(pickle.loads(pickle.dumps(eb.load(name))))
    assert (found["class"].item(), found["single_peak"].item()) == CLASSES[name]


def test_the_class_does_not_depend_on_how_states_are_written():
    P, R = map(np.array, FOREST)
    doubled = np.kron(P, np.full((2, 2), 0.5)), R.repeat(2, axis=0)
    shown = np.stack([np.eye(3).repeat(2, axis=0)] * 2)
    assert eb.classify(eb.Environment.from_arrays(*doubled, shown))["class"] == "MDP"
    assert eb.classify(eb.Environment.from_arrays(*doubled, 0.7 * shown + 0.1))["class"] == "POMDP"


@given(seeds)
def test_the_order_against_listed_histories(seed):
    rng = np.random.default_rng(seed)
    P, shown = np.eye(4)[rng.integers(4, size=(2, 4))], np.eye(2)[rng.integers(2, size=(2, 4))]
    beliefs, predictions = {(): np.full(4, 0.25)}, {}
    for _ in range(8):
        predictions |= {
            h: tuple((b / b.sum() @ P @ shown)[[0, 1], [0, 1], 0].round(9)) for h, b in beliefs.items()
        }
        steps = itertools.product(beliefs.items(), range(2), range(2))
        beliefs = {(*h, a, o): c for (h, b), a, o in steps if (c := b @ P[a] * shown[a, :, o]).any()}

    def suffices(length):
        pairs = {(history[-length:], predicted) for history, predicted in predictions.items()}
        return len(pairs) == len(dict(pairs))

    found = eb.classify(eb.Environment.from_arrays(P, np.zeros((4, 2)), shown))["classes"].values
    assert ("MDP" in found) == suffices(1)
    assert ("MDP of order 2" in found) == (suffices(3) and not suffices(1))


def test_periods_and_traps():
    cycle = eb.classify(eb.Environment.from_arrays([np.roll(np.eye(6), 1, axis=1)], np.eye(6)[:, :1]))
    assert (cycle["period"], cycle["ergodic"], cycle["traps"]) == (6, False, 0)
    trap, chain = eb.classify("trap"), eb.classify("chain")
    assert (trap["communicating_classes"], trap["ergodic"], trap["traps"]) == (2, False, 1)
    assert (chain["communicating_classes"], chain["ergodic"], chain["period"]) == (1, True, 1)


@pytest.mark.parametrize(
    ("name", "terms", "message"),
    [
        ("chain", {"horizon": 10**9}, "horizon: expected a whole number"),
        ("chain", {"horizon": 0}, "horizon: expected a whole number"),
        ("chain", {"discount": 1.5}, "discount: expected"),
        ("chain", {"discount": 1}, "no finite sum"),
        ("chain", {"average": True, "horizon": 3}, "no horizon or discount"),
        ("tiger", {"horizon": 1001}, "past the limit of 1,000"),
        ("tiger", {"average": True}, "give a horizon"),
        ("bandit", {"horizon": 10**6}, "than the limit"),
    ],
)
def test_impossible_terms_are_refused(name, terms, message):
    with pytest.raises(eb.InputError, match=message):
        eb.solve(name, **terms)


def test_other_studies_refuse_an_environment():
    for study in (eb.ess, eb.sense_worth):
        with pytest.raises(eb.InputError, match="tiger: "):
            study("tiger")
    with pytest.raises(eb.InputError, match="expected an environment"):
        eb.classify("berries")


@settings(max_examples=25)
@given(seeds, st.sampled_from([1e9, 1e30]))
def test_a_huge_penalty_that_is_avoided_changes_nothing(seed, penalty):
    """One more action is forbidden, and another leads to a pit."""
    rng = np.random.default_rng(seed)
    P, R = chances(rng, 2, 4, 4), rng.integers(-3, 4, (4, 2))
    wider, paid = np.zeros((4, 5, 5)), np.full((5, 4), -penalty)
    wider[:2, :4, :4], wider[2, :4, :4], wider[3, :, 4], wider[:, 4, 4] = P, P[0], 1, 1
    paid[:4, :2], paid[:4, 3] = R, 1
    plain, fenced = (eb.Environment.from_arrays(*arrays, start=0) for arrays in ((P, R), (wider, paid)))
    for terms in ({"discount": 0.9}, {"discount": 0.9999}, {"average": True}):
        assert optimum(fenced, **terms) == pytest.approx(optimum(plain, **terms), rel=1e-7, abs=1e-7)


@given(st.lists(st.integers(-40, 40) | st.sampled_from([0, 1e-6, -1e-5, -1e12]), min_size=1, max_size=99))
def test_the_reward_scale_is_the_largest_or_a_thousand_times_the_lowest_decile(rewards):
    sizes = sorted({abs(reward) for reward in rewards} - {0}) or [0]
    plain = min(sizes[-1], 1000 * sizes[len(sizes) // 10])
    assert reward_scale(np.array(rewards, float)) == pytest.approx(plain)


def test_a_forbidden_action_leaves_the_tiger_exact():
    written = eb.load("tiger").recipe
    section = written["environment"]
    forbidden = {"action": "climb in", "reward": -1e12, "observation": "hear left"}
    section = section | {
        "actions": [*section["actions"], "climb in"],
        "steps": [*section["steps"], forbidden],
    }
    assert optimum(written | {"environment": section}) == pytest.approx(19.371368374, abs=1e-5)


@pytest.mark.parametrize("length", [20, 300])
def test_the_long_run_where_the_first_state_is_seldom_seen(length):
    """Swimming upstream spends 6/7 of the time at the top. An unreachable state makes a second closed class."""
    P, R = np.zeros((2, length + 1, length + 1)), np.zeros((length + 1, 2))
    for state in range(length):
        down, up = max(state - 1, 0), min(state + 1, length - 1)
        P[0, state, down] = 1
        np.add.at(P[1, state], [down, state, up], [0.05, 0.6, 0.35])
    P[:, -1, -1], R[0, 0], R[length - 1, 1] = 1, 0.005, 1
    assert optimum(eb.Environment.from_arrays(P, R, start=0), average=True) == pytest.approx(6 / 7)


@pytest.mark.parametrize(
    "model",
    [
        eb.Environment.from_arrays([[[0, 1], [1, 0]]], [[1], [-1]], start=0),  # 1 - 1 + 1 - ...
        eb.Environment.from_arrays(
            [[[0, 1], [0, 1]]], [[1e6], [-1e-4]], start=0
        ),  # a prize, then a slow leak
        eb.Environment.from_arrays(  # either first action may be the fatal one
            np.eye(4)[[[2, 3, 2, 3], [3, 2, 2, 3]]],
            [[0, 0]] * 3 + [[-1, -1]],
            [np.eye(4)] * 2,
            start=[0.5, 0.5, 0, 0],
        ),
    ],
)
def test_a_total_that_does_not_exist_is_refused(model):
    with pytest.raises(eb.InputError, match="no finite sum"):
        eb.solve(model)


def test_rewards_that_differ_by_rounding_tell_nothing():
    steps = [
        {"state": "a", "action": "wait", "reward": 0.3},
        {"state": "b", "action": "wait", "reward": "1 - 0.7"},
    ]
    steps += [{"state": s, "action": a, "reward": 1 if s == a else -9} for s in "ab" for a in "ab"]
    section = {"states": ["a", "b"], "actions": ["wait", "a", "b"], "observations": ["dark"], "horizon": 2}
    section["steps"] = [step | {"observation": "dark"} for step in steps]
    assert optimum({"environment": section}, sees_reward=True) == pytest.approx(0.6)


def test_a_misleading_first_observation_is_no_mdp():
    steps = [
        {"state": "a", "next": "b", "reward": 1},
        {"state": "b", "next": "c"},
        {"state": "c", "next": "a", "reward": 2},
    ]
    section = {"states": list("abc"), "actions": ["go"], "observations": list("abc"), "start": "a"}
    section["steps"] = [step | {"observation": step["next"]} for step in steps]
    for first, is_mdp in (("a", True), ("b", False)):
        classes = eb.classify({"environment": section | {"first_observation": first}})["classes"]
        assert ("MDP" in classes) == is_mdp


def test_bandits_with_vague_or_sharp_priors_or_many_arms():
    def solved(priors, horizon):
        return eb.solve(
            {"environment": {"arms": {str(i): p for i, p in enumerate(priors)}, "horizon": horizon}}
        )

    # Each arm always pays or never does, so one pull tells: 1/2, then 3/4 twice.
    assert solved([[1e-20, 1e-20]] * 2, 3)["optimum"] == pytest.approx(2)
    # The greater of two normals lies sd / sqrt(pi) above their mean.
    lead = float(solved([[1e8, 1e8]] * 2, 1)["perfect_information"]) - 0.5
    assert lead == pytest.approx(0.5 / np.sqrt(2e8 * np.pi), rel=1e-3)
    assert solved([[1, 1 + i] for i in range(600)], 2)["optimum"] == pytest.approx(1)


def test_tuples_are_rows():
    assert optimum(eb.Environment.from_arrays((((0, 1), (0, 1)),), ((1,), (0,)), start=0)) == 1
