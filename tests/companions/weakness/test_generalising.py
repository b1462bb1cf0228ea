"""The arithmetic experiment, and encounters as tasks."""

from itertools import product

import numpy as np
import pytest
from languages import subsets

import evobrain as eb
from evobrain.companions.weakness import arithmetic
from evobrain.companions.weakness.covers import chosen, exclusions
from evobrain.companions.weakness.rules import MEASURES, Rules
from evobrain.companions.weakness.search import Demands

ROWS = np.arange(256)
CUBES = [(mask, value) for mask in range(256) for value in range(256) if value & mask == value]


def slow_trial(seen, hidden):
    """The most assignments and the fewest clauses, by a walk over every irredundant policy."""
    holding = {(mask, value) for mask, value in CUBES if all(row & mask != value for row in seen)}
    primes = [
        frozenset(ROWS[ROWS & mask == value].tolist())
        for mask, value in holding
        if not any(mask & bit and (mask ^ bit, value & ~bit) in holding for bit in (1 << i for i in range(8)))
    ]
    policies = {frozenset()}
    for wrong in {row ^ 1 << hidden for row in seen} - set(seen):
        options = [cube for cube in primes if wrong in cube]
        policies = {p if p.intersection(options) else p | {cube} for p in policies for cube in options}
    return max(256 - len(frozenset().union(*policy)) for policy in policies), min(map(len, policies))


@pytest.mark.parametrize(("operation", "hidden"), list(product(arithmetic.OPERATIONS, range(8))))
def test_arithmetic_agrees_with_brute_force(operation, hidden):
    rng, rows = np.random.default_rng(hidden), arithmetic.rows_of(operation)
    seen = rng.choice(rows, 5, replace=False).tolist()
    weakest, shortest, _ = arithmetic.trial(rows, seen, hidden, True, rng)
    assert (weakest[4], shortest[5]) == slow_trial(seen, hidden)


def test_the_table_of_extents():
    table = eb.arithmetic(seed=2)
    # Computed independently, from 100 trials
    known = [[[0.78, 0.71], [0.89, 0.88], [0.96, 0.97]], [[0.78, 0.74], [0.85, 0.86], [0.96, 0.96]]]
    assert table["extent"][..., :2].values == pytest.approx(np.array(known), abs=0.05)
    shortest = table.sel(proxy="shortest")
    assert (shortest["published_extent"] < shortest["extent_interval"].sel(bound="low")).all()


def test_all_rows_leave_nothing_to_guess_and_memorising_games_the_extent():
    assert (eb.arithmetic(examples=16, trials=8, seed=1)["rate"] == 1).all()
    memory = eb.arithmetic(examples=6, trials=8, clauses="all", seed=1).sel(
        operation="addition", proxy="weakest"
    )
    assert [memory[name].item() for name in ("extent", "false_positives", "rate", "weakness")] == [
        1,
        10,
        0,
        250,
    ]


def world(seed):
    """Three actions, a categorical sense and a numeric one, each sometimes missing."""
    rng = np.random.default_rng(seed)
    rows = {"kind": rng.choice(list("xyz"), 60), "hue": rng.choice(["red", "green", None], 60)}
    rows["size"] = rng.choice([-1.5, 2, 7, np.nan], 60)
    actions = {action: dict(zip("xyz", rng.integers(4, size=3).tolist(), strict=True)) for action in "pqr"}
    return eb.from_table(rows, "kind", actions)


@pytest.mark.parametrize("seed", range(8))
def test_a_policy_is_a_brain_with_the_regret_reported(seed, tmp_path):
    model, rng = world(seed), np.random.default_rng(seed)
    rules = Rules(model, 1 + seed % 3)
    seen = rng.choice(rules.occurring, 6, replace=False)
    policies, forgotten = rules.learn(seen, 10**7, rng)
    assert (forgotten == 0) == (rules.task(seen).best("shortest") is not None)
    for policy in policies:
        excluding = [found.policy for found in policy]
        measures = dict(zip(MEASURES, rules.measures(excluding, seen), strict=True))
        scored = eb.score(
            eb.save(rules.brain(excluding, seen), tmp_path / "brain.json", overwrite=True), model
        )
        losses = model.solution.loss[np.arange(scored.sizes["datum"]), scored["choice"].values]
        assert measures["regret"] == pytest.approx(float(scored["regret"]), abs=1e-12)
        held = np.delete(losses, seen).sum() / np.delete(model.chances, seen).sum()
        assert measures["holdout_regret"] == pytest.approx(held, abs=1e-12)
        assert forgotten or not losses[seen].any()


