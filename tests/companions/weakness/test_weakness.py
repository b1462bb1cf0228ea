"""The formalism: worked cases, brute force, budgets and task files."""

import json
import math
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from languages import Language, languages, random_task, subsets

import evobrain as eb
from evobrain import limits
from evobrain.companions.weakness import counting
from evobrain.results.rendering import as_record as record

CASES = json.loads(Path(__file__).with_name("task_cases.json").read_text())
EXAMPLE = Path(__file__).parents[3] / "data" / "weakest-is-not-shortest.toml"
BITS = {"a": [2, 3], "b": [0, 1], "c": [1, 3], "d": [0, 2]}


def worked(name):
    case = CASES[name]
    return eb.Task(case["vocabulary"], *(list(map(list, case[key])) for key in ("inputs", "outputs")))


def words(statements):
    return sorted(map("".join, statements))


def sets(statements):
    return set(map(frozenset, statements))


@pytest.mark.parametrize("name", CASES)
def test_worked_cases(name):
    case, task = CASES[name], worked(name)
    for statement, extension in case["extensions"].items():
        assert words(task.vocabulary.extension(list(statement))) == sorted(extension)
        assert task.vocabulary.weakness(list(statement)) == len(extension)
    assert words(task.possible_outputs()) == sorted(case["E_inputs"])
    assert {"".join(p): weakness for p, weakness in task.policies().items()} == case[
        "correct_policies_weakness"
    ]
    for policy, chance in case["prop1_formula"].items():
        assert Fraction(2) ** task.log2_probability(list(policy)) == Fraction(chance)
    found = record(eb.weakness(task))
    assert (found["utility"], found["language_size"]) == (case["utility"], case["language_size"])
    for proxy in ("weakest", "shortest"):
        assert (["".join(found[proxy]["programs"])] if found[proxy] else []) == case[proxy]


@settings(max_examples=300)
@given(languages())
def test_policies_agree_with_brute_force(drawn):
    language, rng = drawn
    inputs, outputs = random_task(language, rng)
    task, policies = language.task(inputs, outputs), language.policies(inputs, outputs)
    assert {frozenset(policy): weakness for policy, weakness in task.policies().items()} == policies
    assert {s for s in subsets(language.vocabulary) if task.is_correct(s)} == policies.keys()
    found = record(eb.weakness(task))
    assert found["possible_outputs"] == len(language.extension(*inputs))
    if not policies:
        assert found["weakest"] is found["shortest"] is found["utility"] is None
        return
    assert found["utility"] == max(policies.values()) - len(outputs)
    for proxy, order in (("weakest", 1), ("shortest", -1)):
        costs = {policy: (-weakness, len(policy))[::order] for policy, weakness in policies.items()}
        policy = frozenset(found[proxy]["programs"])
        assert costs[policy] == min(costs.values()) and found[proxy]["proved"]
        left_out = set(language.statements) - language.extension(policy, *inputs)
        assert (found[proxy]["weakness"], found[proxy]["log2_probability"]) == (
            policies[policy],
            -len(left_out),
        )
    given_ = rng.choice(language.statements)
    assert sets(task.infer(policy, given_)) == language.extension(policy) & language.extension(given_)


@given(languages())
def test_completed_outputs_and_the_hierarchy(drawn):
    language, rng = drawn
    inputs, listed = random_task(language, rng)
    outputs = language.extension(*listed)
    least = {output for output in outputs if not any(other < output for other in outputs)}
    short, full = language.task(inputs, least, completed=True), language.task(inputs, outputs)
    assert short.policies() == full.policies() and short.correct_outputs == len(outputs)
    some = [one for one in sorted(inputs, key=sorted) if rng.random() < 0.6]
    kept = outputs & language.extension(*some)
    for child in (short.child(some), full.child(some)):
        assert sets(child.policies()) == language.policies(some, kept).keys()
        assert child.is_child_of(short) == child.is_child_of(full) == (child.level < full.level)
        assert sets(eb.Task.parent([child, full]).outputs) == outputs
        poorer = language.task(inputs, outputs - {max(kept, key=len, default=None)})
        assert child.is_child_of(poorer) == (child.level < full.level and not kept)


