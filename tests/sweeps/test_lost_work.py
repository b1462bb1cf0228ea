"""Work survives another run on its folder, a library's threads, and a cluster's faults."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

import evobrain as eb
from evobrain.evolution.run import Run
from evobrain.sweeps import clusters


def test_the_slower_of_two_runs_on_one_folder_is_saved_beside_it(command, monkeypatch):
    run = Run.run

    def overtaken(self, *arguments):
        eb.save(eb.solve("berries"), "out/result.nc")
        return run(self, *arguments)

    monkeypatch.setattr(Run, "run", overtaken)
    command("evolve", "berries", "--generations", 2, "--out", "out")
    assert [eb.load_result(name).attrs["study"] for name in ("out", "out-2")] == ["solve", "evolve"]
    assert Path("out-2/figure.png").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_a_sweep_does_not_fork_beside_the_threads_of_highs():
    script = """
import warnings; warnings.simplefilter("ignore")
from scipy.optimize import linprog
import evobrain as eb
from evobrain.sweeps.workers import _only_thread
eb.evolve("berries", population=20000, generations=1)
before = _only_thread()
solve = lambda model=None, seed=0: {"x": linprog([1, 2], [[-1, -1]], [-1], integrality=1, options={"threads": 4}).fun}
solve()
print(before, _only_thread(), eb.sweep("berries", study=solve, replicates=2, workers=2)["x_mean"].item())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert done.stdout.split() == ["True", "False", "1.0"], done.stderr


def local(workers):
    return LocalCluster(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)


def test_a_worker_of_another_version_is_refused():
    with local(1) as cluster, Client(cluster) as client:
        client.run(lambda: setattr(__import__("evobrain"), "__version__", "0.0.1"))
        with pytest.raises(eb.InputError, match=r"has evobrain 0\.0\.1"):
            eb.sweep("berries", study="solve", workers=client)


def test_a_cluster_with_no_workers_says_so(monkeypatch):
    monkeypatch.setattr(clusters, "PATIENCE_SECONDS", 0)
    with (
        local(0) as cluster,
        Client(cluster) as client,
        pytest.warns(UserWarning, match="no workers"),
        pytest.raises(eb.InputError, match="has had none"),
    ):
        eb.sweep("berries", study="solve", workers=client)


def test_a_scheduler_that_goes_leaves_a_sweep_that_resumes(tmp_path):
    options = {"study": "solve", "replicates": 40, "seed": 1, "out": tmp_path}
    with local(1) as cluster, pytest.raises(eb.InputError, match="scheduler has gone"):
        eb.sweep(
            "berries",
            workers=cluster.scheduler_address,
            progress=lambda done, _: done == 1 and cluster.close(),
            **options,
        )
    assert os.listdir(tmp_path / "runs")
    assert not eb.sweep("berries", workers=1, **options)["failed"].any()
