"""Wall time to convergence: `eb.evolve` with its defaults against evosax's SimpleGA and CMA-ES.

Each peer gets whitened features and the best of several settings for each world, and its
compilation is counted apart. evobrain's time is the whole call, result included.
"""

import numpy as np
import pandas as pd
import peers
from harness import mushrooms, random_arrays, report, timed

import evobrain as eb

SEEDS = 15
PATIENCE = 1.5  # seconds; a slower run counts as this, which flatters the peer


def worlds():
    for basis, states, data, actions in [
        ("table", 4, 32, 3),
        ("table", 8, 256, 5),
        ("posterior", 4, 64, 3),
        ("posterior", 8, 256, 5),
        ("posterior", 16, 256, 5),
    ]:
        rng = np.random.default_rng([states, data])
        while True:  # until the senses are worth evolving for
            model = eb.Encounter.from_arrays(*random_arrays(rng, states, data, actions))
            solved = eb.solve(model)
            if solved["gap"] > 0.1 * (solved["perfect_information"] - solved["blind"]):
                break
        features = None if basis == "table" else whitened(solved["posterior"].values)
        yield f"{states} states, {data} data, {actions} actions", model, basis, features
    if model := mushrooms():
        indicators = pd.get_dummies(pd.DataFrame(eb.solve(model)["sense_data"].values).astype("category"))
        yield "mushrooms", model, "linear", np.c_[np.ones(len(indicators)), indicators]


def whitened(features):
    return np.linalg.svd(features, full_matrices=False)[0] * np.sqrt(len(features))


def peer_seconds(start, step, tolerance):
    """The median over seeds, and the time to compile, which XLA needs again for each world."""
    compiling, run = timed(peers.until_converged, start, step)
    run(0, -1.0, 1)
    most = int(PATIENCE / (timed(run, 0, -1.0, 20)[0] / 20))
    seconds = []
    while len(seconds) < SEEDS and seconds.count(PATIENCE) <= SEEDS // 2:
        elapsed, converged = timed(run, len(seconds), tolerance, most)
        seconds.append(min(elapsed, PATIENCE) if converged else PATIENCE)
    return np.median(seconds + [PATIENCE] * (SEEDS - len(seconds))), compiling


def measure(name, model, basis, features):
    solved = eb.solve(model)
    G = solved["G"].values
    regret = peers.regret_by_running_best(features, (G.max(axis=1, keepdims=True) - G) / float(solved["gap"]))
    genes = G.shape[1] * (len(G) if features is None else features.shape[1])
    genetic = min(peer_seconds(*peers.simple_ga(regret, 200, genes, size), 1e-3) for size in (0.03, 0.1, 0.3))
    adaptive = min(peer_seconds(*peers.cma_es(regret, population, genes), 1e-3) for population in (32, 128))
    eb.evolve(model, basis, generations=1)
    runs = [timed(eb.evolve, model, basis, seed=seed) for seed in range(SEEDS)]
    ours = np.median([seconds if run["converged"] else np.inf for seconds, run in runs])
    times = {"simple_ga_ms": 1000 * genetic[0], "cma_es_ms": 1000 * adaptive[0], "evobrain_ms": 1000 * ours}
    speedups = {
        "speedup": min(genetic, adaptive)[0] / ours,
        "with_peer_compiling": min(sum(genetic), sum(adaptive)) / ours,
    }
    return {"world": name, "basis": basis, **times, **speedups}


if __name__ == "__main__":
    report("convergence", [measure(*world) for world in worlds()])
