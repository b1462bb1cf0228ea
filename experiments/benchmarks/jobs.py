"""A job for every study and reader, at a small size, a usual one and ten times that.

A job gives the arguments of the function. The command of the same name gets the same ones.
"""

import json
import resource
import subprocess
import sys
import time
from operator import attrgetter
from typing import Any, NamedTuple

import inputs as make
import numpy as np

import evobrain as eb


class Job(NamedTuple):
    function: str
    unit: str
    small: int
    usual: int
    arguments: Any  # from a size to (positional, keywords)

    @property
    def sizes(self):
        return (self.small, self.usual, 10 * self.usual)


def given(*positional, **keywords):
    return positional, keywords


def arrays(data):
    rng = np.random.default_rng(data)
    return given(np.full(5, 0.2), rng.dirichlet(np.ones(data), 5), rng.normal(size=(5, 4)))


def transitions(entries):
    rng, states = np.random.default_rng(entries), round(entries**0.5)
    return given(rng.dirichlet(np.ones(states), (4, states)), rng.normal(size=(states, 4)), discount=0.9)


def symmetric(entries):
    half = np.triu(np.random.default_rng(entries).normal(size=(round(entries**0.5),) * 2), 1)
    return given(half + half.T)


DATA = "data", 10, 1_000
RUN = {"generations": 200, "seed": 1}
JOBS = [
    Job("solve", *DATA, lambda n: given(make.world(n))),
    Job("solve", "rows of 20 senses", 100, 100_000, lambda n: given(make.table(n))),
    Job("solve", "rows in a workbook", 100, 5_000, lambda n: given(make.workbook(n))),
    Job("solve", "data beside a continuous sense", 2, 200, lambda n: given(make.continuous(n))),
    Job("solve", "states of an MDP", 10, 1_000, lambda n: given(make.mdp(n))),
    Job("solve", "cycles of the tiger", 2, 20, lambda n: given("tiger", horizon=n)),
    Job("evolve", *DATA, lambda n: given(make.world(n), basis="table", **RUN)),
    Job("evolve", "rows of 20 senses", 100, 10_000, lambda n: given(make.table(n), **RUN)),
    Job("evolve", "data beside a continuous sense", 2, 200, lambda n: given(make.continuous(n), **RUN)),
    Job(
        "evolve",
        "rows, on the synergy basis",
        100,
        5_000,
        lambda n: given(make.table(n), basis="synergy", **RUN),
    ),
    Job("evolve", "encounters a life", 10, 100, lambda n: given("berries", encounters=n, seed=1)),
    Job("evolve", "brains in a contest", 100, 8_192, lambda n: given("hawk-dove", population=n, seed=1)),
    Job("evolve", "states of an MDP", 5, 50, lambda n: given(make.mdp(n), **RUN)),
    Job("score", *DATA, lambda n: given(make.brain(n), make.world(n))),
    Job("act", "rows of 20 senses", 100, 100_000, lambda n: given(make.sorter(1_000), make.rows(n))),
    Job("landscape", *DATA, lambda n: given(make.world(n), basis="linear", seed=1)),
    Job("rays", *DATA, lambda n: given(make.world(n), seed=1)),
    Job("scan", *DATA, lambda n: given(make.world(n), make.brain(n))),
    Job("ess", "payoffs", 4, 36, lambda n: given(make.game(n))),
    Job("replicator", "payoffs", 4, 100, lambda n: given(make.game(n))),
    Job("fixation", "animals", 10, 10_000, lambda n: given(make.game(100), population=n)),
    Job("classify", "states of an MDP", 10, 1_000, lambda n: given(make.mdp(n))),
    Job("compare", "cycles", 100, 10_000, lambda n: given("chain", cycles=n, seed=1)),
    Job("intelligence", "programs", 100, 10_000, lambda n: given("q-lambda", programs=n, seed=1)),
    Job("evolve_learner", "cycles", 10, 200, lambda n: given(cycles=n, seed=1)),
    Job("hopfield", "weights", 100, 10_000, lambda n: given(make.clauses(n), replicates=4, seed=1)),
    Job("control", "data", 10, 100, lambda n: given(make.world(n), generations=50, seed=1)),
    Job("weakness", "states", 6, 256, lambda n: given(make.task(n))),
    Job("stack", "states", 12, 256, lambda n: given(make.layers(n))),
    Job("propositions", "cases", 50, 5_000, lambda n: given(make.task(6), cases=n, seed=1)),
    Job("arithmetic", "trials", 2, 128, lambda n: given(trials=n, seed=1)),
    Job("generalise", *DATA, lambda n: given(make.world(n), seed=1)),
    Job("factors", "rows of 20 senses", 100, 100_000, lambda n: given(make.symbols(n))),
    Job("atoms", *DATA, lambda n: given(make.world(n))),
    Job("sweep", "runs", 2, 100, lambda n: given("berries", replicates=n, **RUN)),
    Job("verify", *DATA, lambda n: given(make.world(n))),
    Job("replay", *DATA, lambda n: given(make.run(n))),
    Job("plot", *DATA, lambda n: given(make.run(n), "figure.png")),
    Job("load", "states of an MDP", 10, 1_000, lambda n: given(make.mdp(n))),
    Job(
        "from_table",
        "rows of 20 senses",
        100,
        100_000,
        lambda n: given(make.frame(n), "state", make.payoffs(np.random.default_rng(1))),
    ),
    Job("Encounter.from_arrays", "data", 10, 100_000, arrays),
    Job("Environment.from_arrays", "pairs of states", 100, 250_000, transitions),
    Job("save", *DATA, lambda n: given(eb.load_result(make.run(n)), "saved.nc", overwrite=True)),
    Job("load_result", *DATA, lambda n: given(make.run(n))),
    Job("load_brain", *DATA, lambda n: given(make.brain(n))),
    Job("repeated", "observations", 3, 100, lambda n: given("red-berries", n)),
    Job("sense_worth", *DATA, lambda n: given(make.world(n))),
    Job("wrong_prior", *DATA, lambda n: given(make.world(n))),
    Job("implied_prior", *DATA, lambda n: given(make.run(n), make.world(n))),
    Job("Abstraction", "rows of 20 senses", 100, 10_000, lambda n: given(make.hierarchy(n))),
    Job("decode", "weights", 100, 10_000, symmetric),
    Job("needs", "steps", 100, 10_000, lambda n: given({"food": 0.04, "water": 0.08}, steps=n)),
    Job(
        "sentences",
        "steps",
        100,
        5_000,
        lambda n: given({"x": "x == y", "y": "y == (not x)"}, steps=n, seed=1),
    ),
]


