import contextlib
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl.worksheet.formula import ArrayFormula
from worlds import EAT_OR_LEAVE, mushrooms

import evobrain as eb
from evobrain.files.observations import read_observations
from evobrain.files.schema import Reading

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
        ("Finds,,\n" + CLEAN.partition("\n")[2], {"columns": ["type", "smell", "mass"]}),
        ("".join(f'"{i}",{line}\n' if i else f"{line}\n" for i, line in enumerate(CLEAN.splitlines())), {}),
        ("".join(f",,{line}\r" for line in CLEAN.splitlines()), {}),
        (CLEAN.replace("None", "None\0", 1).replace("NA", "\N{NO-BREAK SPACE}NA", 1), {}),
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


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def from_file(path, **table):
    return eb.load({"table": {"file": str(path), "state": "type", **table}, "actions": EAT_OR_LEAVE})


CELLS = [
    [float(cell) if cell[:1].isdigit() else cell or None for cell in line.split(",")]
    for line in CLEAN.splitlines()
]


@pytest.mark.parametrize(
    ("sheets", "options"),
    [
        ({"finds": CELLS}, {}),
        ({"finds": [["Finds by type"], [], *([None, None, *row] for row in CELLS)]}, {}),
        ({"empty": [], "notes": [["Collected in May"]], "finds": CELLS}, {}),
        ({"old": CELLS[:3], "Finds": CELLS}, {"sheet": "finds"}),
        ({"finds": CELLS[1:]}, {"columns": CELLS[0]}),
    ],
)
def test_a_workbook_gives_the_result_of_its_text(load, tmp_path, sheets, options):
    book = workbook(tmp_path / "rows.XLSX", **sheets)
    assert eb.solve(from_file(book, **options)).equals(eb.solve(load(CLEAN)))


@pytest.mark.parametrize(
    ("sheets", "options", "message"),
    [
        ({"old": CELLS[:3], "new": CELLS}, {}, "several sheets could be meant: old, new"),
        ({"finds": CELLS}, {"sheet": "other"}, "unknown sheet 'other'"),
        (
            {"finds": [*CELLS, ["edible", "x", "=C2*2"]]},
            {},
            "cell C8 holds a formula that was never calculated",
        ),
        ({"finds": [[], *CELLS, ["edible", "x", "#DIV/0!"]]}, {}, "line 9, column 'mass': expected a number"),
    ],
)
def test_an_ambiguous_workbook_names_the_cause(tmp_path, sheets, options, message):
    with pytest.raises(eb.InputError, match=re.escape(message)):
        from_file(workbook(tmp_path / "rows.xlsx", **sheets), **options)


def test_a_cell_merged_over_rows_stands_for_each(load, tmp_path):
    book = openpyxl.load_workbook(workbook(tmp_path / "rows.xlsx", finds=CELLS))
    book.active.merge_cells("B2:B3")
    book.save(tmp_path / "rows.xlsx")
    assert eb.solve(from_file(tmp_path / "rows.xlsx")).equals(eb.solve(load(CLEAN)))


def test_a_stray_cell_far_away_is_refused_before_the_sheet_is_read(tmp_path):
    book = openpyxl.load_workbook(workbook(tmp_path / "rows.xlsx", finds=CELLS))
    book.active["XFD1048576"] = "x"
    book.save(tmp_path / "rows.xlsx")
    with pytest.raises(eb.InputError, match="delete any stray cells"):
        from_file(tmp_path / "rows.xlsx")


def test_a_workbook_under_another_name_and_text_under_a_workbooks(tmp_path):
    with pytest.raises(eb.InputError, match="this is a workbook"):
        from_file(workbook(tmp_path / "rows.xlsx", finds=CELLS).rename(tmp_path / "rows.csv"))
    (tmp_path / "rows.xlsx").write_text(CLEAN)
    with pytest.raises(eb.InputError, match=r"expected an \.xlsx workbook"):
        from_file(tmp_path / "rows.xlsx")


def test_a_payoff_matrix_in_a_workbook(tmp_path):
    book = workbook(
        tmp_path / "game.xlsx", game=[[None, "hawk", "dove"], ["hawk", -1.5, 1], ["dove", 0, 0.5]]
    )
    assert eb.ess(book)["exact_strategy"].values.ravel().tolist() == ["1/4", "3/4"]


def test_a_long_table_is_read_as_a_short_one(load):
    header, *rows = CLEAN.replace(",", ";").replace(".", ",").splitlines(keepends=True)
    long, short = eb.solve(load(header + "".join(rows) * 4000)), eb.solve(load(CLEAN))
    assert long["rows"] == 24_000
    assert long.drop_vars(["rows", "memorised"]).equals(short.drop_vars(["rows", "memorised"]))


