import gc
import json
import re
import shutil
from pathlib import Path

import pytest
import stored_runs
from worlds import guessing

import evobrain as eb
from evobrain.sweeps.folders import Folder

SAMPLES = Path(__file__).parents[1] / "formats"


@pytest.fixture(scope="module")
def run():
    return eb.evolve("berries", generations=3, population=8, seed=2**100)


def test_a_result_comes_back_whole(run, tmp_path):
    loaded = eb.load_result(eb.save(run, tmp_path / "run.nc"))
    assert loaded.identical(run)
    assert int(loaded["seed"]) == eb.provenance(loaded)["seed"] == 2**100
    assert {"model", "settings", "versions", "format"} < set(eb.provenance(loaded))


def test_provenance_holds_a_model_that_loads(run):
    assert eb.solve(eb.provenance(run)["model"])["G"].equals(run["G"])


def test_another_result_is_not_overwritten_unasked(run, tmp_path):
    path = eb.save(run, tmp_path / "run.nc")
    eb.save(run, path)
    with pytest.raises(eb.InputError, match="holds something else"):
        eb.save(eb.solve("berries"), path)
    assert eb.load_result(path).identical(run)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(run, tmp_path):
    resource = pytest.importorskip("resource")
    path, limit = eb.save(run, tmp_path / "run.nc"), resource.getrlimit(resource.RLIMIT_FSIZE)
    other = eb.evolve("berries", seed=1, generations=300)
    resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, limit[1]))
    try:
        with pytest.raises(eb.InputError, match="cannot write it"):
            eb.save(other, path, overwrite=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limit)
    gc.collect()  # where HDF5 used to crash
    assert list(tmp_path.iterdir()) == [path]
    assert eb.load_result(path).identical(run)
    assert eb.load_result(eb.save(other, path, overwrite=True)).identical(other)


def test_damaged_and_too_new_files(run, tmp_path):
    path = eb.save(run.assign_attrs(provenance=json.dumps({"format": 99})), tmp_path / "run.nc")
    with pytest.raises(eb.InputError, match="upgrade evobrain"):
        eb.load_result(path)
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(eb.InputError, match="damaged"):
        eb.load_result(path)


@pytest.mark.parametrize("name", ["result-1.nc", "brain-1.json", "run-1.npz"])
def test_files_of_each_format_still_open(name):
    assert float(eb.score(SAMPLES / name, "mimicry")["fitness"]) == pytest.approx(
        0.13773517831130458, abs=1e-12
    )


def test_a_brain_of_each_kind_still_earns_the_same():
    kinds = set()
    for path in (SAMPLES / "brains-1").glob("*.toml"):
        brain = path.with_suffix(".json")
        kinds |= set(re.findall(r'"kind": "(\w+)"', brain.read_text()))
        earned = float(path.read_text().split()[2])  # in the model's opening comment
        assert float(eb.score(brain, path)["fitness"]) == pytest.approx(earned, rel=1e-3)


def test_a_checkpoint_of_each_format_still_resumes(tmp_path):
    checkpoint, seen = shutil.copy(SAMPLES / "checkpoint-1.npz", tmp_path), []
    run = eb.evolve(
        "berries",
        population=4,
        generations=5,
        checkpoint=checkpoint,
        progress=lambda now, _: seen.append(now),
    )
    assert (seen, run["seed"]) == ([4, 5], 1)


def test_a_sweep_of_each_format_still_opens():
    folder = Folder(SAMPLES / "sweep-1")
    [saved] = (folder.path / "runs").iterdir()
    assert folder.held["seed"] == 1
    assert folder.finished(int(saved.stem))["optimum"].item() == pytest.approx(0.399)


def test_labels_stay_text(tmp_path):
    odd = ["$x^$", "<b>a/b</b>", "_=SUM(A1)", "[red]ёж"]
    world = guessing({"$s$": {"a": dict.fromkeys(odd[:2], 0.5), "b": dict.fromkeys(odd[2:], 0.5)}})
    world["actions"] = dict(zip(odd[1:3], world["actions"].values(), strict=True))
    loaded = eb.load_result(eb.save(eb.evolve(world, seed=1), tmp_path / "run.nc"))
    assert loaded["datum"].values.tolist() == odd
    policy = eb.plot(loaded, tmp_path / "run.svg").axes[1]
    assert [text.get_text() for text in policy.get_legend().get_texts()] == odd[1:3]
    assert not any(label.get_parse_math() for label in policy.get_yticklabels())


@pytest.mark.parametrize("name", stored_runs.CALLS)
def test_every_kind_of_run_resumes_from_format_1(name, tmp_path):
    checkpoint, seen = shutil.copy(SAMPLES / f"checkpoints-1/{name}.npz", tmp_path), []
    run = stored_runs.call(eb, name, checkpoint=checkpoint, progress=lambda now, _: seen.append(now))
    [(history, then)] = json.loads((SAMPLES / "checkpoints-1/finished.json").read_text())[name].items()
    assert seen == [4, 5, 6, 7, 8]
    if name == "deadly":  # its guide has gained points since, so only the past is the same
        assert run[history].values[:5] == pytest.approx(then[:5], rel=1e-3)
    else:
        assert run[history].values == pytest.approx(then, rel=1e-3 if name == "sampled" else 1e-9)
    if name == "ruinous":  # the default has changed
        assert eb.provenance(run)["settings"]["baseline"] < -2e6


def test_a_brain_of_format_1_acts_as_before_and_says_what_its_functions_are():
    brain = eb.load_brain(SAMPLES / "linear-1.json")
    assert brain.act({"rustle": [2.5, 3.5, 4.1]}).tolist() == ["stay", "stay", "flee"]
    assert brain.functions[1].startswith("((rustle - ")
    run = eb.evolve("smoke-detector", "linear", founders=brain, generations=0)
    assert float(run["best"]) == pytest.approx(float(eb.score(brain, "smoke-detector")["fitness"]))


def test_weights_recorded_in_format_1_replay_and_an_old_sweep_is_drawn():
    assert (
        max(eb.difference(SAMPLES / "scan-1.nc", eb.replay(SAMPLES / "scan-1.nc")).values(), default=0) < 1e-9
    )
    assert all(line.get_linestyle() == "None" for line in eb.panel("sweep", SAMPLES / "sweep-1.nc").lines)
