from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from worlds import guessing

import evobrain as eb
from evobrain import catalogue
from evobrain.files.expressions import number
from evobrain.foundations.probability import normalised

BERRIES = catalogue.paths()["berries"].read_text()
SMOKE = catalogue.paths()["smoke-detector"].read_text()


@pytest.mark.parametrize(
    ("model", "old", "new", "message"),
    [
        (BERRIES, "red = 0.8", "red = 0.7", "senses.colour.ripe: probabilities sum to 0.9; expected 1"),
        (BERRIES, "ripe = 0.7", "ripe = -0.7", "states: expected probabilities from 0 to 1"),
        (BERRIES, "ripe = 0\n", "", "actions.leave: missing state 'ripe'"),
        (
            BERRIES,
            "ripe = 0\n",
            "rip = 0\n",
            "actions.leave: unknown state 'rip'; expected one of: ripe, poisonous",
        ),
        (
            BERRIES,
            'ripe = "fed"',
            'ripe = "full"',
            "actions.eat.ripe: unknown outcome 'full'; expected one of: fed, sick",
        ),
        (BERRIES, "{ sick", "{ ill", "actions.eat.poisonous: unknown outcome 'ill'"),
        (BERRIES, "[outcomes]", "[results]", "unknown key 'results'; expected one of:"),
        (BERRIES, "sick = -4", "sick = nan", "outcomes.sick: expected a finite number"),
        (BERRIES, "sick = -4", "sick = true", "outcomes.sick: expected a number"),
        (BERRIES, "sick = -4", "sick = ", "expected TOML: Invalid value (at line"),
        (BERRIES, "{ red = 0.8", "{ Red = 0.8", "senses.colour: levels differ only in letter case"),
        (BERRIES, "[states]", '[table]\nstate = "x"\n[states]', "expected either [states]"),
        (SMOKE, '"1 - p"', '"1 - "', "states.safe: cannot read '1 - '"),
        (SMOKE, '"1 - p"', '"1 - q"', "states.safe: unknown name 'q'"),
        (SMOKE, '"1 - p"', '"1 / (p - p)"', "states.safe: cannot compute"),
        (SMOKE, '"1 - p"', '"9 ** 9 ** 9 ** 9"', "states.safe: cannot compute"),
        (SMOKE, '"1 - p"', '"p.real"', "states.safe: cannot read"),
        (SMOKE, "p = 0.01", 'p = "q"\nq = "p"', "parameters: these are defined by one another"),
        (
            SMOKE,
            "mean = 2, sd = 1",
            "mean = 2, sd = 0",
            "senses.rustle.predator: no normal distribution has mean = 2, sd = 0",
        ),
        (
            SMOKE,
            "mean = 2, sd = 1",
            "mean = 2, variance = 1",
            "senses.rustle.predator: normal takes mean and sd",
        ),
        (
            SMOKE,
            "mean = 2, sd = 1",
            "mean = 1e20, sd = 1",
            "senses.rustle.predator: mean = 1e+20, sd = 1 is too narrow",
        ),
        (
            SMOKE,
            '"normal", mean = 2, sd = 1',
            '"bell"',
            "senses.rustle.predator: unknown distribution 'bell'",
        ),
        (SMOKE, '"normal", mean = 2, sd = 1', '"poisson", mean = 2', "senses.rustle: expected the same kind"),
        (
            SMOKE,
            "[states]",
            "[states]\n" + "".join(f"s{i} = 0\n" for i in range(10_000)),
            "states: 10,002 is past the limit of 10,000",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_names_the_file_the_place_and_what_was_expected(command, tmp_path, model, old, new, message):
    assert old in model
    (tmp_path / "world.toml").write_text(model.replace(old, new, 1))
    assert f"world.toml: {message}" in command("solve", "world.toml", status=2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_model_saved_on_windows(tmp_path, encoding):
    text = BERRIES.replace("ripe", '"mûr"').replace("[states]", "[States]").replace("\n", "\r\n")
    (tmp_path / "m.toml").write_bytes(text.encode(encoding))
    assert eb.solve(tmp_path / "m.toml")["prior"].sel(state="mûr") == 0.7


@pytest.mark.parametrize("row", [[0.33] * 3, [0.17] * 6, [0.143] * 7, [0.67, 0.34], ["1/3", "1/3", 0.33]])
def test_rounding_is_normalised(row):
    assert normalised([number(chance, {}) for chance in row]).sum() == pytest.approx(1)


@pytest.mark.parametrize("row", [[0.3] * 3, [0.999, 0.01], [0.99, 0.001], [1, 0.001], [0.5, 0.48], [0.0] * 3])
def test_a_real_miss_is_not(row):
    with pytest.raises(eb.InputError, match="sum to"):
        normalised(row)


@pytest.mark.parametrize(
    ("text", "value"),
    [("1/3", 1 / 3), ("2 * 3^2", 18), ("-lambda ** 2", -4), ("1e-3 * e", 0.005), ("sqrt(max(lambda, 9))", 3)],
)
def test_arithmetic(text, value):
    assert number(text, {"lambda": 2.0, "e": 5.0}) == value


@given(st.text("0129.e+-*/^() p,_'[]maxif\0\n", max_size=20))
def test_any_expression_is_a_finite_number_or_a_clear_error(text):
    with suppress(eb.InputError):
        assert np.isfinite(number(text, {"p": 0.5}))


def test_an_override_reaches_the_parameters_that_depend_on_it():
    world = guessing({}) | {"parameters": {"q": "1 - p", "p": 0.5}, "states": {"a": "p", "b": "q"}}
    assert eb.load(world, p="1/4").prior.tolist() == [0.25, 0.75]
    assert eb.load(eb.load(world), p=0.125).prior.tolist() == [0.125, 0.875]
    with pytest.raises(eb.InputError, match="unknown parameter 'r'"):
        eb.load(world, r=1)


def test_levels_with_a_decimal_point_need_no_quotes(tmp_path):
    (tmp_path / "m.toml").write_text(
        catalogue.paths()["three-peaks"].read_text().replace("{ 1 = 1 }", "{ 1.5 = 0.5, 2.0 = 0.5 }")
    )
    assert eb.solve(tmp_path / "m.toml")["sense_data"].values.ravel().tolist() == [0, 1.5, 2]


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        (([0.5, 0.5], [[1, 0]], np.eye(2)), r"likelihood: expected shape \(2, data\), got \(1, 2\)"),
        (([0.5, 0.5], [[1, 0], [0.5, 0.2]], np.eye(2)), r"likelihood\[1\]: probabilities sum to 0.7"),
        (([0.5, 0.5], np.eye(2), [[0, np.nan], [0, 0]]), r"payoff\[0, 1\]: expected a finite number"),
    ],
)
def test_bad_arrays(arrays, message):
    with pytest.raises(eb.InputError, match=message):
        eb.Encounter.from_arrays(*arrays)


@pytest.mark.parametrize("name", catalogue.paths())
def test_each_catalogue_model_has_a_source(name):
    assert eb.models()["source"].sel(model=name).item()
    assert eb.load(name).name == name


def test_lines_may_end_in_a_carriage_return(tmp_path):
    (path := tmp_path / "old.toml").write_bytes(BERRIES.replace("\n", "\r").encode())
    assert eb.solve(path)["optimum"] == eb.solve("berries")["optimum"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a." * 50_000 + "a = 1", "nested past the limit"),
        ("a = " + "[" * 33 + "]" * 33, "nested past the limit"),
        ("a = " + "[" * 9999 + "]" * 9999, "nested past the limit"),
        ("a = 0x" + "f" * 9999, "size up to"),
        ("a =\N{NO-BREAK SPACE}1", "no-break space"),
        ('a = { 0.5 = 0.5, "0.5" = 0.5, 1 = 0.5 }', "given twice"),
        ('a = { x = "1 # 2" }', "cannot read"),
        ('a = { distribution = "betabinom", n = 1e12, a = 1, b = 1 }', "past the limit"),
        (f'a = {{ distribution = "multivariate_normal", sd = 1, mean = {[0] * 1001} }}', "past the limit"),
    ],
    ids=lambda text: text[:20],
)
def test_slips_and_excesses(tmp_path, line, message):
    (path := tmp_path / "a.toml").write_text(
        f"[states]\na = 1\n[actions.x]\na = 1\n[senses.s]\n{line}", "utf-8"
    )
    with pytest.raises(eb.InputError, match=message):
        eb.load(path)
