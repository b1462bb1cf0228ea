import csv
import os
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from worlds import guessing

import evobrain as eb
from evobrain.foundations.compilation import thread_count
from evobrain.sweeps.tables import mean_and_interval

SMALL = {"generations": 3, "population": 8, "seed": 7}
VARY = {"p": [0.01, 0.05], "basis": ["linear", "posterior"]}


def small_sweep(vary=VARY, **options):
    return eb.sweep("smoke-detector", vary, **{"replicates": 3, "workers": 1, **SMALL, **options})


def test_each_run_is_the_study_called_with_its_values_and_seed():
    swept = small_sweep()
    assert swept["regret"].dims == ("p", "basis", "replicate")
    assert len(np.unique(swept["seed"])) == 12
    one = swept.sel(p=0.05, basis="posterior", replicate=2)
    run = eb.evolve(eb.load("smoke-detector", p=0.05), "posterior", **SMALL | {"seed": int(one["seed"])})
    assert all(one[name] == run[name] for name in ("optimum", "best", "mean", "regret", "converged"))
    assert swept["mean_mean"].values == pytest.approx(swept["mean"].mean("replicate").values)


def test_results_ignore_workers_order_and_widening():
    swept = small_sweep()
    assert small_sweep(workers=2).identical(swept)
    wider = small_sweep({"basis": ["posterior", "radial:2", "linear"], "p": [0.05, 0.2, 0.01]}, replicates=4)
    assert wider["mean"].sel(swept["mean"].coords).transpose(*swept["mean"].dims).equals(swept["mean"])
    assert not small_sweep(seed=8)["mean"].equals(swept["mean"])


def test_workers_start_afresh_when_another_thread_is_at_work():
    done = threading.Event()
    threading.Thread(target=done.wait).start()
    try:
        swept = eb.sweep("berries", {"x": [1, 2]}, study=lambda model, x: {"square": x * x}, workers=2)
    finally:
        done.set()
    assert swept["square_mean"].values.tolist() == [1, 4]


def test_workers_share_the_cores_between_them():
    swept = eb.sweep("berries", study=lambda model: {"threads": thread_count()}, replicates=4, workers=2)
    assert (swept["threads"] == max(1, thread_count() // 2)).all()


@given(st.integers(0, 2**32), st.integers(2, 30))
def test_intervals_agree_with_scipy(seed, count):
    values, counted = np.random.default_rng(seed).normal(size=count + 1), np.arange(count + 1) < count
    assert mean_and_interval(values, counted, False)[1:] == pytest.approx(
        stats.ttest_1samp(values[:-1], 0).confidence_interval()
    )
    wilson = stats.binomtest(int((values[:-1] > 0).sum()), count).proportion_ci(method="wilson")
    assert mean_and_interval(values > 0, counted, True)[1:] == pytest.approx(wilson, abs=1e-12)


def test_a_run_that_never_converged_is_not_left_out_of_a_mean():
    assert np.isnan(mean_and_interval(np.array([3, np.nan]), np.array([True, True]), False)[0])


def test_a_runs_own_bounds_do_not_pass_for_intervals():
    swept = eb.sweep("berries", study=lambda model: {"y": 1.0, "y_low": -5.0}, replicates=2, workers=1)
    assert (swept["y_low"], swept["y_low_of_run_mean"]) == (1, -5)


def test_kept_histories_of_different_lengths_line_up():
    swept = eb.sweep("berries", {"generations": [1, 3]}, keep=["mean_history"], seed=1, workers=1)
    assert swept["mean_history"].notnull().sum("generation").values.ravel().tolist() == [2, 4]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_failing_run_does_not_sink_the_rest(workers):
    swept = small_sweep({"p": [0.01, 2], "elite": [1, 99]}, workers=workers)
    assert swept["failed"].all("replicate").values.tolist() == [[False, True], [True, True]]
    assert "elite: expected" in swept["error"].sel(p=0.01, elite=99, replicate=0).item()
    assert "9 of 12 runs failed" in swept.attrs["notes"]
    assert swept["best_mean"].notnull().sum() == 1


def test_a_run_that_kills_its_worker_is_the_only_one_lost():
    def study(model, x):
        if x == 5:
            os.kill(os.getpid(), signal.SIGKILL)
        return {"y": x}

    swept = eb.sweep("berries", {"x": range(40)}, study=study, workers=2)
    assert np.flatnonzero(swept["failed"]).tolist() == [5]
    assert swept["y"].sum() == sum(range(40)) - 5


@pytest.mark.parametrize(
    ("vary", "options", "message"),
    [
        ({"q": [1]}, {}, r"unknown name 'q'; expected a parameter \(p\) or a setting"),
        ({"p": [0.1, 0.1]}, {}, "each value once"),
        ({"p": 0.1}, {}, "expected a list"),
        ({"seed": [1, 2]}, {}, "has a seed of its own"),
        ({"population": [4]}, {}, "has a population of its own"),
        ({}, {"basis": "cubic"}, "every run failed.*unknown basis"),
        ({}, {"study": "guess"}, "unknown study"),
        ({"p": range(10**4)}, {"replicates": 10**4}, "past the limit"),
        ({}, {"workers": 0}, "workers: expected"),
    ],
)
def test_bad_sweeps(vary, options, message):
    with pytest.raises(eb.InputError, match=message):
        small_sweep(vary, **options)


def test_a_parameter_may_not_take_a_results_name():
    with pytest.raises(eb.InputError, match="rename the parameter"):
        eb.sweep(guessing({}) | {"parameters": {"mean": 1}}, {"mean": [1, 2]}, workers=1)


def test_the_same_call_resumes_and_mends_a_damaged_run(tmp_path):
    first = small_sweep(out=tmp_path, seed=None)
    damaged, *intact = sorted((tmp_path / "runs").iterdir())
    content, times = damaged.read_bytes(), [path.stat().st_mtime_ns for path in intact]
    damaged.write_bytes(content[:5000] + b"oops" + content[5004:])
    assert small_sweep(out=tmp_path, seed=None).identical(first)
    assert eb.load_result(tmp_path).identical(first)
    assert [path.stat().st_mtime_ns for path in intact] == times
    assert eb.replay(damaged).identical(eb.load_result(damaged))


@pytest.mark.parametrize(
    "change", [{"seed": 8}, {"generations": 4}, {"vary": {"p": [0.01]}}, {"mutation_rate": 0.5}]
)
def test_another_sweep_is_refused(tmp_path, change):
    small_sweep(out=tmp_path, replicates=1)
    with pytest.raises(eb.InputError, match="different sweep"):
        small_sweep(out=tmp_path, replicates=1, **change)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"basis": np.eye(6)}, {"basis": np.eye(6)[::-1]}),
        ({"study": lambda model: {"y": 1}}, {"study": lambda model: {"y": 2}}),
        ({"model": guessing({}, 0.5)}, {"model": guessing({}, 0.6)}),
    ],
)
def test_a_changed_array_function_or_model_is_another_sweep(tmp_path, first, second):
    for _ in range(2):
        eb.sweep(**{"model": "berries", **first}, out=tmp_path)
    with pytest.raises(eb.InputError, match="different sweep"):
        eb.sweep(**{"model": "berries", **second}, out=tmp_path)


