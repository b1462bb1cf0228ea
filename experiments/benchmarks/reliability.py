"""The share of seeds that converge under default settings, each in a random world of its own."""

import numpy as np
from harness import mushrooms, random_arrays, report, timed

import evobrain as eb

RUNS = 200


def random_worlds(largest):
    for index in range(RUNS):
        rng = np.random.default_rng([2028, largest, index])
        data, actions = (256, 5) if largest else (rng.integers(2, 257), rng.integers(2, 6))
        prior, likelihood, payoff = random_arrays(
            rng, rng.integers(2, 25), data, actions, 10 ** rng.uniform(-1, 1)
        )
        yield eb.Encounter.from_arrays(prior, likelihood, payoff * 10 ** rng.uniform(-4, 4))


def measure(name, models, basis):
    seconds, runs = zip(
        *(timed(eb.evolve, model, basis, seed=seed) for seed, model in enumerate(models)), strict=True
    )
    generations = [int(run["generations"]) for run in runs]
    return {
        "worlds": name,
        "basis": basis,
        "runs": len(runs),
        "converged": sum(bool(run["converged"]) for run in runs),
        "median_generations": int(np.median(generations)),
        "generations_for_95%": int(np.quantile(generations, 0.95)),
        "median_ms": 1000 * np.median(seconds),
    }


if __name__ == "__main__":
    families = {"2 to 256 data, 2 to 5 actions": False, "256 data, 5 actions": True}
    rows = [
        measure(name, random_worlds(largest), basis)
        for name, largest in families.items()
        for basis in ("table", "posterior")
    ]
    if model := mushrooms():
        rows.append(measure("mushrooms", [model] * RUNS, "linear"))
    report("reliability", rows)
