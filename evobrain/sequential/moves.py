"""The transitions and rewards of a decision process, in the form that kernels take."""

from typing import NamedTuple

from numpy.typing import NDArray


class Moves(NamedTuple):
    """The outcomes of action a in state s lie from offsets[s x actions + a] up to the next offset."""

    offsets: NDArray
    following: NDArray  # each outcome's next state
    chance: NDArray
    rewards: NDArray  # expected, as (states, actions)