@pytest.mark.parametrize("widest", [0, 9, 24])
def test_counting_agrees_with_listing(widest, monkeypatch):
    monkeypatch.setattr(counting, "WIDEST_TABLE", widest)
    rng, every = np.random.default_rng(widest), np.arange(2**14)[:, None]
    for _ in range(25):
        tops, stems = (
            (rng.random((rng.integers(1, most), 14)) < density) @ 2 ** np.arange(14)
            for most, density in ((25, rng.uniform(0.4, 0.9)), (5, rng.choice([0, 0.15])))
        )
        listed = (every & tops == every).any(axis=1) & (every & stems == stems).any(axis=1)
        assert counting.Counter().count(tops.tolist(), stems.tolist()) == listed.sum()


def test_counts_stay_exact_past_64_bits(tmp_path):
    # Each program fails in a state of its own, so every set of programs but the whole is a statement.
    vocabulary = {f"p{i}": [state for state in range(200) if state != i] for i in range(200)}
    result = eb.weakness(eb.Task(vocabulary, [[]], [["p0"]], completed=True))
    found = record(eb.load_result(eb.save(result, tmp_path / "large.nc")))
    assert (found["language_size"], found["weakest"]["weakness"]) == (2**200 - 1, 2**199 - 1)
    assert int(result["language_size"]) == 2**200 - 1 and found["utility"] == 0
    assert "2^199.0" in eb.plot(result).axes[0].get_yticklabels()[-1].get_text()


@pytest.mark.parametrize("seed", range(6))
def test_a_search_cut_short_brackets_the_best(seed):
    truth = np.random.default_rng(seed).random((24, 120)) < 0.55
    vocabulary = {f"p{i}": np.flatnonzero(row) for i, row in enumerate(truth)}
    correct = int(np.argmax(truth.sum(axis=0) == 15))
    task = eb.Task.from_states(vocabulary, {correct, *range(80)}, [correct])
    full = record(eb.weakness(task))
    assert full["weakest"]["proved"] and not full["notes"]
    for budget in (0, 1500, 20_000):
        cut = record(eb.weakness(task, budget=budget))
        weakest, shortest = cut["weakest"], cut["shortest"]
        assert task.is_correct(weakest["programs"]) and task.is_correct(shortest["programs"])
        assert weakest["weakness"] <= full["weakest"]["weakness"] <= weakest["bound"]
        assert shortest["bound"] <= len(full["shortest"]["programs"]) <= len(shortest["programs"])
        assert cut["utility"] <= full["utility"] <= cut["utility_bound"]
        assert weakest["proved"] == (not any("weakest policy is only" in note for note in cut["notes"]))
        assert budget or not weakest["proved"]


@pytest.mark.parametrize("seed", range(30))
def test_deeper_searches_agree_with_listing_the_policies(seed):
    rng = np.random.default_rng(seed)
    truth = rng.random((11, 40)) < 0.5
    truth[:9, 0] = True
    described = [[f"p{i}" for i in np.flatnonzero(column)] for column in truth.T]
    wrong = [one for one in described[1:25] if len(one) > 5]
    vocabulary = {f"p{i}": np.flatnonzero(row) for i, row in enumerate(truth)}
    task = eb.Task(vocabulary, wrong + described[: seed % 2], described[: seed % 2], completed=True)
    policies, found = task.policies(), record(eb.weakness(task))
    for proxy, order in (("weakest", 1), ("shortest", -1)):
        costs = {policy: (-weakness, len(policy))[::order] for policy, weakness in policies.items()}
        assert costs.get(found[proxy] and tuple(found[proxy]["programs"])) == min(
            costs.values(), default=None
        )


def test_a_count_past_its_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "COUNTING_STEPS", 10)
    with pytest.raises(eb.InputError, match="counting these statements exactly is past the limit"):
        eb.weakness(EXAMPLE)


@settings(max_examples=100)
@given(languages(programs=5))
def test_splintering_finds_the_largest_collective(drawn):
    language, rng = drawn
    parts = [random_task(language, rng) for _ in range(rng.randint(1, 7))]
    policies = [set(language.policies(*part)) for part in parts]
    left = [part for part, own in enumerate(policies) if own]
    for collective in eb.Task.splinter([language.task(*part) for part in parts]):
        groups = (group for size in range(len(left), 0, -1) for group in combinations(left, size))
        assert collective == next(g for g in groups if set.intersection(*(policies[part] for part in g)))
        left = [part for part in left if part not in collective]
    assert not left


