"""The priors under which a policy is the Bayesian one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.errors import InputError

SLACK = 1e-9  # of the range of payoffs: regrets this close are equal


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
    are the prior and each datum's loss, which is at least what any other action would gain there.
    """
    from scipy import sparse
    from scipy.optimize import linprog

    states, actions = payoff.shape
    limits.require_within(
        "data x actions x states x states", likelihood.size * actions * states, limits.PRIOR_CONSTRAINTS
    )
    span = float(np.ptp(payoff, axis=1).max()) or 1.0
    size = likelihood.max(axis=0)
    matters = size > 1e-14
    size, data = size[matters], int(matters.sum())
    gains = (likelihood[:, matters] / size).T[:, None] * (payoff.T - payoff.T[choice[matters], None]) / span
    losses = sparse.kron(sparse.eye(data), -np.ones((actions, 1)))
    bounds = sparse.hstack([gains.reshape(-1, states), losses], format="csr")
    is_prior, regret = np.r_[np.ones(states), np.zeros(data)], np.r_[np.zeros(states), size]

    def least(objective: NDArray, most_regret: float) -> NDArray:
        rows = sparse.vstack([bounds, regret[None] * 1e4])  # scaled clear of the solver's tolerance
        limit = np.r_[np.zeros(bounds.shape[0]), most_regret * 1e4]
        tight = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
        found = linprog(objective, rows, limit, is_prior[None], [1], options=tight)
        if not found.success:
            raise InputError(f"the prior cannot be read out in floating point: {found.message}")
        return np.maximum(found.x[:states], 0)

    def regret_under(prior: NDArray) -> float:
        return float(size @ (gains @ prior).max(axis=1))

    allowed = regret_under(least(regret * 1e4, float(states))) * (1 + 1e-6) + SLACK / 1000
    extremes = np.array(
        [least(sign * row, allowed) for row in np.eye(states, states + data) for sign in (1, -1)]
    )
    centre = extremes.mean(axis=0)
    remaining = regret_under(centre)
    return Reading(centre, extremes.min(axis=0), extremes.max(axis=0), remaining * span, remaining <= SLACK)
