"""P(outcome | state, action), which only sampled lives need: exact fitness takes the average."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evobrain import limits

Lottery = Sequence[tuple[float, float]]  # (chance, value)


@dataclass(frozen=True, eq=False)
class Lotteries:
    """Both arrays are (states, actions, outcomes). A short lottery repeats its last value, with chance 0."""

    chances: NDArray
    values: NDArray

    @classmethod
    def certain(cls, payoff: NDArray) -> "Lotteries":
        return cls(np.ones((*payoff.shape, 1)), payoff[:, :, None])

    @classmethod
    def of(cls, by_action: Sequence[Sequence[Lottery]]) -> "Lotteries":
        """From each action's lottery in each state."""
        longest = max(len(lottery) for by_state in by_action for lottery in by_state)
        entries = len(by_action) * len(by_action[0]) * longest
        limits.require_within("states x actions x outcomes", entries, limits.ARRAY_ENTRIES)
        padded = [
            [[*lottery, *[(0.0, lottery[-1][1])] * (longest - len(lottery))] for lottery in by_state]
            for by_state in by_action
        ]
        chances, values = np.array(padded, float).transpose(3, 1, 0, 2).copy()
        return cls(chances, values)

    @property
    def payoff(self) -> NDArray:
        return (self.chances * self.values).sum(axis=2)
