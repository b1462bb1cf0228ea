"""A world counted from observed rows."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.data import Channel
from evobrain.encounters.model import Encounter
from evobrain.encounters.senses import Listed
from evobrain.errors import InputError


def observed_encounter(
    channels: tuple[Channel, ...], data: NDArray, state_of: NDArray, holdout: float, seed: int, **world: Any
) -> Encounter:
    """`world` holds the Encounter's name, states, actions, payoff and description.

    That share of each state's rows is held out as a second world. The order of the rows does not matter.
    """
    states = len(world["states"])
    rank = ranks(data)

    def counted(rows: NDArray) -> Encounter:
        _, first, datum = np.unique(rank[rows], return_index=True, return_inverse=True)
        limits.require_within("distinct rows x states", len(first) * states, limits.ARRAY_ENTRIES)
        counts = np.bincount(state_of[rows] * len(first) + datum, minlength=states * len(first)).reshape(
            states, -1
        )
        totals = counts.sum(axis=1)
        sense = Listed(channels, data[rows[first]], counts / np.maximum(totals, 1)[:, None])
        return Encounter(prior=totals / len(rows), senses=(sense,), rows=len(rows), **world)

    if not holdout:
        return counted(np.arange(len(data)))
    held, rng = np.zeros(len(data), bool), np.random.default_rng(seed)
    order = np.lexsort((rank, state_of))
    for rows in np.split(order, np.flatnonzero(np.diff(state_of[order])) + 1):
        held[rng.permutation(rows)[: min(round(holdout * len(rows)), len(rows) - 1)]] = True
    if not held.any():
        raise InputError(f"holdout: {holdout:g} of these {len(data)} rows is none; expected a larger share")
    return replace(counted(np.flatnonzero(~held)), holdout=counted(np.flatnonzero(held)))


def ranks(data: NDArray) -> NDArray:
    """A number for each row that is equal for equal rows and sorts them by each column in turn."""
    rank, size = np.zeros(len(data), np.int64), 1
    for column in data.T:
        levels, codes = np.unique(column, return_inverse=True)
        if size * len(levels) >= 2**63:
            distinct, rank = np.unique(rank, return_inverse=True)
            size = len(distinct)
            if size == len(data):
                break
        rank, size = rank * len(levels) + codes, size * len(levels)
    return rank