def command_line(job, size):
    positional, keywords = job.arguments(size)
    if job.function == "plot":
        positional, keywords = positional[:1], {"out": positional[1]}
    options = [
        f"--{key.replace('_', '-')}" + f"={value}" * (value is not True) for key, value in keywords.items()
    ]
    return [job.function.replace("_", "-"), *positional, *options]


def prepare(job):
    """Writes the inputs, and gives a command line for each size, or None if the function has no command."""
    lines = [command_line(job, size) for size in job.sizes]
    asked = subprocess.run([sys.executable, "-m", "evobrain", lines[0][0], "--help"], capture_output=True)
    return [None if asked.returncode else line for line in lines]


def call(job, size=None):
    (positional, keywords), start = job.arguments(size or job.small), time.perf_counter()
    attrgetter(job.function)(eb)(*positional, **keywords)
    seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return {"size": size, "python": seconds, "python_mb": peak / 1024}


def warm(job):
    """The sizes rise, so each peak is that size's own."""
    call(job)
    return [call(job, size) for size in job.sizes]


if __name__ == "__main__":  # for everything.py, which keeps each job in a process of its own
    if len(sys.argv) == 1:
        print(json.dumps([(job.function, job.unit) for job in JOBS]))
    else:
        print(
            json.dumps({"prepare": prepare, "call": call, "time": warm}[sys.argv[1]](JOBS[int(sys.argv[2])]))
        )
