"""Merging hidden states that nothing can tell apart (bisimulation), so that how they are written does not matter."""

import numpy as np
from numpy.typing import NDArray

from evobrain.sequential.model import Environment


def lumped(model: Environment) -> tuple[Environment, NDArray]:
    """The smallest such environment, and each state's place in it. States that are seen stay apart."""
    states, actions = model.expected.shape
    if model.observations is None:
        return model, np.arange(states)
    state, action = np.divmod(model.row, actions)
    percept = np.unique(model.observation + 1j * model.felt, return_inverse=True)[1]
    event, block = np.unique(percept * actions + action, return_inverse=True)[1], np.zeros(states, int)
    while block.max() + 1 < states:
        # A state's signature is its chance of each event and next block, to 11 digits.
        kinds, kind = np.unique(event * states + block[model.following], return_inverse=True)
        entries, entry = np.unique(state * len(kinds) + kind, return_inverse=True)
        logs = np.log(np.bincount(entry, model.chance))
        order = np.argsort(logs)
        level = np.empty(len(logs), int)
        level[order] = np.r_[0, np.cumsum(np.diff(logs[order]) > 1e-11)]
        signatures = np.split(
            np.c_[entries % len(kinds), level], np.flatnonzero(np.diff(entries // len(kinds))) + 1
        )
        numbers: dict[bytes, int] = {}
        finer = np.array([numbers.setdefault(each.tobytes(), len(numbers)) for each in signatures])
        if finer.max() <= block.max():
            break
        block = finer
    firsts = np.unique(block, return_index=True)[1]
    if len(firsts) == states:
        return model, block
    own = np.isin(state, firsts)
    row, following = block[state[own]] * actions + action[own], block[model.following[own]]
    _, first, same = np.unique(
        np.c_[row, following, percept[own]], axis=0, return_index=True, return_inverse=True
    )
    outcomes = (
        row[first],
        np.bincount(same, model.chance[own]),
        following[first],
        model.observation[own][first],
        model.reward[own][first],
    )
    terms = {
        name: getattr(model, name) for name in ("discount", "horizon", "sees_reward", "first_observation")
    }
    names, start = [model.states[first] for first in firsts], np.bincount(block, model.start)
    return Environment.of(
        model.name, names, model.actions, model.observations, start, outcomes, **terms
    ), block
