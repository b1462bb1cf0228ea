"""Checkpoints and replays give the same bits as the first time."""

import os
import signal
import subprocess
import sys
import time
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from deap import base, tools
from worlds import EAT_OR_LEAVE, random_world

import evobrain as eb

STOCK = base.Toolbox()
STOCK.register("mate", tools.cxBlend, alpha=0.3)

RUNS = [
    ("berries", {}),
    ("mimicry", {"basis": "polynomial:2", "selection": "proportional", "elite": 0}),
    (random_world(1), {"basis": "posterior", "algorithm": "cma"}),
    (random_world(1), {"basis": {"0": "constant", "1": "table", "2": np.arange(48.0).reshape(24, 2)}}),
    ("berries", {"population": 9000}),
]


def stop_at(last):
    def progress(generation, regret):
        if generation == last:
            raise KeyboardInterrupt

    return progress


@pytest.mark.parametrize(("model", "options"), [*RUNS, ("berries", {"toolbox": STOCK})])
def test_a_resumed_run_equals_an_uninterrupted_one(model, options, tmp_path):
    options = {"population": 20, "generations": 30, **options}
    saving = {"checkpoint": tmp_path / "c.npz", "checkpoint_seconds": 0}
    for last in (1, 7, 19):
        with pytest.raises(KeyboardInterrupt):
            eb.evolve(model, progress=stop_at(last), **options, **saving)
    seen = []
    resumed = eb.evolve(model, progress=lambda generation, _: seen.append(generation), **options, **saving)
    assert seen[0] == 18
    assert resumed.identical(eb.evolve(model, seed=int(resumed["seed"]), **options))


def test_a_run_killed_at_random_moments_resumes(tmp_path):
    path, rng = tmp_path / "c.npz", np.random.default_rng(0)
    script = f"import evobrain as eb; eb.evolve('berries', generations=20000, population=20, seed=1, checkpoint={str(path)!r}, checkpoint_seconds=0)"
    for _ in range(2):
        written = path.exists() and path.stat().st_mtime_ns
        process = subprocess.Popen([sys.executable, "-c", script])
        while (path.exists() and path.stat().st_mtime_ns) == written and process.poll() is None:
            time.sleep(0.01)
        time.sleep(rng.uniform(0, 0.3))
        os.kill(process.pid, signal.SIGKILL)
        assert process.wait() == -9
    options = {"generations": 20000, "population": 20, "seed": 1}
    assert eb.evolve("berries", checkpoint=path, **options).identical(eb.evolve("berries", **options))


@pytest.mark.parametrize("change", [{"seed": 2}, {"population": 11}, {"basis": np.eye(6)[::-1]}])
def test_another_runs_checkpoint_is_refused(change, tmp_path):
    options = {
        "basis": np.eye(6),
        "generations": 2,
        "seed": 1,
        "checkpoint": tmp_path / "c.npz",
        "checkpoint_seconds": 0,
    }
    eb.evolve("berries", **options)
    with pytest.raises(eb.InputError, match="holds a run with another"):
        eb.evolve("berries", **options | change)


def test_a_damaged_checkpoint_is_reported_and_kept(tmp_path):
    (tmp_path / "c.npz").write_text("notes")
    with pytest.raises(eb.InputError, match="damaged"):
        eb.evolve("berries", checkpoint=tmp_path / "c.npz")
    assert (tmp_path / "c.npz").read_text() == "notes"


def test_the_command_resumes_from_its_folder(command):
    with pytest.raises(KeyboardInterrupt):
        eb.evolve(
            "berries",
            generations=9,
            progress=stop_at(5),
            checkpoint="run/checkpoint.npz",
            checkpoint_seconds=0,
            seed=123,
        )
    assert "checkpoint.npz" in command("solve", "berries", "--out", "run", status=2)
    assert (
        command("evolve", "berries", "--generations", 9, "--out", "run", "--overwrite", "--json")["seed"]
        == 123
    )
    assert not Path("run/checkpoint.npz").exists()


@pytest.mark.parametrize(("model", "options"), RUNS)
def test_an_evolution_replays(model, options, tmp_path):
    run = eb.evolve(model, **{"population": 20, "generations": 5, **options})
    assert eb.replay(eb.save(run, tmp_path / "run.nc")).identical(run)


@pytest.mark.parametrize(
    "make",
    [
        lambda: eb.solve(eb.load("smoke-detector", p="1/7")),
        lambda: eb.solve(eb.load("smoke-detector", p=Fraction(1, 7))),
        lambda: eb.solve(eb.load("smoke-detector", p=np.float32(0.1))),
        lambda: eb.score(eb.evolve("berries", "linear", generations=0), "berries"),
        lambda: eb.sweep(
            "smoke-detector", {"p": [0.1, 0.2]}, generations=2, mutation_size=(0.1, 1), workers=1
        ),
        lambda: eb.evolve(eb.from_table({"t": ["edible", "poisonous"], "x": [1, None]}, "t", EAT_OR_LEAVE)),
    ],
)
def test_other_results_replay(make, tmp_path):
    result = make()
    assert eb.replay(eb.save(result, tmp_path / "result.nc")).identical(result)


def test_code_must_be_passed_again():
    run = eb.evolve("berries", generations=2, population=8, toolbox=STOCK)
    with pytest.raises(eb.InputError, match="toolbox: it was given from Python"):
        eb.replay(run)
    assert eb.replay(run, toolbox=STOCK).identical(run)


def test_a_changed_table_is_noticed(tmp_path):
    (tmp_path / "rows.csv").write_text("t,x\nedible,1\npoisonous,2\n")
    solved = eb.solve({"table": {"file": str(tmp_path / "rows.csv"), "state": "t"}, "actions": EAT_OR_LEAVE})
    assert eb.replay(solved).identical(solved)
    (tmp_path / "rows.csv").write_text("t,x\nedible,1\npoisonous,1\n")
    with pytest.raises(eb.InputError, match="table_sha256 is not what it was"):
        eb.replay(solved)


def test_the_command_tells_a_doctored_result(command):
    run = eb.evolve("berries", generations=2)
    assert command("replay", eb.save(run, "true.nc"), "--json")["reproduced"]
    assert command("replay", eb.save(run.assign(mean=1.0), "false.nc"), "--json", status=1)["differing"] == [
        "mean"
    ]