def unknown_table(tmp_path, text, **options):
    (tmp_path / "rows.csv").write_text(text)
    rows = read_observations(tmp_path / "rows.csv", Reading(weight=False, **options))
    return pd.DataFrame(rows.data, columns=[channel.name for channel in rows.channels])


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (CLEAN, "type smell mass", 6),
        ("Finds, May\n\n" + CLEAN.replace(",", ";").replace(".", ","), "type smell mass", 6),
        ("Finds,,\n,,\n" + CLEAN + "-,-,-\n", "type smell mass", 6),
        ("A title\na,b\n0,1\n1,1\n", "a b", 2),
        ("a,b,c\na,b,c\nb,c,a\nc,a,b\n", "a b c", 3),
        ("1,2,3\n1,2,3\n0,0,1\n3,1,2\n", "1 2 3", 3),
        ('"a" "b"\n"1" 5 "x"\n"2" 6 "y"\n', "a b", 2),
        ("a b\n0 1\n1 1\n", "a b", 2),
        ("only\nx\ny z\n", "only", 2),
        ("0,0,1\n1,0,1\n1,1,0\n", "1 2 3", 3),
        (CLEAN.partition("\n")[2], "1 2 3", 6),
        ("0.5,1.25\n0.75,2\n", "1 2", 2),
    ],
)
def test_the_header_is_found_with_no_column_to_go_by(tmp_path, text, names, rows):
    frame = unknown_table(tmp_path, text)
    assert (list(frame), len(frame)) == (names.split(), rows)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2019,2024\n5,6\n7,8\n", "line 1 could be a header or data"),
        ("0,1\n1,0\n0,1\n", "line 1 could be a header or data"),
        ("id7,red\nid8,red\nid9,blue\n", "line 1 could be a header or data"),
        ("mass,length\ng,mm\n1,2\n3,4\n5,6\n", "lines 1 and 2 both look like a header"),
        (CLEAN + "Total,,1209.25\n", "line 8 looks like a row of totals"),
    ],
)
def test_a_doubtful_first_or_last_row_is_not_guessed_at(tmp_path, text, message):
    with pytest.raises(eb.InputError, match=message):
        unknown_table(tmp_path, text)


def test_columns_settle_a_doubtful_header(tmp_path):
    text = "2019,2024\n5,6\n7,8\n"
    assert len(unknown_table(tmp_path, text, columns=["2019", "2024"])) == 2
    assert len(unknown_table(tmp_path, text, columns=["a", "b"])) == 3


@settings(max_examples=400, suppress_health_check=list(HealthCheck))
@given(
    st.lists(
        st.tuples(st.integers(0, len(CLEAN)), st.integers(0, 6), st.text(',;\t "\n\r.-1e#\0|', max_size=4))
    )
)
def test_a_damaged_table_gives_a_world_or_a_clear_error(load, tmp_path, edits):
    text = CLEAN
    for place, length, new in edits:
        text = text[:place] + new + text[place + length :]
    with contextlib.suppress(eb.InputError):
        assert 0 < eb.solve(load(text))["rows"] <= len(text.splitlines())
    with contextlib.suppress(eb.InputError):
        assert len(unknown_table(tmp_path, text)) <= len(text.splitlines())


COUNTS = (
    "type,colour,count\nedible,red,90\npoisonous,red,10\nedible,green,5\npoisonous,green,45\nedible,blue,0\n"
)


@pytest.mark.parametrize("heading", ["count", "Freq", "n", "individuals"])
@pytest.mark.parametrize("options", [{}, {"senses": ["colour"]}])
def test_a_column_of_counts_is_asked_about_and_then_used(load, heading, options):
    text = COUNTS.replace("count", heading)
    with pytest.raises(eb.InputError, match=f"'{heading}' looks like the rows' weights"):
        load(text, **options)
    rows = [line.rpartition(",") for line in COUNTS.splitlines()[1:]]
    expanded = load("type,colour\n" + "".join(f"{row}\n" * int(count) for row, _, count in rows))
    assert eb.solve(load(text, weight=heading, **options)).equals(eb.solve(expanded))
    assert load(text, weight=False, **options).rows == 5


def test_a_holdout_takes_observations_and_not_rows_of_counts(load):
    world = load(COUNTS, weight="count", holdout=0.2)
    assert (world.rows, world.holdout.rows) == (120, 30)
    counts = [part.rows * part.prior[:, None] * part.cells.likelihood for part in (world, world.holdout)]
    assert sum(counts) == pytest.approx(np.array([[5, 90], [45, 10]]))


