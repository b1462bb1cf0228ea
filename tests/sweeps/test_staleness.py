"""A saved run is used again only if it is shown to be the same."""

import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from deap import base

import evobrain as eb

STUDIES = {
    "keyword default": "def study(model, *, seed, k=V): return dict(x=k)",
    "dict": "SETTINGS = dict(k=V)\ndef study(model, seed): return dict(x=SETTINGS['k'])",
    "set": "W = {V}\ndef study(model, seed): return dict(x=max(W))",
    "generator": "K = V\ndef study(model, seed): return dict(x=sum(K for _ in range(1)))",
    "model": "import evobrain as eb\nM = eb.load('red-berries', risk=V / 10)\ndef study(model, seed): return dict(x=10 * M.prior.min())",
    "helper": "def helper(): return V\ndef study(model, seed): return dict(x=helper())",
    "cached helper": "import functools\n@functools.cache\ndef helper(): return V\ndef study(model, seed): return dict(x=helper())",
    "method": "class A:\n  @property\n  def k(self): return V\ndef study(model, seed): return dict(x=A().k)",
    "object": "class A:\n  def __call__(self, model, seed): return dict(x=self.k)\nstudy = A(); study.k = V",
    "frame": "import pandas as pd\nF = pd.DataFrame(dict(k=[V]))\ndef study(model, seed): return dict(x=F.k[0])",
    "named file": "open('k.txt', 'w').write('V')\ndef study(model, seed): return dict(x=int(open('k.txt').read()))",
    "computed path": "open('k1.txt', 'w').write('V')\ndef study(model, seed): return dict(x=int(open(f'k{1}.txt').read()))",
    "variable": "import os; os.environ['EVOBRAIN_K'] = 'V'\ndef study(model, seed): return dict(x=int(os.environ['EVOBRAIN_K']))",
}  # fmt: skip


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EVOBRAIN_K", "")


def swept(source, value):
    exec(
        source.replace("'V'", f"'{value}'")
        .replace("=V", f"={value}")
        .replace(" V", f" {value}")
        .replace("[V", f"[{value}")
        .replace("{V", f"{{{value}"),
        scope := {},
    )
    return eb.sweep("berries", study=scope["study"], seed=1, workers=1, out="out")


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.parametrize("source", STUDIES.values(), ids=STUDIES)
def test_a_sweep_resumes_until_anything_that_its_study_uses_changes(source):
    first = swept(source, 1)
    [saved] = Path("out/runs").iterdir()
    written = saved.stat().st_ino
    assert (
        swept(source, 1).equals(first)
        and first["x"].item() == pytest.approx(1)
        and saved.stat().st_ino == written
    )
    with pytest.raises(eb.InputError, match="choose another folder"):
        swept(source, 2)


def test_a_module_of_the_users_is_part_of_the_study(monkeypatch):
    monkeypatch.syspath_prepend(".")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    Path("my_helpers.py").write_text("def k(): return 1")
    source = "def study(model, seed):\n  from my_helpers import k\n  return dict(x=k())"
    assert swept(source, 1)["x"] == 1
    del sys.modules["my_helpers"]
    Path("my_helpers.py").write_text("def k(): return 2")
    with pytest.raises(eb.InputError, match="its study is not this one's"):
        swept(source, 1)
    del sys.modules["my_helpers"]


def test_what_cannot_be_read_is_not_taken_to_be_unchanged():
    lock = threading.Lock()

    def study(model, seed):
        return {"x": lock.locked()}

    eb.sweep("berries", study=study, workers=1, out="out")
    with pytest.raises(eb.InputError, match="cannot be shown to be the same"):
        eb.sweep("berries", study=study, workers=1, out="out")


def test_a_file_named_in_the_settings_is_known_by_its_contents():
    def scored(risk):
        eb.save(eb.load_brain(eb.solve(eb.load("red-berries", risk=risk))), "brain.json", overwrite=True)
        return eb.sweep(
            "red-berries", {"risk": [0.1]}, study="score", brain="brain.json", out="out", workers=1
        )

    first = scored(0.01)
    assert scored(0.01).equals(first) and eb.replay(first).equals(first)
    with pytest.raises(eb.InputError, match=r"brain\.json has changed"):
        scored(0.9)
    with pytest.raises(eb.InputError, match=r"brain\.json is not what it was"):
        eb.replay(first)


def test_a_formula_that_agrees_only_at_the_models_own_value_is_another_model():
    def model(formula):
        return {"parameters": {"p": 1}, "states": {"s": 1}, "actions": {"a": {"s": formula}}}

    eb.sweep(model("2 * p"), {"p": [3]}, study="solve", out="out")
    with pytest.raises(eb.InputError, match="its model is not"):
        eb.sweep(model("p + 1"), {"p": [3]}, study="solve", out="out")


def jitter(size):
    toolbox = base.Toolbox()
    toolbox.register(
        "mutate", eb.whole_population(lambda genomes, rng: genomes + size * rng.normal(size=genomes.shape))
    )
    return toolbox


def test_checkpoints_and_replays_know_an_operator_by_its_code():
    options = {"generations": 3, "population": 8, "seed": 1, "checkpoint": "c.npz", "checkpoint_seconds": 0}
    run = eb.evolve("berries", toolbox=jitter(1), **options)
    assert eb.evolve("berries", toolbox=jitter(1), **options).identical(run)
    assert eb.replay(run, toolbox=jitter(1)).identical(run)
    with pytest.raises(eb.InputError, match="another code"):
        eb.evolve("berries", toolbox=jitter(2), **options)
    with pytest.raises(eb.InputError, match="toolbox: it, or something that it uses, is not"):
        eb.replay(run, toolbox=jitter(2))


def test_a_replay_knows_a_model_of_arrays_by_its_numbers():
    one, other = (eb.Encounter.from_arrays([0.5, 0.5], np.eye(2), [[1, 0], [0, x]]) for x in (1, 2))
    with pytest.raises(eb.InputError, match="sha256 is not what it was"):
        eb.replay(eb.solve(one), model=other)


def test_a_setting_that_was_given_is_not_taken_for_a_default():
    options = {"generations": 3, "seed": 1, "checkpoint": "c.npz", "checkpoint_seconds": 0}
    eb.evolve("berries", population=8, **options)
    with pytest.raises(eb.InputError, match="another settings"):
        eb.evolve("berries", **options)


def test_a_replay_is_judged_by_the_size_of_its_differences(command):
    run = eb.evolve("mimicry", "linear", generations=2, seed=1)
    for factor, status in [(1 + 1e-14, 0), (1 + 1e-6, 1)]:
        eb.save(run.assign(weights=run["weights"] * factor), "run.nc", overwrite=True)
        found = command("replay", "run.nc", "--json", status=status)
        assert found["largest_difference"] == pytest.approx(factor - 1, rel=0.05)
        assert found["differing"] == ["weights"] * status