def test_a_failed_write_keeps_what_was_finished(tmp_path, monkeypatch):
    def fail_late(descriptor):
        if len(list(tmp_path.glob("runs/[0-9]*"))) == 5:
            raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(eb.InputError, match="No space left"):
        patch.setattr(os, "fsync", fail_late)
        small_sweep(out=tmp_path)
    assert len(list((tmp_path / "runs").iterdir())) == 5
    assert small_sweep(out=tmp_path).identical(small_sweep())


def test_kills_and_ctrl_c_lose_nothing_and_leave_no_worker(tmp_path):
    arguments = (
        "sweep berries --vary population=50,60 --generations 300 --replicates 150 --seed 1 --workers 2 --out"
    )
    rng, finished = np.random.default_rng(0), 0
    for stop in (signal.SIGKILL, signal.SIGINT, signal.SIGKILL):
        process = subprocess.Popen(
            [sys.executable, "-m", "evobrain", *arguments.split(), tmp_path],
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
            stderr=subprocess.PIPE,
        )
        while len(list(tmp_path.glob("runs/[0-9]*"))) <= finished and process.poll() is None:
            time.sleep(0.002)
        time.sleep(rng.uniform(0, 0.05))
        (os.killpg if stop == signal.SIGINT else os.kill)(
            process.pid, stop
        )  # a terminal tells the whole group
        assert (
            b"Traceback" not in process.communicate(timeout=60)[1]
        )  # which returns once the workers are gone too
        assert process.returncode == (130 if stop == signal.SIGINT else -stop)
        finished = len(list(tmp_path.glob("runs/[0-9]*")))
    assert 0 < finished < 300
    options = {"vary": {"population": [50, 60]}, "generations": 300, "replicates": 150, "seed": 1}
    assert eb.sweep("berries", **options, out=tmp_path).identical(eb.sweep("berries", **options))


def test_the_command(command, tmp_path):
    arguments = [
        "sweep",
        "smoke-detector",
        "--vary",
        "p=1/100,0.05",
        "--vary",
        "crossover=on,off",
        "--replicates",
        2,
        "--generations",
        2,
        "--seed",
        1,
        "--workers",
        1,
        "--out",
        "out",
    ]
    runs = command(*arguments, "--json")["runs"]
    assert [(run["p"], run["crossover"], run["replicate"]) for run in runs[:3]] == [
        (0.01, True, 0),
        (0.01, True, 1),
        (0.01, False, 0),
    ]
    assert runs[-1]["optimum"] == pytest.approx(-62.731533)
    assert all(isinstance(run["converged"], bool) for run in runs)
    with (tmp_path / "out" / "runs.csv").open() as file:
        assert [float(row["regret"]) for row in csv.DictReader(file)] == [run["regret"] for run in runs]
    assert "8 runs of evolve" in command(*arguments)
    assert "holds a sweep" in command("evolve", "berries", "--out", "out", "--overwrite", status=2)
    command("solve", "berries", "--out", "solved")
    assert "not from a sweep" in command(*arguments[:-1], "solved", status=2)


def test_labels_do_not_run_in_a_spreadsheet(tmp_path):
    eb.sweep("berries", {"label": ["=SUM(A1)"]}, study=lambda model, label: {"y": -1}, out=tmp_path)
    assert (tmp_path / "runs.csv").read_text().splitlines()[1].startswith("'=SUM(A1),0,-1,")


def test_the_figure_shows_means_and_theory():
    swept = small_sweep()
    axes = eb.panel("sweep", swept)
    assert [text.get_text() for text in axes.get_legend().get_texts()] == [
        "basis = linear",
        "basis = posterior",
        "Bayes optimum",
    ]
    assert np.array(axes.containers[1].lines[0].get_ydata(), float) == pytest.approx(
        swept["best_mean"].sel(basis="posterior").values
    )
