"""Users' labels stay text in the terminal, JSON, netCDF, figures, CSV and the report."""

import csv
import json
import os
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest

import evobrain as eb

MATH, TAG, PATH, FORMULA, MARKUP, CYRILLIC, CHINESE = (
    "$5_^$",
    "<b>x",
    "../a/b",
    "=SUM(A1)",
    "[red]_:ant:",
    "гриб",
    "蘑菇",
)
NAME = f"{MATH}{TAG}[/]"

ENCOUNTER = {
    "name": NAME,
    "states": {MATH: 0.6, TAG: 0.4},
    "senses": {PATH: {MATH: {CYRILLIC: 0.8, MARKUP: 0.2}, TAG: {CYRILLIC: 0.3, MARKUP: 0.7}}},
    "actions": {FORMULA: {MATH: 1, TAG: -2}, CHINESE: {MATH: 0, TAG: 0}},
}
CONTEST = {"name": NAME, "contest": {"actions": [FORMULA, CHINESE], "payoff": [[-1, 2], [0, 1]]}}
ENVIRONMENT = {
    "name": NAME,
    "environment": {
        "states": [MATH, MARKUP],
        "actions": [FORMULA, CHINESE],
        "discount": 0.5,
        "steps": [{"action": FORMULA, "next": MATH, "reward": 1}, {"action": CHINESE, "next": MARKUP}],
    },
}
MAP = {"name": NAME, "borders": [[FORMULA, CHINESE], [CHINESE, MATH], [MATH, PATH]]}
TASK = {
    "name": NAME,
    "vocabulary": {FORMULA: [MATH, PATH], CHINESE: [MATH, MARKUP]},
    "task": {"inputs": [[FORMULA]], "outputs": [[FORMULA, CHINESE]]},
    "layers": [{"inputs": [MATH, PATH, MARKUP], "outputs": [MATH]}],
}

BRIEF = ["--generations", 3, "--population", 8, "--seed", 1]
BOTH = (FORMULA, CHINESE)
# The command, its model and options, and the labels beside the model's name that its figure shows
COMMANDS = [
    ("solve", ENCOUNTER, [], BOTH),
    ("evolve", ENCOUNTER, BRIEF, BOTH),
    ("landscape", ENCOUNTER, [], ()),
    ("rays", ENCOUNTER, ["--count", 2], ()),
    ("control", ENCOUNTER, BRIEF, BOTH),
    ("ess", CONTEST, [], BOTH),
    ("evolve", CONTEST, BRIEF, [FORMULA]),
    ("replicator", CONTEST, [], [FORMULA]),
    ("fixation", CONTEST, ["--population", 5], BOTH),
    ("solve", ENVIRONMENT, [], (*BOTH, MARKUP)),
    ("evolve", ENVIRONMENT, BRIEF, BOTH),
    ("classify", ENVIRONMENT, [], (MARKUP,)),
    ("compare", ENVIRONMENT, ["--cycles", 10, "--lives", 2, "--agent", "random"], ()),
    ("weakness", TASK, [], (*BOTH, MATH)),
    ("stack", TASK, [], (PATH,)),
    ("propositions", TASK, [], ()),
    ("generalise", ENCOUNTER, ["--trials", 2], ()),
    ("factors", ENCOUNTER, [], (PATH,)),
    ("atoms", ENCOUNTER, [], (PATH,)),
    ("hopfield", MAP, ["--resets", 3, "--replicates", 1], (*BOTH, PATH)),
]


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{toml(key)} = {toml(part)}" for key, part in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    return json.dumps(value, ensure_ascii=False)


def written(model):
    Path("model.toml").write_text("\n".join(f"{key} = {toml(part)}" for key, part in model.items()), "utf-8")
    return "model.toml"


@pytest.mark.filterwarnings("ignore:.*no installed font")
@pytest.mark.parametrize(("name", "model", "options", "shown"), COMMANDS, ids=[row[0] for row in COMMANDS])
def test_in_the_terminal_a_saved_result_and_its_figure(command, name, model, options, shown):
    assert NAME in command(name, written(model), *options, "--out", "out")
    assert command(name, "model.toml", *options, "--json")["model"] == NAME
    assert eb.load_result("out").attrs["model"] == NAME
    command("plot", "out", "--out", "figure.svg")
    text = "".join(ElementTree.parse("figure.svg").getroot().itertext())
    assert all(label in text for label in (NAME, *shown))
    assert {path.name for path in Path().iterdir()} == {"model.toml", "out", "figure.svg"}


def test_in_netcdf_and_a_brain_file(tmp_path):
    solved = eb.solve(ENCOUNTER)
    assert eb.load_result(eb.save(solved, tmp_path / "result.nc")).identical(solved)
    assert solved["policy"].to_series().to_dict() == {CYRILLIC: FORMULA, MARKUP: CHINESE}
    brain = eb.load_brain(eb.save(eb.load_brain(solved), tmp_path / "brain.json"))
    assert brain.act({PATH: [MARKUP]}).tolist() == [CHINESE]


def test_a_letter_that_no_font_has_is_reported_once(tmp_path):
    solved = eb.solve(ENCOUNTER | {"name": "\U0010fffc\U0010fffd"})
    with pytest.warns(UserWarning, match="no installed font") as caught:
        eb.plot(solved, tmp_path / "figure.png")
    assert len(caught) == 1


@pytest.mark.filterwarnings("ignore:.*no installed font")
def test_control_characters_spoil_no_file(tmp_path):
    solved = eb.solve(ENCOUNTER | {"name": "a\x1b[31m\0b"})
    eb.plot(solved, tmp_path / "figure.svg")
    assert "a [31m b" in "".join(ElementTree.parse(tmp_path / "figure.svg").getroot().itertext())
    with pytest.raises(eb.InputError, match="netCDF cannot hold"):
        eb.save(solved, tmp_path / "result.nc")


def test_in_csv(command):
    eb.save(eb.load_brain(eb.solve(ENCOUNTER)), "brain.json")
    Path("rows.csv").write_text(f"{PATH}\n{CYRILLIC}\n{MARKUP}\n", "utf-8")
    assert command("act", "brain.json", "rows.csv").split() == [
        "line,action",
        f"2,'{FORMULA}",
        f"3,{CHINESE}",
    ]

    eb.sweep(
        "berries", {"label": [FORMULA, CHINESE]}, study=lambda model, label: {"y": -1}, out="out", workers=1
    )
    assert Path("out/runs.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    rows = csv.DictReader(Path("out/runs.csv").read_text("utf-8-sig").splitlines())
    assert [(row["label"], row["y"]) for row in rows] == [(f"'{FORMULA}", "-1"), (CHINESE, "-1")]


@pytest.mark.filterwarnings("ignore:.*no installed font")
def test_in_the_report(command):
    command("verify", written(ENCOUNTER), "--out", "out")
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.append(tag), texts.append
    parser.feed(Path("out/report.html").read_text("utf-8"))
    assert "b" not in tags and f"evobrain: checks of {NAME}" in texts


def test_a_terminal_without_the_letters_shows_their_escapes(command):
    line, ascii_only = (
        [sys.executable, "-m", "evobrain", "solve", written(ENCOUNTER)],
        {"PYTHONIOENCODING": "cp1252"},
    )
    done = subprocess.run(line, env=os.environ | ascii_only, capture_output=True, check=True)
    assert CHINESE.encode("unicode_escape") in done.stdout