def test_an_over_constrained_task_splinters():
    assert eb.Task.splinter([worked("xor_first"), worked("xor_second")]) == [(0,), (1,)]
    found = record(eb.weakness(worked("xor")))
    assert [(c["parts"], c["programs"]) for c in found["collectives"]] == [(["{a}"], ["d"]), (["{b}"], ["c"])]
    wishes = {"one": ("a", "d"), "two": ("b", "c"), "three": ("a", "c")}
    parts = {name: {"inputs": [[x]], "outputs": [[x, y]]} for name, (x, y) in wishes.items()}
    parts["torn"] = {"inputs": [["a"]], "outputs": [["a"]]}
    written = {"vocabulary": BITS, "parts": parts}
    found, cut = record(eb.weakness(written)), record(eb.weakness(written, budget=0))
    assert [c["parts"] for c in found["collectives"]] == [["two", "three"], ["one"]]
    assert found["without_policy"] == ["torn"] and "without its completion" not in str(found["notes"])
    assert [cut["collectives"][0][key] for key in ("parts", "proved", "bound")] == [["one"], False, 2]
    with pytest.raises(eb.InputError, match="budget ran out"):
        eb.Task.splinter([eb.Task(BITS, **part) for part in parts.values()], budget=0)


def test_a_missing_completion_is_named():
    result = eb.weakness(eb.Task(BITS, [["a"]], [["a"]]))
    assert math.isnan(result["utility"]) and "{a} without its completion {a, c}" in result.attrs["notes"]


def test_the_formula_is_the_chance_of_covering_unseen_outputs():
    language, task = Language(BITS), worked("two_bit_literals")
    unseen = list(subsets(set(language.statements) - language.extension({"a"})))
    for policy in task.policies():
        covered = sum(some <= language.extension(set(policy)) for some in unseen)
        assert covered / len(unseen) == 2.0 ** task.log2_probability(policy)


def test_the_command(command):
    found = command("weakness", EXAMPLE, "--json", "--out", "kept")
    assert [(found[proxy]["programs"], found[proxy]["weakness"]) for proxy in ("weakest", "shortest")] == [
        (["b", "c"], 5),
        (["a"], 4),
    ]
    assert found["utility"] == 4 and command("replay", "kept", "--json")["reproduced"]
    assert "Utility 4" in command("weakness", EXAMPLE)
    Path("xor.toml").write_text(
        '[Vocabulary]\npython = [2, 3]\n"[b]" = [0, 1]\nc = [1, 3]\nd = [0, 2]\n'
        '[task]\nINPUTS = [["python"], ["[b]"]]\noutputs = [["[b]", "c"], ["python", "d"]]'
    )
    assert "{[b]}" in command("weakness", "xor.toml", "--out", "xor")
    assert command("replay", "xor", "--json")["reproduced"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"task": {"inputs": [["a", "b"]], "outputs": []}}, "task: inputs: {a, b} is no statement"),
        ({"task": {"inputs": [["a"]], "outputs": [["b", "c"]]}}, "outputs: {b, c} completes no input"),
        ({"task": {"inputs": [["a"]], "outputs": [["a", "z"]]}}, "outputs: unknown program 'z'"),
        ({"task": {"inputs": ["a", "c"], "outputs": []}}, "expected a list of lists"),
        ({"task": {"inputs": "a", "outputs": []}}, "inputs: expected a list of statements"),
        ({"task": {"inputs": []}}, "task: outputs: missing"),
        ({"task": {"inputs": [], "outputs": [], "completed": "no"}}, "expected true or false"),
        ({"tusk": {}}, "unknown key 'tusk'"),
        ({}, "expected a [task]"),
        ({"vocabulary": {"a": [0.5]}}, "vocabulary.a: expected a state's name or whole number"),
        ({"vocabulary": {"a": "0, 1"}}, "vocabulary.a: expected a list of states"),
        ({"vocabulary": dict.fromkeys(map(str, range(10_001)), ())}, "programs: 10,001 is past the limit"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(eb.InputError) as error:
        eb.weakness({"vocabulary": BITS} | change)
    assert message in str(error.value)
