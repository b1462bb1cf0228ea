"""A world counted from observed rows."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.model import Encounter
from evobrain.encounters.senses import Listed
from evobrain.errors import InputError
from evobrain.foundations.channels import Channel


def observed_encounter(
    channels: tuple[Channel, ...],
    data: NDArray,
    state_of: NDArray,
    weights: NDArray | None,
    known: bool,
    holdout: float,
    seed: int,
    **world: Any,
) -> Encounter:
    """`world` holds the Encounter's name, states, actions, payoff and description.

    Whole `weights` count observations, and `known` says that they are the distribution itself. The share
    `holdout` of each state's observations is a second world. The order of the rows does not matter.
    """
    states, rank = len(world["states"]), ranks(data)
    weights = np.ones(len(data)) if weights is None else weights
    if (whole := not (weights % 1).any()) and weights.max() > 1:
        limits.require_within(
            "observations counted", int(weights.sum()), limits.OBSERVATIONS if holdout else 2**53
        )
    counts = weights.astype(np.int64) if whole else np.ones(len(data), np.int64)

    def counted(taken: NDArray) -> Encounter:
        rows = np.flatnonzero(taken)
        _, first, datum = np.unique(rank[rows], return_index=True, return_inverse=True)
        limits.require_within("distinct rows x states", len(first) * states, limits.ARRAY_ENTRIES)
        amounts = (taken if whole else weights)[rows]
        table = np.bincount(state_of[rows] * len(first) + datum, amounts, states * len(first)).reshape(
            states, -1
        )
        totals = table.sum(axis=1)
        sense = Listed(channels, data[rows[first]], table / np.where(totals > 0, totals, 1)[:, None])
        observations = None if known and not holdout else int(taken.sum())
        return Encounter(prior=totals / totals.sum(), senses=(sense,), rows=observations, **world)

    if not holdout:
        return counted(counts)
    held, rng = np.zeros(len(data), np.int64), np.random.default_rng(seed)
    order = np.lexsort((weights, rank, state_of))
    for rows in np.split(order, np.flatnonzero(np.diff(state_of[order])) + 1):
        total = int(counts[rows].sum())
        share = min(round(holdout * total), total - 1)
        if total == len(rows):
            held[rng.permutation(rows)[:share]] = 1
        else:
            held[rows] = rng.multivariate_hypergeometric(counts[rows], share)
    if not held.any():
        raise InputError(
            f"holdout: {holdout:g} of these {counts.sum()} rows is none; expected a larger share"
        )
    return replace(counted(counts - held), holdout=counted(held))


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
