"""DIMACS files and descriptions, as people write them."""

import bz2
import gzip
import lzma

import numpy as np
import pytest

import evobrain as eb
from evobrain.companions.hopfield.reading import load_problem

PUBLIC = {  # variables, hard clauses, soft clauses, optimum
    "auctions_wt-cat_sched_60_70_0003.txt.wcnf": (86, 2259, 86, 61169),
    "new-format.wcnf": (7, 1, 3, 0),
    "t3pm3-5555.spn.cnf": (27, 0, 162, 17),
    "uf20-01.cnf": (20, 0, 91, 0),
    "uf250-01.cnf": (250, 0, 1065, None),  # 0, which the solver is slow to find
    "weighted-partial-maxsat.wcnf": (4, 2, 3, 0),
    "wqueens8_6.wcsp.dir.wcnf": (64, 512, 48, 1),
}


@pytest.mark.parametrize("name", PUBLIC)
def test_public_files(public_data, name):
    variables, hard, soft, optimum = PUBLIC[name]
    run = eb.hopfield(
        public_data / "dimacs" / name,
        resets=5,
        replicates=1,
        seed=1,
        solver_seconds=0 if optimum is None else 60,
    )
    assert (run.sizes["variable"], run["hard_clauses"], run["clauses"]) == (variables, hard, hard + soft)
    assert optimum is None or run["optimum"] == optimum


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("p wcnf 3 3 9\n9 1 -2 0\n2 3 0\n4 -1 -3 0\n", "utf-8"),
        (
            "c caf\u00e9\r\n\r\nP WCNF  3 3 9 \r\n12\t1\r\n-2 0 2 3 0\r\nc between\r\n4 -1 -3 0\r\n%\r\n0\r\n",
            "cp1252",
        ),
        ("h 1 -2 0\n2 3 0\n4.0 -1 -3 0", "utf-8-sig"),
        ("H 1 -2 0\r2 +3 0\r4 -1 -3 0\r", "utf-16"),
    ],
)
def test_one_problem_however_it_is_saved(tmp_path, text, encoding):
    (tmp_path / "a.WCNF").write_bytes(text.encode(encoding))
    problem, _ = load_problem(tmp_path / "a.WCNF")
    assert problem.clauses == ((1, -2), (3,), (-1, -3))
    assert problem.weights.tolist() == [np.inf, 2, 4]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.cnf", "c\n1 2 0\n", "line 2: expected `p cnf"),
        ("a.cnf", "p cnf 2 1\n1 x 0\n", "line 2: expected a literal"),
        ("a.cnf", "p cnf 2 1\n\n1 3 0\n", "line 3: literal 3 is beyond"),
        ("a.cnf", "p cnf 2 2\n1 2 0\n", "line 1: it announces 2 clauses, but the file has 1"),
        ("a.cnf", "p cnf 2 2\n1 2 0\n-1", "line 3: expected 0"),
        ("a.cnf", "p cnf 9000000000 1\n1 0\n", "line 1: variables: 9,000,000,000 is past the limit"),
        ("a.cnf", "p cnf 3 5000\n" + "1 2 3 0\n" * 5000, "5,003 is past the limit"),
        ("a.cnf", "", "at least one"),
        ("a.wcnf", "1 2\n3 1 0\n", "line 1: expected 0"),
        ("a.wcnf", "h 1 0\n-1 2 0\n", "line 2: expected a weight"),
        ("a.wcnf", "h 1 0\n%\n1 2 0\n", "line 2: expected a weight"),
        ("a.toml", 'statements = ["Al says Bo or Cy is a liar"]', "statement 1: expected"),
        ("a.toml", 'borders = [["a", "b", 1], ["B", "A", 2]]', "border 2: b and a already"),
        ("a.toml", 'borders = [["a", "b"]]\nweighting = "length"', "border 1: expected"),
        ("a.toml", 'borders = [["a", "b"]]\ncolors = 3', "unknown key 'colors'"),
        ("a.toml", "clauses = [[1, 2, 0]]", "0 is no literal"),
    ],
    ids=lambda value: value[:20],
)
def test_faults_are_located(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(eb.InputError) as error:
        load_problem(tmp_path / name)
    assert name in str(error.value) and message in str(error.value)


def test_names_ignore_case_and_a_border_may_be_listed_from_both_sides():
    liars, _ = load_problem({"statements": ["Al says that Bo tells the truth.", "bo says, AL is a Liar"]})
    assert (liars.variables, liars.clauses) == (("Al", "Bo"), ((-1, 2), (1, -2), (-2, -1), (2, 1)))
    assert load_problem({"borders": [["a", "b"], ["B", "a"]]})[0].map.borders == ((0, 1),)


@pytest.mark.parametrize(
    "said", ["Bo never lies", "bo never lies", "Bo rarely lies", "everyone lies", "himself is a liar"]
)
def test_a_word_that_changes_a_statement_is_no_part_of_a_name(said):
    with pytest.raises(eb.InputError, match="statement 1: expected"):
        load_problem({"statements": [f"Al says {said}"]})


def test_always_changes_nothing_and_names_may_be_long():
    liars, _ = load_problem({"statements": ["Jan van Eyck says Mary Ann always lies"]})
    assert (liars.variables, liars.clauses) == (("Jan van Eyck", "Mary Ann"), ((-1, -2), (1, 2)))


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ({"borders": [[["a", "b"], "c"]]}, "border 1: expected a name"),
        ({"borders": [["a", " "]]}, "border 1: expected a name"),
        ({"clauses": [[1]], "weights": [10**400]}, "weight of clause 1"),
        ({"statements": ["a says " * 10**5]}, "past the limit"),
    ],
)
def test_faulty_descriptions(written, message):
    with pytest.raises(eb.InputError, match=message):
        load_problem(written)


@pytest.mark.parametrize(("ending", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_compressed_file(tmp_path, ending, module):
    path = tmp_path / f"small.wcnf.{ending}"
    path.write_bytes(module.compress(b"h 1 2 0\n3 -1 0\n2 -2 0\n"))
    assert eb.hopfield(path, resets=2, replicates=1, seed=1)["optimum"] == 2
    for content, message in [
        (path.read_bytes()[:-9], "cannot read it"),
        (module.compress(b" " * 21_000_000), "limit"),
    ]:
        path.write_bytes(content)
        with pytest.raises(eb.InputError, match=message):
            eb.hopfield(path)
