"""Tables and models as `factors` and `atoms` read them, and their results on the command line and on disk."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from factor_worlds import GUESS, bits_of, every, six_senses

import evobrain as eb

SIX = six_senses(every(*[2] * 10))
COUNTED = "a,b,count\nx,p,2\ny,q,1\nz,q,1\nz,p,0\n"


def test_json_lists_senses_and_bits(command):
    SIX.to_csv("six.csv")
    found = command("factors", "six.csv", "--json")
    assert found["exact"] and len(found["factors"]) == 10
    third = found["factors"][2]
    assert (third["senses"], third["bits"], third["parents"], third["cone"]) == (
        ["1", "2", "3"],
        1,
        [1],
        [0, 1, 2],
    )
    Path("xor.csv").write_text("a,b,s\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    found = command("atoms", "xor.csv", "--state", "S", "--measure", "broja", "--json")["atoms"]
    assert (found[0]["sources"], found[3]["sources"]) == ([["a"], ["b"]], [["a", "b"]])
    assert found[3]["bits"] == pytest.approx(1)
    assert command("factors", "xor.csv", "--state", "s", "--synergy", "--json")["overcount"] == 1


@pytest.mark.parametrize(
    "arguments",
    [
        ["factors", "t.csv", "--weight", "count", "--synergy"],
        ["factors", "t.csv", "--sense", "a", "--weight", "count"],
        ["factors", "berries"],
        ["atoms", "t.csv", "--weight", "count", "--state", "b"],
        ["atoms", "smoke-detector", "--set", "p=0.2"],
    ],
)
def test_results_are_saved_drawn_and_replayed(command, arguments):
    Path("t.csv").write_text(COUNTED.replace("x,", "[red]$\\x$,"))
    assert "bits" in command(*arguments, "--out", "out")
    assert Path("out/figure.png").exists()
    assert command("replay", "out", "--json")["reproduced"]
    if "t.csv" in arguments:
        Path("t.csv").write_text(COUNTED)
        assert "not what it was" in command("replay", "out", status=2)


def test_atoms_can_be_swept():
    swept = eb.sweep("smoke-detector", {"p": [0.1, 0.5]}, study="atoms", replicates=1, workers=1)
    expected = [float(eb.atoms(eb.load("smoke-detector", p=p))["information"]) for p in (0.1, 0.5)]
    assert swept["information"].values.ravel().tolist() == expected


def test_a_frame_is_passed_again_to_replay(tmp_path):
    result = eb.factors(SIX)
    assert eb.replay(result, table=SIX).identical(result)
    with pytest.raises(eb.InputError, match="pass it again"):
        eb.replay(result)
    saved = eb.Abstraction(eb.save(result, tmp_path / "six.nc"))
    assert saved.decompose(SIX.iloc[5]) == eb.Abstraction(result).decompose(SIX.iloc[5])


def test_weights_are_never_taken_for_a_sense(command):
    expected = [(["a", "b"], 1), (["a"], 0.5)]

    def found(*options):
        return [(f["senses"], f["bits"]) for f in command("factors", "t.csv", *options, "--json")["factors"]]

    Path("t.csv").write_text(COUNTED)
    assert "looks like the rows' weights" in command("factors", "t.csv", status=2)
    assert "looks like" in command("factors", "t.csv", "--sense", "a", "--sense", "b", status=2)
    assert found("--weight", "count") == expected
    Path("t.csv").write_text(COUNTED.replace("count", "N"))
    assert "looks like" in command("factors", "t.csv", status=2)
    Path("t.csv").write_text("a;b;p\nx;p;0,5\ny;q;0,25\nz;q;0,25\n")
    assert found() == found("--sense", "a", "--sense", "b") == expected
    Path("t.csv").write_text(COUNTED.replace("q,1", "q,-1"))
    assert "line 3" in command("factors", "t.csv", "--weight", "count", status=2)


def test_names_for_rows_are_left_out():
    rows = np.arange(len(SIX))
    for column in (rows + 1000, [f"mouse {row}" for row in rows]):
        result = eb.factors(SIX.assign(subject=column))
        assert bits_of(result) == bits_of(eb.factors(SIX)) and "subject" in result.attrs["notes"]
    observed = eb.from_table(SIX.assign(subject=column, state=rows % 2), "state", GUESS)
    assert bits_of(eb.factors(observed)) == pytest.approx(bits_of(result))
    kept = eb.factors(SIX.assign(subject=column), senses=["6", "subject"])
    assert bits_of(kept) == pytest.approx({"6subject": 2, "subject": 8})


@pytest.mark.parametrize("digits", [3, 0])
def test_measurements_are_binned_before_they_are_compared(digits):
    x, y, z = 100 * np.random.default_rng(0).normal(size=(3, 400))
    result = eb.factors(pd.DataFrame({"a": x, "b": x + 0.1 * y, "c": z}).round(digits))
    assert bits_of(result) == pytest.approx({"ab": 2, "c": 2}, abs=0.01)
    assert result["binned"].all() and "ranges" in result.attrs["notes"]


def test_a_known_distribution_keeps_every_outcome():
    result = eb.factors({"a": np.arange(64), "b": np.arange(64) % 4, "p": 1 / 64})
    assert bits_of(result) == pytest.approx({"ab": 2, "a": 4})


def test_binned_and_missing_readings_can_be_decomposed():
    abstraction = eb.Abstraction(eb.factors({"a": [*np.arange(20) + 0.5, None], "b": "x"}, bins=2))
    assert [abstraction.decompose({"a": x, "b": "x"})["a"] for x in (-5, 10.4, 10.5, None)] == [0, 0, 1, 2]
    assert abstraction.recompose({"a": 1}) == {"a": "[10.5, inf)", "b": "x"}


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        ({"a": []}, {}, "at least one row"),
        ({"a": [1], "b": [1, 2]}, {}, "equal length"),
        (SIX, {"senses": ["7"]}, "unknown column"),
        (SIX, {"senses": ["1"], "state": "1"}, "once"),
        (SIX, {"noise": 1}, "noise"),
        (SIX, {"nois": 0}, "unknown option"),
        ({"a": [1, 2], "s": ["x", None]}, {"state": "s"}, "state is empty"),
        ("berries", {"weight": "p"}, "for a table"),
        ("tiger", {}, "environment"),
        ("absent.csv", {}, "absent.csv"),
    ],
)
def test_bad_input(given, options, message):
    with pytest.raises(eb.InputError, match=message):
        eb.factors(given, **options)
