"""The priors under which a policy is the Bayesian one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.errors import InputError

SLACK = 1e-9  # of what is at stake: regrets this close are equal
WORST = 1e6  # times a state's stake: a greater loss by an action that is never taken counts as this
MOST_APART, GROUPS_A_STATE, MOST_ROUNDS = 512, 8, 1_000
TIGHT = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}


@dataclass(frozen=True, eq=False)
class Reading:
    prior: NDArray
    lowest: NDArray
    highest: NDArray
    regret: float  # the policy's, were that prior true: 0 for a Bayesian
    bayesian: bool


def read_prior(likelihood: NDArray, payoff: NDArray, choice: NDArray) -> Reading:
    """The priors that give the policy least regret: each state's range among them, and a central one.

    Regret is convex and piecewise linear in the prior, so these are linear programs. Their variables
    are the prior (times each state's stakes) and each group of data's loss, which is at least what any other policy would gain there.
    Few data are a group each. Many share groups, and a policy is added only once it is seen to gain more.
    """
    from scipy import sparse
    from scipy.optimize import linprog

    states, actions = payoff.shape
    limits.require_within(
        "data x actions x states x states", likelihood.size * actions * states, limits.PRIOR_CONSTRAINTS
    )
    # Each state is measured in its own stakes, so that one huge payoff blurs no other.
    below = payoff.max(axis=1, keepdims=True) - payoff
    stakes = below[:, np.unique(choice)].max(axis=1)
    stakes = np.where(stakes > 0, stakes, np.where(below > 0, below, np.inf).min(axis=1))
    span = float(stakes.min()) if np.isfinite(stakes).any() else 1.0
    stakes = np.where(np.isfinite(stakes), stakes, span)
    payoff, worth = -np.minimum(below / stakes[:, None], WORST), span / stakes
    lift = 1 / np.sqrt(worth.min())  # keeps the least of those clear of what the solver takes for 0
    size = likelihood.max(axis=0)
    matters = size > 1e-14
    size, data = size[matters], int(matters.sum())
    gains = (likelihood[:, matters] / size).T[:, None] * (payoff.T - payoff.T[choice[matters], None])
    groups, by_size = data if data <= MOST_APART else min(data, GROUPS_A_STATE * states), np.argsort(size)
    group = by_size.argsort() * groups // data
    weight = np.bincount(group, size)
    pooling = sparse.csr_array((size / weight[group], (group, np.arange(data))))
    cuts = [(np.arange(groups), pooling @ gains[:, action]) for action in range(actions)]
    is_prior, regret = np.r_[lift * worth, np.zeros(groups)], np.r_[np.zeros(states), weight]

    def least(objective: NDArray, most_regret: float) -> NDArray:
        for _ in range(MOST_ROUNDS):
            owners, slopes = map(np.concatenate, zip(*cuts, strict=True))
            bounds = sparse.hstack([slopes, -sparse.eye_array(groups, format="csr")[owners]])
            rows = sparse.vstack([bounds, regret[None] * 1e4])  # scaled clear of the solver's tolerance
            found = linprog(
                objective,
                rows,
                np.r_[np.zeros(len(owners)), most_regret * 1e4],
                is_prior[None],
                [lift],
                options=TIGHT,
            )
            if not found.success:
                break
            prior, known = np.maximum(found.x[:states], 0), np.zeros(groups)
            np.maximum.at(known, owners, slopes @ prior)
            steepest = pooling @ gains[np.arange(data), (gains @ prior).argmax(axis=1)]
            missed = np.flatnonzero(steepest @ prior > known + 1e-14 * prior.sum())
            if not len(missed):
                return prior
            cuts.append((missed, steepest[missed]))
        raise InputError("the prior cannot be read out in floating point")

    def regret_under(prior: NDArray) -> float:
        return float(size @ (gains @ prior).max(axis=1))

    allowed = regret_under(least(regret * 1e4, float(states / worth.min()))) * (1 + 1e-6) + SLACK / 1000
    extremes = np.array(
        [least(sign * row, allowed) for row in np.eye(states, states + groups) for sign in (1, -1)]
    )
    centre = extremes.mean(axis=0)
    remaining, bayesian = regret_under(centre), regret_under(centre) <= SLACK * centre.sum()
    priors = extremes * worth
    return Reading(centre * worth, priors.min(axis=0), priors.max(axis=0), remaining * span, bool(bayesian))
