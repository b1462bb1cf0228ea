"""Self-optimisation: a network that is reset, relaxes, and learns the states that it visits.

Learning is counted in whole units of the rate. After t lessons spin i has summed to `a[i] + s[i] t`, the
count of the pair (k, i) is `A[k, i] + s[k] (a[i] + s[i] t)`, and the learned field is `g[i] + s[i] N t`.
None of a, A and g changes between flips, so a step is one comparison and a flip touches one row.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from evobrain.companions.hopfield.mapping import Network
from evobrain.foundations.compilation import compiled
from evobrain.foundations.draws import below, random_bits, stream_key

PHASES = ("before", "learning", "after")
LEARNING, AFTER = 1, 2
LANES = 32  # rows are padded to a multiple of this, so that no flip ends in a scalar loop
# By the end of learning, the field of a state held throughout would be this many times a typical field.
STRENGTH = {"always": 20.0, "good": 200.0}


@dataclass(frozen=True, eq=False)
class Course:
    states: NDArray  # (phases x resets, nodes), at the end of each reset
    energy: NDArray  # of each, on the original weights
    counts: NDArray  # learning added the rate times these to W


@dataclass(frozen=True, eq=False)
class Optimiser:
    network: Network
    resets: int  # in each phase
    steps: int  # in each reset
    learn: str  # "always": at every step. "good": once a reset, from a state as good as any so far

    @property
    def lessons(self) -> int:
        return self.resets * (self.steps if self.learn == "always" else 1)

    @property
    def default_rate(self) -> float:
        nodes, weights = len(self.network.bias), self._rows[-1]
        typical_field = np.sqrt(((weights**2).sum() + (self.network.bias**2).sum()) / nodes)
        return float(STRENGTH[self.learn] * typical_field / (nodes * self.lessons))

    @cached_property
    def _rows(self) -> tuple[NDArray, NDArray, NDArray, NDArray]:
        W = self.network.W
        i, j = np.nonzero(W)
        return (
            np.searchsorted(i, np.arange(len(W) + 1)).astype(np.uint32),
            i.astype(np.uint32),
            j.astype(np.uint32),
            W[i, j],
        )

    def run(self, rate: float, stream: int) -> Course:
        nodes, length = len(self.network.bias), len(PHASES) * self.resets
        states, energy = np.empty((length, nodes), np.int8), np.empty(length)
        counts = np.zeros((nodes, nodes + -nodes % LANES), np.int32)
        always = self.learn == "always"
        _run(*self._rows, self.network.bias, float(rate), self.steps, always, stream, states, energy, counts)
        return Course(states, energy + self.network.constant, counts[:, :nodes])


@compiled
def _run(
    starts: NDArray,
    owners: NDArray,
    neighbours: NDArray,
    weights: NDArray,
    bias: NDArray,
    rate: float,
    steps: int,
    always: bool,
    stream: int,
    states: NDArray,
    energy: NDArray,
    A: NDArray,
) -> None:
    N, width, resets = len(bias), A.shape[1], len(states) // 3
    s, a, g = np.zeros(width, np.int32), np.zeros(width, np.int32), np.zeros(width, np.int64)
    field, listed = np.empty(N), np.zeros(N, np.uint32)  # the field is from the original weights
    reach = N if always else N - 1  # the variant learns no diagonal
    s[:N], t, best = 1, 0, np.inf

    def flip(k: int, t: int, phase: int) -> None:
        old = s[k]
        twice, now = np.int32(2 * old), np.int32(t)
        if phase == LEARNING:
            for i in range(width):
                summed = np.int32(a[i] + s[i] * now)
                count = A[k, i]
                g[i] -= np.int32(twice * count + 2 * summed)
                A[k, i] = count + twice * summed
            g[k] += twice * N * t
            a[k] += twice * t
        elif phase == AFTER:
            for i in range(width):
                g[i] -= np.int32(twice * A[k, i])
        s[k] = -old

    for reset in range(len(states)):
        key, phase = stream_key(stream, reset), reset // resets
        changes = 0
        for k in range(N):  # listed first, since a branch on a coin is mispredicted half the time
            listed[np.uint64(changes)] = k
            changes += (random_bits(key, k) >> np.uint64(63) > 0) != (s[k] > 0)
        for change in range(changes):
            flip(listed[change], t, phase)
        for i in range(N):
            field[i] = bias[i]
        for edge in range(len(weights)):
            field[owners[edge]] += weights[edge] * s[neighbours[edge]]

        pace = 1 if phase == LEARNING and always else 0
        for first in range(0, steps, N):
            unsettled = 0
            for i in range(N):
                unsettled += (field[i] + rate * (g[i] + s[i] * reach * (t + pace * first)) >= 0) != (s[i] > 0)
            if not unsettled:  # learning only reinforces the present state, so nothing more can flip
                break
            for step in range(min(N, steps - first)):
                listed[step] = below(random_bits(key, N + first + step), N)
            for step in range(min(N, steps - first)):
                node, now = listed[step], t + pace * (first + step)
                if (field[node] + rate * (g[node] + s[node] * reach * now) >= 0) != (s[node] > 0):
                    for edge in range(starts[node], starts[node + 1]):
                        field[neighbours[edge]] -= 2 * s[node] * weights[edge]
                    flip(node, now, phase)
        t += pace * steps

        total = 0.0
        for i in range(N):
            states[reset, i] = s[i]
            total -= s[i] * (field[i] + bias[i]) / 2
        energy[reset] = total
        if phase == LEARNING and not always and total <= best:
            t, best = t + 1, total
        if reset == 2 * resets - 1:  # learning is over, so A can hold the counts themselves and g their field
            for k in range(N):
                g[k] += s[k] * reach * t
                for i in range(N):
                    A[k, i] += s[k] * (a[i] + s[i] * t)
                A[k, k] *= always
            t = 0
