"""The manual's examples run as written, and its lists and links are whole."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import matplotlib
import pytest

import evobrain as eb
from evobrain import limits
from evobrain.results.figures import PANELS
from evobrain.results.topics import BY_STUDY

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"```(\w+)\n(?:# (\S+\.\w+)\n)?(.*?)```", re.S)


def manual(name):
    return (ROOT / "docs" / name).read_text()


def shell(script, command):
    printed = ""
    for line in script.replace("\\\n", " ").splitlines():
        program, *words = shlex.split(line, comments=True)
        if program == "python":
            runpy.run_path(*words)
        elif ">" in words:
            Path(words[-1]).write_text(command(*words[:-2]))
        else:
            assert program == "evobrain"
            printed += command(*words)
    return printed


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```" in page.read_text()], ids=lambda page: page.name
)
def test_examples(page, command):
    """A block that names a file is saved. Python and sh run, and text must be in what the last sh printed."""
    shutil.copytree(ROOT / "data", "data")
    names, printed = {"__name__": "manual"}, ""
    with matplotlib.rc_context():
        for language, file, body in BLOCK.findall(page.read_text()):
            if file:
                Path(file).write_text(body)
            elif language == "python":
                exec(compile(body, page.name, "exec"), names)
            elif language == "sh":
                printed = " ".join(shell(body, command).split())
            elif language == "text":
                assert all(" ".join(line.split()) in printed for line in body.splitlines()), printed
    assert "eb" in names or printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, anchor in re.findall(r"\[[^]]{2,}\]\(([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text())):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_every_limit_is_stated_with_its_value():
    rows = re.findall(r"\| ([\d,e]+) \| `(\w+)` \|", manual("limits.md"))
    stated = {name: float(value.replace(",", "")) for value, name in rows}
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper()}


def test_every_public_name_and_panel_is_listed():
    assert {*eb.__all__, *PANELS} <= set(re.findall(r"`(\w+)`", manual("results.md")))


def test_every_figure_is_in_the_gallery():
    shown = set(re.findall(r"figures/(\w+\.png)", manual("gallery.md")))
    assert shown == {path.name for path in (ROOT / "figures").iterdir()}


def test_experiments_use_only_the_public_api():
    code = "".join(path.read_text() for path in (ROOT / "experiments").rglob("*.py"))
    assert set(re.findall(r"\beb\.(\w+)", code)) <= set(eb.__all__)
    assert re.findall(r"(?:from|import) evobrain\.[\w.]+|from evobrain import .*", code) == []


def test_every_study_has_a_benchmark():
    jobs = set(re.findall(r'Job\(\s*"(\w+)', (ROOT / "experiments/benchmarks/jobs.py").read_text()))
    assert set(BY_STUDY) <= jobs