@pytest.mark.parametrize("heading", ["id", "trial", "X"])
def test_a_column_that_numbers_the_rows_is_no_sense(load, heading):
    def table(numbers):
        return f"{heading},colour,type\n" + "".join(
            f"{n},{'rg'[i % 2]},{'edible' if i < 20 else 'poisonous'}\n" for i, n in enumerate(numbers)
        )

    solved = eb.solve(load(table(range(101, 141))))
    assert solved["sense"].values.tolist() == ["colour"] and heading in solved.attrs["notes"]
    assert len(load(table(range(40)), senses=[heading, "colour"]).channels) == 2
    if heading != "id":
        with pytest.raises(eb.InputError, match="may only number or name the rows"):
            load(table(np.arange(40) ** 2))


def test_row_numbers_beside_counts_tell_nothing(tmp_path):
    (tmp_path / "t.csv").write_text(
        "rownames,colour,kind,Freq\n1,red,good,30\n2,green,good,30\n3,red,bad,30\n4,green,bad,30\n"
    )
    assert eb.atoms(tmp_path / "t.csv", state="kind", weight="Freq")["information"] == 0


def test_one_columns_decimal_mark_is_not_anothers(load):
    def readings(mass, **options):
        return (
            load(f'type,mass,height\nedible,{mass},"1,3"\npoisonous,3,"1,5"\n', **options)
            .cells.data[0]
            .tolist()
        )

    assert readings("1.25") == readings("1.250", decimal=".") == [1.25, 1.3]
    with pytest.raises(eb.InputError, match=r"'1\.250' may have a decimal point or a thousands"):
        readings("1.250")
    with pytest.raises(eb.InputError, match="'1,250' may have a decimal comma"):
        load('type,mass,height\nedible,"1,250",1.3\npoisonous,3,1.5\n')


@pytest.mark.parametrize("rows", [1, 3000])
@pytest.mark.parametrize("codes", [("1.1", "1.10"), ("01", "1"), ("9007199254740993", "9007199254740992")])
def test_distinct_codes_do_not_merge_as_floats(load, codes, rows):
    text = "type,code\n" + f"edible,{codes[0]}\npoisonous,{codes[1]}\n" * rows
    with pytest.raises(eb.InputError, match="if they are two codes"):
        load(text)
    assert [len(load(text, **{kind: ["code"]}).cells.data) for kind in ("categorical", "numeric")] == [2, 1]
    assert len(load("type,x\nedible,3\npoisonous,3.0\nedible,-0.0\nedible,0\n").cells.data) == 2


def test_words_for_a_missing_reading_or_state(load, tmp_path):
    text = CLEAN.replace("épicé,", "épicé,-999").replace(",,3", ",unknown,3") + ",x,1\nNA,y,2\n"
    with pytest.raises(eb.InputError, match=r"line 8.*skip_missing_state"):
        load(text, missing=[-999, "Unknown"])
    solved = eb.solve(load(text, missing=[-999, "Unknown"], skip_missing_state=True))
    assert solved["skipped_rows"] == 2 and "2 rows" in solved.attrs["notes"]
    assert solved.drop_vars("skipped_rows").equals(eb.solve(load(CLEAN.replace("épicé,", "épicé,None"))))
    (tmp_path / "new.csv").write_text("smell,mass\nunknown,3\népicé,-999\n")
    assert eb.act(solved, tmp_path / "new.csv")["action"].values.tolist() == ["leave", "eat"]


def test_a_markdown_table(tmp_path):
    (tmp_path / "t.txt").write_text("| a | b |\n|:--|---:|\n| 1 | 5 |\n| 2 | 6 |\n| 1 | 5 |\n| 2 | 6 |\n")
    assert eb.factors(tmp_path / "t.txt")["bits"].to_series().to_dict() == {"a, b": 1}


def test_a_formula_needs_a_calculated_value_on_the_sheet_that_is_read(tmp_path):
    frame, path = (
        pd.DataFrame({"type": ["edible", "poisonous"], "size": ["=6*2", "=3*3"]}),
        tmp_path / "rows.xlsx",
    )
    frame.to_excel(path, index=False, engine="xlsxwriter")
    with pytest.raises(eb.InputError, match="cell B2 holds a formula"):
        from_file(path)
    with pd.ExcelWriter(path, engine="xlsxwriter") as writer:
        frame.to_excel(writer, index=False)
        for row, value in enumerate([12, 0], 1):
            writer.sheets["Sheet1"].write_formula(row, 1, "=1", None, value)
        writer.book.add_worksheet("sums").write_formula(0, 0, "=1+1")
    assert from_file(path).cells.data.ravel().tolist() == [0, 12]
    book = openpyxl.load_workbook(workbook(path, finds=[["type", "size"], ["edible"], ["poisonous"]]))
    book.active["B2"] = ArrayFormula("B2:B3", "={12;9}")
    book.save(path)
    with pytest.raises(eb.InputError, match="cell B2 holds a formula"):
        from_file(path)
