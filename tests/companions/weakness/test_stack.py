"""The stack, and the propositions."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from languages import Language, languages, random_task, subsets

import evobrain as eb
from evobrain.companions.weakness.propositions import Examination
from evobrain.companions.weakness.vocabulary import Vocabulary
from evobrain.results.rendering import as_record as record

DATA = Path(__file__).parents[3] / "data"
NESTED = {"a": [0], "b": [0, 1], "c": [0, 1, 2]}


def test_a_statement_is_true_where_all_its_programs_are():
    vocabulary = Vocabulary.of(NESTED | {"d": [2]})
    assert vocabulary.true_in(["b", "c"]) == ["0", "1"]
    assert vocabulary.true_in(["b", "d"]) == []


@given(languages())
def test_the_induced_vocabulary_is_what_completions_are_true_in(drawn):
    language, rng = drawn
    policy = rng.choice(language.statements)
    induced = Vocabulary.of(language.vocabulary).induced(policy).to_dict()
    wanted = {language.truth(output) for output in language.extension(policy)}
    assert sorted(sorted(map(int, states)) for states in induced.values()) == sorted(map(sorted, wanted))


@settings(max_examples=150)
@given(languages(programs=5))
def test_a_layer_keeps_the_most_states_that_a_statement_can(drawn):
    language, rng = drawn
    correct = {state for state in language.states if rng.random() < 0.5} | {0}
    wrong = {state for state in language.states - correct if rng.random() < 0.7}
    safe = [truth for truth in map(language.truth, language.statements) if not truth & wrong]
    most = max((len(truth & correct) for truth in safe), default=0)
    layer = {"inputs": sorted(correct | wrong), "outputs": sorted(correct)}
    [found] = record(eb.stack({"vocabulary": language.vocabulary, "layers": [layer]}))["layers"]
    assert len(found["discarded"]) == len(correct) - most and found["splintered"] == (most < len(correct))
    task = eb.Task.from_states(language.vocabulary, **layer)
    assert (task is None) == found["splintered"]
    if task:
        outputs = language.extension(*map(frozenset, task.outputs))
        policies = language.policies(list(map(frozenset, task.inputs)), outputs)
        assert all(correct <= language.truth(p) and not wrong & language.truth(p) for p in policies)
        assert policies[frozenset(found["programs"])] == found["weakness"] == max(policies.values())
        assert found["utility"] == found["weakness"] - len(outputs)


def test_a_stack_through_the_command(command):
    found = command("stack", DATA / "organ.toml", "--json", "--out", "kept")
    assert [(layer["programs"], layer["discarded"]) for layer in found["layers"]] == [
        (["fed"], []),
        (["fed&attached"], []),
        (["fed&attached&excitable"], ["skin"]),
    ]
    assert found["over_constrained"] and command("replay", "kept", "--json")["reproduced"]
    assert "skin" in command("stack", DATA / "organ.toml")
    assert "expected [[layers]]" in command("stack", DATA / "weakest-is-not-shortest.toml", status=2)


def test_a_static_layer_or_another_proxy_narrows_the_next():
    vocabulary = eb.load_task(DATA / "weakest-is-not-shortest.toml").vocabulary.to_dict()
    layers = [{"inputs": [0, 1, 2], "outputs": [0]}, {"inputs": [0], "outputs": [0]}]

    def sizes(first, **options):
        written = {"vocabulary": vocabulary, "layers": [layers[0] | first, layers[1]]}
        return eb.stack(written, **options)["vocabulary_size"].values.tolist()

    assert (sizes({}), sizes({}, proxy="shortest"), sizes({"policy": ["a", "b"]})) == ([6, 4], [6, 1], [6, 1])
    with pytest.raises(eb.InputError, match=r"layer 0: policy: \{b\} is not correct"):
        sizes({"policy": ["b"]})
    with pytest.raises(eb.InputError, match="layer 1: expected a child"):
        sizes({"outputs": [1]})
    with pytest.raises(eb.InputError, match="layer 0: inputs: unknown state '9'"):
        sizes({"inputs": [0, 9]})


@settings(max_examples=40)
@given(languages(programs=3, states=4))
def test_parents_are_counted_as_by_listing_them(drawn):
    language, rng = drawn
    inputs, outputs = random_task(language, rng)
    vocabulary = Vocabulary.of(language.vocabulary)
    examination = Examination(vocabulary, None, 1, 0)

    def mask(statements):
        return sum(1 << examination.language.index(vocabulary.mask(one)) for one in statements)

    for policy in language.policies(inputs, outputs):
        own = language.extension(policy)
        larger = [more for more in subsets(language.statements) if more > inputs]
        parents = [frozenset(language.extension(*more) & own) for more in larger]
        counted = examination._parents(mask(inputs), mask(own - outputs))
        assert counted == {mask(found - outputs): parents.count(found) for found in parents}


def test_each_reading_and_its_control():
    result = eb.propositions({"vocabulary": NESTED}, seed=1)
    verdicts = result["verdict"].to_series()
    assert set(verdicts.index[verdicts == "fails"]) == {
        "2 parents",
        "2 classes",
        "3 utility never falls",
        "3 as stated",
        "3 utility rises",
        "3 larger is weaker",
        "children any",
    }
    assert set(verdicts[["1 coverage", "1 parents", "1 classes", "2 coverage", "3 subsets"]]) == {"holds"}
    # Over uniformly drawn parents all policies tie, so not even the strongest can lose.
    assert result["check"][result["control_failures"] == 0].values.tolist() == ["1 parents"]
    assert ((result["counter_example"] != "") == (result["failures"] > 0)).all()
    nested = Vocabulary.of(NESTED)  # a is the weaker, yet induces fewer programs
    assert [(nested.weakness(p), len(nested.induced(p).programs)) for p in ("a", ["b", "c"])] == [
        (4, 1),
        (2, 2),
    ]
    example = result["counter_example"].sel(check="3 larger is weaker").item()
    assert example == "{b} (weakness 4) induces 2 programs and {a} (weakness 4) induces 1."


def test_up_to_equal_outputs_a_stronger_policy_can_suit_more_parents():
    states = ["06", "0137", "045", "136", "47", "156", "156"]
    language = Language(dict(zip("abcdefg", map(list, states), strict=True)))
    inputs = [frozenset("ad"), frozenset("be")]
    outputs = language.extension(inputs[0])
    weakness = language.policies(inputs, outputs)
    classes = {}
    for policy in "ad":
        own = language.extension({policy})
        classes[policy] = len(
            {frozenset(language.extension(*inputs, *more) & own) for more in subsets(own - outputs)}
        )
    assert (weakness[frozenset("a")], weakness[frozenset("d")], classes) == (11, 12, {"a": 26, "d": 20})
    check = eb.propositions(language.task(inputs, outputs), cases=1, seed=1).sel(check="1 classes")
    assert (
        "{d} (weakness 12) succeeds in 20 and {a} (weakness 11) succeeds in 26"
        in check["counter_example"].item()
    )


def test_a_sample_proves_nothing(command):
    path = DATA / "weakest-is-not-shortest.toml"
    checks = command("propositions", path, "--cases", 100, "--json", "--out", "kept")["checks"]
    assert "holds" not in {check["verdict"] for check in checks}
    assert command("replay", "kept", "--json")["reproduced"]
    assert "For inputs {a, b, c}, {d}" in command("propositions", path, "--cases", 1)
    with pytest.raises(eb.InputError, match="statements, for the propositions: 2,048 is past"):
        eb.propositions({"vocabulary": {name: [0] for name in "abcdefghijk"}})
