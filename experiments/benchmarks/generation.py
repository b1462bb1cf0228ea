"""Milliseconds a generation: a whole `eb.evolve` call against evosax's SimpleGA under `lax.scan`."""

import time
import tracemalloc
from functools import partial

import numpy as np
import peers
from harness import random_arrays, report, timed

import evobrain as eb

REPEATS = 5
MATCHED = {"mutation_size": 0.1, "mutation_rate": 1.0}

# population, data, actions, functions (None: a table), generations, target; each with two neighbours
SHAPES = [
    (100, 32, 2, 4, 2000, 2),
    (75, 40, 3, 5, 2000, 2),
    (130, 25, 2, 3, 2000, 2),
    (1000, 1024, 4, 16, 500, 3),
    (900, 1100, 3, 19, 500, 3),
    (1200, 900, 5, 13, 500, 3),
    (2048, 8192, 8, 32, 50, 3),
    (1900, 9000, 7, 37, 50, 3),
    (2300, 7000, 9, 27, 50, 3),
    (1000, 1024, 4, None, 50, 5),
    (850, 1201, 3, None, 50, 5),
    (1111, 900, 5, None, 50, 5),
]


def sgemm_rate():
    matrix = np.ones((4096, 4096), np.float32)
    return 2 * 4096**3 / min(timed(np.matmul, matrix, matrix)[0] for _ in range(REPEATS))


def measure(population, data, actions, functions, generations, target):
    rng = np.random.default_rng(data)
    arrays = random_arrays(rng, 8, data, actions)
    features = rng.normal(size=(data, functions)) if functions else None
    G = eb.solve(eb.Encounter.from_arrays(*arrays))["G"].values
    genes = actions * (functions or data)

    def evolve(seed, **settings):
        basis = "table" if features is None else features
        model = eb.Encounter.from_arrays(*arrays)
        return eb.evolve(model, basis, population=population, generations=generations, seed=seed, **settings)

    runs = {"matched": partial(evolve, **MATCHED), "default": evolve}
    for form in (peers.regret_by_argmax, peers.regret_by_running_best):
        regret = form(features, G.max(axis=1, keepdims=True) - G)
        runs[form] = peers.for_generations(*peers.simple_ga(regret, population, genes, 0.1), generations)
    seconds = {name: [] for name in runs}
    for seed in range(REPEATS + 1):  # interleaved, so that a slow spell hits all alike; the first warms up
        for name, run in runs.items():
            time.sleep(0.1)  # until the last one's threads have stopped spinning
            seconds[name].append(timed(run, seed)[0])
    matched, default, *evosax = (1000 * np.median(times[1:]) / generations for times in seconds.values())

    tracemalloc.start()
    evolve(0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return {
        "shape": f"{population}, {data}, {actions}, {functions or 'table'}",
        "generations": generations,
        "evosax_ms": evosax[0],
        "tuned_evosax_ms": min(evosax),
        "matched_ms": matched,
        "default_ms": default,
        "matched_speedup": evosax[0] / matched,
        "default_speedup": evosax[0] / default,
        "speedup_on_tuned": min(evosax) / max(matched, default),
        "target": target,
        "share_of_sgemm": 2e3 * population * data * actions * (functions or np.nan) / matched / sgemm_rate(),
        "peak_MB": peak / 1e6,
        "population_and_basis_MB": 8 * (population * genes + data * (functions or 1)) / 1e6,
    }


if __name__ == "__main__":
    report("generation", [measure(*shape) for shape in SHAPES])
