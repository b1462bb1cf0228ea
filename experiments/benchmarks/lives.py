"""Sampled lives against vectorised NumPy, and the memory that longer lives take.

Both sides draw a state and datum, choose, and draw an outcome, for the same brains in the same world.
`generation_ms` is all that eb.evolve does in a generation: lives, exact fitness, selection and variation.
"""

import subprocess
import sys

import numpy as np
from harness import random_arrays, report, timed

import evobrain as eb
from evobrain.encounters.bases.fitting import fit_basis
from evobrain.lives.habitats import Habitat

POPULATION = 1000
PEAK = """
import resource, sys, evobrain as eb
eb.evolve("berries", encounters=int(sys.argv[1]), population=20, generations=1, seed=1)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def numpy_lives(world, functions, weights, encounters, rng):
    """Whichever is less work: each brain's whole policy, or its choice in each encounter."""
    joint = (world.prior[:, None] * world.cells.likelihood).cumsum()
    state, datum = np.divmod(
        joint.searchsorted(rng.random((len(weights), encounters)) * joint[-1]), len(functions)
    )
    if len(functions) <= encounters:
        action = np.take_along_axis((functions @ weights.transpose(0, 2, 1)).argmax(axis=2), datum, axis=1)
    else:
        action = (functions[datum] @ weights.transpose(0, 2, 1)).argmax(axis=2)
    chances, values = world.outcomes.chances, world.outcomes.values
    pair, outcome = state * weights.shape[1] + action, 0
    if chances.shape[2] > 1:
        luck = rng.random(state.shape)
        outcome = sum(
            luck >= passed.ravel()[pair] for passed in np.moveaxis(chances.cumsum(axis=2), 2, 0)[:-1]
        )
    return values.ravel()[pair * chances.shape[2] + outcome].mean(axis=1)


def race(name, world, basis, encounters, rng):
    habitat = Habitat(world, world.channels, fit_basis(world, basis))
    functions = habitat.terms.matrix()
    weights = rng.normal(size=(POPULATION, len(world.actions), functions.shape[1]))
    ours, theirs = [], []
    for stream in range(4 if encounters > 1000 else 12):
        ours.append(timed(habitat.lived, weights, encounters, stream))
        theirs.append(timed(numpy_lives, world, functions, weights, encounters, rng))
    differences = ours[-1][1] - theirs[-1][1]
    assert abs(differences.mean()) < 5 * differences.std() / POPULATION**0.5
    seconds, numpy_seconds = (min(time for time, _ in side) for side in (ours, theirs))
    generations = max(20, 20_000 // encounters)
    whole = min(
        timed(
            eb.evolve,
            world,
            basis,
            encounters=encounters,
            population=POPULATION,
            generations=generations,
            seed=1,
        )[0]
        for _ in range(2)
    )
    return {
        "world": name,
        "encounters": encounters,
        "ns_per_encounter": 1e9 * seconds / POPULATION / encounters,
        "evobrain_ms": 1e3 * seconds,
        "numpy_ms": 1e3 * numpy_seconds,
        "times_faster": numpy_seconds / seconds,
        "generation_ms": 1e3 * whole / (generations + 1),
    }


def peak_megabytes(encounters):
    return float(
        subprocess.run([sys.executable, "-c", PEAK, str(encounters)], capture_output=True, check=True).stdout
    )


if __name__ == "__main__":
    # First, since a child's peak starts from its parent's. The first child compiles.
    peaks = [{"encounters": n, "peak_megabytes": peak_megabytes(n)} for n in (100, 100, 10**7)]
    report("lives-memory", peaks[1:])
    rng = np.random.default_rng()
    worlds = {
        "smoke-detector": (eb.load("smoke-detector"), "posterior"),
        "berries": (eb.load("berries"), "table"),
        "random 8 x 500 x 4": (eb.Encounter.from_arrays(*random_arrays(rng, 8, 500, 4)), "posterior"),
    }
    report(
        "lives", [race(name, *world, n, rng) for name, world in worlds.items() for n in (100, 1000, 10_000)]
    )
