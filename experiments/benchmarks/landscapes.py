"""An exact ray against plain evaluations of one brain; verdicts; enumeration; and requests past the limits."""

import numpy as np
from harness import mushrooms, random_arrays, report, timed

import evobrain as eb

rng = np.random.default_rng(7)


def fastest(function, *arguments, **options):
    return min(timed(function, *arguments, **options)[0] for _ in range(30))


def evaluate(weights, features, G):
    return G[np.arange(len(G)), (features @ weights.T).argmax(axis=1)].sum()


def random_landscape(data, actions, functions):
    world = eb.Encounter.from_arrays(*random_arrays(rng, 8, data, actions))
    return world, np.column_stack([np.ones(data), rng.normal(size=(data, functions - 1))])


rows = []
for functions in (4, 16, 64):
    world, features = random_landscape(10_000, 4, functions)
    start, direction = rng.normal(size=(2, 4, functions))
    plain = fastest(evaluate, start, features, eb.solve(world)["G"].values)
    ray = fastest(eb.scan, world, start, direction=direction, basis=features)
    rows.append(
        {
            "functions": functions,
            "evaluation_ms": 1e3 * plain,
            "ray_ms": 1e3 * ray,
            "evaluations": ray / plain,
        }
    )
report("rays", rows)

cases = [(name, eb.load(name), "linear") for name in ("three-peaks", "berries", "smoke-detector", "mimicry")]
cases += [("mimicry", eb.load("mimicry"), "polynomial:2")]
if table := mushrooms():
    cases += [("mushrooms", table, "linear"), ("mushrooms", table, "pairs")]
for shape in [(320, 2, 3), (20, 3, 3), (50_000, 2, 2), (1_000, 3, 5), (10_000, 4, 20), (100_000, 4, 50)]:
    cases.append(("{:,} data, {} actions, {} functions".format(*shape), *random_landscape(*shape)))

eb.landscape(*random_landscape(6, 3, 2))  # so that loading the kernels is not timed
rows = []
for name, world, basis in cases:
    seconds, result = timed(eb.landscape, world, basis, seed=1)
    cells = f"{int(result['cells']):,}" if result["cells"].notnull() else ""
    rows.append(
        {
            "world": name,
            "basis": result.attrs["basis"],
            "verdict": result["verdict"].item(),
            "peaks": int(result["peaks_found"]),
            "cells": cells,
            "seconds": seconds,
        }
    )
report("landscapes", rows)
