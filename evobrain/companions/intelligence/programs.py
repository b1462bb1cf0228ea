"""A sample of programs, and what agents earn in them."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.companions.intelligence import reference_machine
from evobrain.companions.intelligence.reference_machine import (
    MID,
    OBSERVATION,
    REWARD,
    REWARD_STEP,
    STEPS,
    SYMBOLS,
)
from evobrain.foundations.compilation import in_parallel
from evobrain.foundations.draws import random_bits, stream_key
from evobrain.foundations.randomness import seeded_globals
from evobrain.sequential.agents import Learner, born

LENGTHS = (10, 20, 40)  # where the strata of programs with no pattern divide
NANOSECONDS_A_CYCLE = 80


@dataclass(frozen=True)
class Programs:
    code: NDArray  # all their characters
    starts: NDArray  # and the last one's end
    strata: NDArray
    tries: int  # programs written, to find these

    @classmethod
    def drawn(cls, count: int, stream: int) -> "Programs":
        """Independent draws from the prior. A larger sample from the same stream begins with this one."""
        keys, found = np.empty(count, np.uint64), np.empty((count, 3), np.int64)
        in_parallel(reference_machine.search, count, count * 2_000 * NANOSECONDS_A_CYCLE, stream, keys, found)
        lengths, patterns, tries = found.T
        starts = np.concatenate([[0], lengths.cumsum()])
        strata = patterns + (patterns == reference_machine.LAGS) * np.digitize(lengths, LENGTHS)
        return cls(reference_machine.write_all(keys, starts), starts, strata, int(tries.sum()))

    def texts(self, count: int) -> list[str]:
        text = self.code.tobytes().decode()
        return [text[start:stop] for start, stop in pairwise(self.starts[: count + 1].tolist())]

    def rewards(self, learners: list[Learner], chosen: NDArray, ends: NDArray, stream: int) -> NDArray:
        """[program, learner, end]: the mean reward a cycle in a pair of lives, or NaN after a time-out."""
        rules, memories = zip(
            *(each.prepare(SYMBOLS, SYMBOLS, MID * REWARD_STEP) for each in learners), strict=True
        )
        totals, jobs = np.empty((len(chosen), len(rules), len(ends))), len(chosen) * len(rules)
        arguments = (
            self.code,
            self.starts,
            chosen,
            np.array(rules),
            max(memories, key=len),
            ends,
            stream,
            totals,
        )
        in_parallel(reference_machine.live, jobs, jobs * 2 * int(ends[-1]) * NANOSECONDS_A_CYCLE, *arguments)
        return totals / (2 * ends)

    def python_rewards(self, agent: Callable[..., Any], number: int, ends: NDArray, stream: int) -> NDArray:
        """The same, for a user's agent in one program."""
        code, key = self.code[self.starts[number] : self.starts[number + 1]], stream_key(stream, number)
        jumps, tape = np.empty(len(code), np.int64), np.empty(reference_machine.TAPE, np.uint8)
        state, earned = np.empty(reference_machine.STATE, np.int64), np.zeros(ends[-1])
        reference_machine.link(code, jumps)
        for sign in (1, -1):
            reference_machine.reset(tape, state, np.uint64(random_bits(np.uint64(key), -2)))
            with seeded_globals(key):
                step, rewards = born(agent, SYMBOLS, SYMBOLS, np.random.default_rng(key)), [0.0]
                for _ in range(ends[-1]):
                    action = step(state.item(OBSERVATION), rewards[-1])
                    if reference_machine.cycle(code, jumps, tape, state, action) == STEPS:
                        return np.full(len(ends), np.nan)
                    rewards.append(sign * (state.item(REWARD) - MID) * REWARD_STEP)
            earned += rewards[1:]
        return earned.cumsum()[ends - 1] / (2 * ends)
