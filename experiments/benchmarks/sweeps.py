"""A sweep of 1,000 small runs: the gain from two cores, the overhead a run, and the coordinator's memory."""

import tempfile
import time
import tracemalloc

import numpy as np
from harness import report, timed

import evobrain as eb

RUNS = 1000
SMALL = {"population": 100, "generations": 500}


def sweep(workers, runs=RUNS, **settings):
    with tempfile.TemporaryDirectory() as folder:
        options = {"replicates": runs, "seed": 1, "workers": workers, "out": folder, **SMALL, **settings}
        coordinator = time.process_time()
        seconds = timed(eb.sweep, "berries", **options)[0]
        return seconds, time.process_time() - coordinator, timed(eb.sweep, "berries", **options)[0]


def bare_loop():
    model = eb.load("berries")
    for seed in range(RUNS):
        eb.evolve(model, seed=seed, **SMALL)


def coordinator_peak(generations):
    tracemalloc.start()

    def study(model, seed):
        tracemalloc.stop()  # in the worker, which inherits the tracing
        return eb.evolve(model, seed=seed, population=10, generations=generations)

    with tempfile.TemporaryDirectory() as folder:
        eb.sweep("berries", study=study, replicates=200, workers=2, out=folder)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6, 200 * study(eb.load("berries"), 0).nbytes / 1e6


if __name__ == "__main__":
    sweep(1, runs=5)
    bare, one, two, coordinator, resumed = np.median(
        [(timed(bare_loop)[0], sweep(1)[0], *sweep(2)) for _ in range(3)], axis=0
    )
    figures = {
        "a run alone, ms": 1000 * bare / RUNS,
        "one worker, s": one,
        "two workers, s": two,
        "gain from two cores": one / two,
        "overhead a run with saving, ms": 1000 * (one - bare) / RUNS,
        "coordinator's processor time a run, ms": 1000 * coordinator / RUNS,
        "resuming, a finished run, ms": 1000 * resumed / RUNS,
    }
    for generations in (2000, 20_000):
        peak, results = coordinator_peak(generations)
        figures[f"coordinator's peak with {results:.0f} MB of histories, MB"] = peak
    report("sweeps", [{"measure": name, "value": value} for name, value in figures.items()])
