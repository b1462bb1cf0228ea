"""Universal intelligence: cycles a second on one core, and whole estimates with their sampling.

Every time is for a whole call, so it includes drawing and screening the pool of programs.
"""

import os
import subprocess
import sys

from harness import report, timed

import evobrain as eb
from evobrain.lifetimes.agents import FEATURES, LEARNERS
from evobrain.machine import thread_count, using_threads


class Idle:
    """What a Python agent costs before it does anything."""

    def __init__(self, actions, observations, rng):
        pass

    def act(self, observation, reward):
        return 0


def rate(name, agent, cycles, programs):
    eb.intelligence(agent, 10, 10, seed=0)  # compile
    with using_threads(1):
        seconds, _ = timed(eb.intelligence, agent, cycles, programs, seed=2027)
    return {
        "agent": name,
        "cycles": cycles,
        "programs": programs,
        "cycles_a_second": 2 * cycles * programs / seconds,
    }


def from_python(threads):
    with using_threads(threads):
        eb.intelligence("q-lambda", 1_000, 10_000, seed=2027)


def from_the_command_line(threads):
    command = [sys.executable, "-m", "evobrain", "intelligence", "q-lambda", "--seed", "2027", "--json"]
    subprocess.run(
        command, env=os.environ | {"NUMBA_NUM_THREADS": str(threads)}, check=True, capture_output=True
    )


agents = {name: name for name in LEARNERS} | {"brain": dict.fromkeys(FEATURES, 1)}
rows = [rate(name, agent, 10_000, 500) for name, agent in agents.items()]
report("intelligence_cycles", [*rows, rate("python", Idle, 1_000, 500)])
report(
    "intelligence_estimate",
    [
        {
            "10,000 programs of 1,000 cycles": way.__name__,
            "threads": threads,
            "seconds": timed(way, threads)[0],
        }
        for way in (from_python, from_the_command_line)
        for threads in sorted({1, thread_count()})
    ],
)
