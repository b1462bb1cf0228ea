"""The package as users install it."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

import evobrain as eb
from evobrain.cli.main import main
from evobrain.results.figures import PANELS


def python(*arguments, **variables):
    done = subprocess.run(
        [sys.executable, *arguments], env=os.environ | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_wheel_runs_alone_and_has_its_types(tmp_path, monkeypatch):
    [wheel] = WheelBuilder(str(Path(__file__).parents[1])).build(
        directory=str(tmp_path), versions=["standard"]
    )
    zipfile.ZipFile(wheel).extractall(site := tmp_path / "site")
    assert (site / "evobrain/py.typed").exists() and (site / "evobrain/__init__.pyi").exists()
    monkeypatch.chdir(tmp_path)
    code = "import evobrain as eb; print(eb.__file__, eb.models().sizes['model'], eb.ess('hawk-dove')['ess_count'].item())"
    expected = [str(site / "evobrain/__init__.py"), str(eb.models().sizes["model"]), "1"]
    assert python("-c", code, PYTHONPATH=str(site)).split() == expected


@pytest.mark.parametrize(
    ("code", "absent"),
    [("import evobrain.cli.main", "numpy"), ("import evobrain as eb; eb.solve('berries')", "numba")],
)
def test_heavy_imports_wait_until_they_are_needed(code, absent):
    assert python("-c", f"{code}; import sys; print('{absent}' in sys.modules)").strip() == "False"


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(eb.InputError, match=r'pip install "\.\[cluster\]"'):
        eb.sweep("berries", workers="tcp://localhost:1")


def test_every_command_is_a_function():
    assert {name.replace("-", "_") for name in main.commands} <= set(eb.__all__)


@pytest.mark.parametrize("study", ["wrong_prior", "sense_worth", "implied_prior", "needs", "sentences"])
def test_a_study_with_no_command_still_replays_and_prints(command, study):
    given = {
        "needs": [{"food": 0.1}],
        "sentences": [{"liar": "not liar"}],
        "implied_prior": [eb.solve("berries"), "berries"],
    }
    eb.save(getattr(eb, study)(*given.get(study, ["berries"])), "result.nc")
    assert "Reproduced" in command("replay", "result.nc")
    assert command("replay", "result.nc", "--json")["reproduced"]


def test_a_panel_refuses_a_result_that_it_cannot_draw():
    foreign = eb.classify("tiger")
    for name in PANELS:
        with pytest.raises(eb.InputError, match=r"cannot draw this result of classify|^expected "):
            eb.panel(name, foreign)
    with pytest.raises(eb.InputError, match="unknown panel 'Dataset'"):
        eb.panel(eb.solve("berries"), "policy")


@pytest.mark.parametrize("variables", [{"NUMBA_DISABLE_JIT": "1"}, {"NUMBA_CPU_NAME": "generic"}])
def test_numbas_settings_change_no_result(variables, tmp_path):
    code = """
import evobrain as eb
from evobrain.encounters.kernel import LANES
print(LANES, eb.evolve('berries', 'linear', generations=3, seed=1)['mean'].item(), eb.solve('chain')['optimum'].item())"""
    lanes, *numbers = python("-c", code, NUMBA_CACHE_DIR=str(tmp_path), **variables).split()
    expected = [eb.evolve("berries", "linear", generations=3, seed=1)["mean"], eb.solve("chain")["optimum"]]
    assert list(map(float, numbers)) == pytest.approx(list(map(float, expected)), rel=1e-12)
    assert lanes == "16" or "NUMBA_DISABLE_JIT" in variables  # a generic processor's, whatever this one has
