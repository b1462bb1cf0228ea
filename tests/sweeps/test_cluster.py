"""A real Dask scheduler and two workers, on loopback, each in a folder of its own."""

import json
import subprocess
import sys
import time

import distributed
import pytest

import evobrain as eb


@pytest.fixture
def cluster(tmp_path):
    processes = []

    def start(name, *arguments):
        (tmp_path / name).mkdir()
        command = [
            sys.executable,
            "-m",
            "dask",
            *arguments,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        ]
        processes.append(subprocess.Popen(command, cwd=tmp_path / name, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "scheduler", "--port", "0", "--scheduler-file", "address.json")
        file, deadline = tmp_path / "scheduler" / "address.json", time.monotonic() + 60
        while not (file.exists() and file.read_text().endswith("}")) and time.monotonic() < deadline:
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        for name in ("first", "second"):
            start(name, "worker", address, "--nthreads", "2", "--no-nanny")
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            yield client, processes[1]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_result_though_a_worker_is_killed(cluster, tmp_path):
    client, victim = cluster
    (tmp_path / "rows.csv").write_text("kind,size\na,1\na,2\nb,2\nb,3\n")
    actions = {"x": {"a": "v", "b": 0}, "y": {"a": 0, "b": 1}}
    model = eb.load(
        {
            "parameters": {"v": 1},
            "table": {"file": str(tmp_path / "rows.csv"), "state": "kind"},
            "actions": actions,
        }
    )
    options = {"vary": {"v": [1, 2]}, "replicates": 40, "generations": 200, "population": 20, "seed": 1}

    def kill_midway(done, total):
        if done == 10:
            victim.kill()

    local = eb.sweep(model, workers=1, **options)
    assert eb.sweep(
        model, workers=client.scheduler.address, progress=kill_midway, out=tmp_path / "out", **options
    ).identical(local)
    assert victim.wait() == -9
    assert len(list((tmp_path / "out" / "runs").iterdir())) == 80
    assert eb.sweep(model, workers=client, **options).identical(local)