@pytest.mark.parametrize("seen", [[0, 5], [1, 2, 3], [0, 1, 4]])
def test_rules_agree_with_brute_force(seen):
    model = eb.load("berries")
    rules, loss = Rules(model, 2), model.solution.loss
    (weakest, shortest, _), _ = rules.learn(np.array(seen), 10**7, np.random.default_rng(1))
    for action in range(2):
        policies = {
            policy: rules.applies[list(policy)].any(axis=0) for policy in subsets(range(len(rules.applies)))
        }
        correct = {p: out for p, out in policies.items() if (out[seen] == (loss[seen, action] > 0)).all()}
        assert weakest[action].value == 1 + max((~out).sum() for out in correct.values())
        assert shortest[action].value == min(map(len, correct))


@pytest.mark.parametrize("seed", range(25))
def test_covers_agree_with_trying_every_set_of_rules(seed):
    rng = np.random.default_rng(seed)
    applies = rng.random((13, 50)) < 0.25
    wrong = np.flatnonzero(applies.any(axis=0))[:18]
    policies = np.array(list(product((0, 1), repeat=13)))
    excluded = policies @ applies > 0
    correct = excluded[:, wrong].all(axis=1)
    demands = Demands(2**13 - 1, 0, sum(2 << datum for datum in wrong.tolist()))
    weakest, shortest, _ = chosen(exclusions(applies), demands, 10**8, rng)
    assert weakest.value == weakest.bound == 1 + (~excluded[correct]).sum(axis=1).max()
    assert shortest.value == shortest.bound == policies[correct].sum(axis=1).min()


def test_an_encounter_as_a_task():
    berries = eb.load("berries")
    task = eb.Task.from_encounter(berries)
    found = eb.weakness(task)
    assert eb.replay(found).equals(found)
    policy = found["program"].values[found["weakest"].values]
    assert float(eb.score(task.brain(policy), berries)["regret"]) == 0
    blind = eb.score(task.brain([]), berries)
    assert float(blind["fitness"]) == pytest.approx(float(blind["blind"]))
    assert task.brain(["smell=bitter -> not leave"]).act({"colour": "red", "smell": "bitter"}) == ["eat"]
    with pytest.raises(eb.InputError, match="no continuous sense"):
        eb.Task.from_encounter(eb.load("mimicry"))


def test_too_shallow_a_vocabulary_has_no_policy():
    rows = {"kind": list("xyyx"), "one": list("aabb"), "two": list("abab")}
    xor = eb.from_table(rows, "kind", {"p": {"x": 1, "y": 0}, "q": {"x": 0, "y": 1}})
    broken = [bool(eb.weakness(eb.Task.from_encounter(xor, depth))["over_constrained"]) for depth in (1, 2)]
    assert broken == [True, False]
    assert "were forgotten" in eb.generalise(xor, holdout=0.25, depth=1, seed=1).attrs["notes"]


@pytest.mark.parametrize("arguments", [("arithmetic", "--examples", 4), ("generalise", "berries")])
def test_the_commands(command, arguments):
    found = command(*arguments, "--trials", 8, "--json", "--out", "kept")
    assert [cell["proxy"] for cell in found["cells"][:3]] == ["weakest", "shortest", "random"]
    lead = found["cells"][0]["extent"] - found["cells"][1]["extent"]
    assert found["leads"][0]["extent_lead"] == pytest.approx(lead)
    assert command("replay", "kept", "--json")["reproduced"]
    assert "8 trials a cell" in command(*arguments, "--trials", 8)
    assert "trials: expected a whole number" in command(*arguments, "--trials", 1, status=2)


def test_shortest_beats_weakest_on_held_out_mushrooms(public_data):
    table = {"file": str(public_data / "tables" / "mushrooms.csv"), "state": "type"}
    actions = {"leave": {"edible": 0, "poisonous": 0}, "eat": {"edible": 5, "poisonous": -15}}
    model = eb.load({"table": table, "actions": actions})
    result = eb.generalise(model, holdout=0.98, trials=4, budget=0, seed=1)
    assert result["holdout_regret_lead_interval"].min() > 0 and "best found" in result.attrs["notes"]
    assert float(eb.score(result, model)["regret"]) == pytest.approx(float(result["regret_trials"][0, 0, 0]))
