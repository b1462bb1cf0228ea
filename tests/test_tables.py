import re

import numpy as np
import pandas as pd
import pytest
from worlds import EAT_OR_LEAVE, mushrooms

import evobrain as eb

CLEAN = """\
type,smell,mass
edible,None,1.5
edible,None,1.5
edible,épicé,
poisonous,NA,1200.25
poisonous,,3
edible,NA,3
"""


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8", **table):
        (tmp_path / "rows.csv").write_bytes(text.encode(encoding))
        return eb.load(
            {"table": {"file": str(tmp_path / "rows.csv"), "state": "type", **table}, "actions": EAT_OR_LEAVE}
        )

    return load


def test_no_row_is_dropped_and_labels_stay_labels(load):
    solved = eb.solve(load(CLEAN))
    assert (solved["probability"] * 6).to_series().round(9).to_dict() == {
        "smell=NA, mass=3": 1,
        "smell=NA, mass=1200.25": 1,
        "smell=None, mass=1.5": 2,
        "smell=épicé, mass=(missing)": 1,
        "smell=(missing), mass=3": 1,
    }
    functions = eb.evolve(load(CLEAN), "linear", generations=0)["function"].values
    assert {"smell=(missing)", "mass=(missing)", "mass"} < set(functions)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (CLEAN.replace("\n", "\r\n"), {"encoding": "utf-8-sig"}),
        (CLEAN.replace(",", "\t"), {"encoding": "utf-16"}),
        (CLEAN.replace(",", ";").replace(".", ","), {"encoding": "cp1252"}),
        (CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200"), {}),
        (CLEAN.replace("1200.25", '"1,200.25"'), {}),
        (CLEAN.replace(",", " , "), {}),
        (CLEAN.replace("é", "e\N{COMBINING ACUTE ACCENT}"), {}),
        (CLEAN.replace("type", "TYPE").replace("edible", "Edible", 1), {}),
        ("Finds by type\ntype\n,,\n" + CLEAN.replace("poisonous,,", "\n,,\npoisonous,,") + "\n\n", {}),
        (CLEAN.replace("\n", ",,\n"), {}),
        (CLEAN.replace("épicé,", "épicé,NA"), {}),
        ("".join(f'"{i or ""}",{line}\n' for i, line in enumerate(CLEAN.splitlines())), {}),
        (CLEAN.partition("\n")[2], {"columns": ["type", "smell", "mass"]}),
        (
            CLEAN.replace("None", "none", 1).replace("None", "NONE").replace("none", "None"),
            {"ignore_case": True},
        ),
    ],
)
def test_a_table_as_people_save_it(load, text, options):
    assert eb.solve(load(text, **options)).equals(eb.solve(load(CLEAN)))


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (CLEAN.replace("poisonous,,3", ",,3"), {}, "line 6, column 'type': the state is empty"),
        (CLEAN + "deadly,x,1", {}, "line 8, column 'type': the state 'deadly' has no entry"),
        (CLEAN + "edible,x", {}, "line 8: expected 3 cells, got 2"),
        (CLEAN + "edible,x,1,5", {}, "line 8: expected 3 cells, got 4"),
        (CLEAN + "edible,x,1.o", {}, "line 8, column 'mass': expected a number"),
        (CLEAN + "edible,x,inf", {}, "line 8, column 'mass': expected a finite number"),
        (CLEAN + 'edible,x,"1', {}, "quot"),
        (CLEAN + "edible,none,1", {}, "has both 'none' and 'None'; set ignore_case"),
        ("type;mass\nedible;1,234\npoisonous;7", {}, "decimal comma or a thousands separator"),
        (CLEAN.replace("mass", "smell"), {}, "2 columns are named 'smell'"),
        (CLEAN, {"senses": ["odour"]}, "no column is named 'odour'; the first row has: type, smell, mass"),
        (CLEAN, {"senses": ["type"]}, "other than the state's"),
        (CLEAN.partition("\n")[2], {}, "list its `columns`"),
        ("type,smell\n", {}, "at least one row"),
        ("", {}, "no column is named"),
        (CLEAN, {"holdout": 1}, "table.holdout: expected a share"),
        (CLEAN, {"sense": []}, "table: unknown key 'sense'"),
    ],
)
def test_an_ambiguous_or_broken_table_names_the_cause(load, text, options, message):
    with pytest.raises(eb.InputError, match=re.escape(message)):
        load(text, **options)


def test_codes_can_be_declared_categorical(load):
    assert [channel.levels for channel in load(CLEAN, senses=["mass"], categorical=["mass"]).channels] == [
        ("1.5", "1200.25", "3")
    ]


def test_a_holdout_exposes_memorised_noise():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"type": rng.choice(["edible", "poisonous"], 800, p=[0.6, 0.4]), "noise": rng.normal(size=800)}
    )
    solved = eb.solve(eb.from_table(frame, "type", EAT_OR_LEAVE, holdout=0.25))
    assert (solved["rows"], solved["holdout_rows"], solved["memorised"]) == (600, 200, True)
    assert float(solved["optimum"]) == pytest.approx(float(solved["perfect_information"]))
    assert float(solved["holdout_fitness"]) == pytest.approx(float(solved["holdout_blind"]), abs=1e-12)
    assert float(solved["holdout_unseen"]) == pytest.approx(1)
    assert solved.equals(eb.solve(eb.from_table(frame[::-1], "type", EAT_OR_LEAVE, holdout=0.25)))


def test_an_evolved_brain_carries_over_to_held_out_mushrooms(public_data):
    assert eb.evolve(mushrooms(public_data, holdout=0.25), seed=1)["holdout_best"] > 2.5


@pytest.mark.parametrize(
    ("file", "table", "states", "rows", "numeric"),
    [
        ("penguins.csv", {"state": "species"}, ["Adelie", "Gentoo", "Chinstrap"], 344, 5),
        ("crabs.csv", {"state": "sp"}, "BO", 200, 6),
        ("winequality-red.csv", {"state": "quality"}, "345678", 1599, 11),
        ("agaricus-lepiota.data", {"state": "c0", "columns": [f"c{i}" for i in range(23)]}, "ep", 8124, 0),
    ],
)
def test_public_tables(public_data, file, table, states, rows, numeric):
    actions = {guess: {state: int(state == guess) for state in states} for guess in states}
    run = eb.evolve(
        {"table": {"file": str(public_data / "tables" / file), **table}, "actions": actions},
        generations=60,
        seed=1,
    )
    assert (run["rows"], run["numeric"].sum(), run.attrs["basis"]) == (rows, numeric, "linear")
    assert run["best"] > run["blind"] + 0.1
