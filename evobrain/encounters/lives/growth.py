"""Long-run growth, the optimum when a whole generation shares one state.

A lineage multiplies by W(s) = sum_d P(d | s) sum_a P(a | d) offspring(s, a) in each generation, so in
the long run by the geometric mean of W. Its logarithm is concave in the strategy P(a | d).
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evobrain.foundations.probability import logarithm

CLOSE_ENOUGH = 1e-10  # as a share of the optimum
ROUNDS, STEPS = 2_000, 20


@dataclass(frozen=True, eq=False)
class Hedge:
    strategy: NDArray  # (data, actions)
    growth: float
    shortfall: float  # no strategy grows faster by more than this share


def geometric_mean(prior: NDArray, offspring: NDArray) -> NDArray:
    """Over the states, which run along the last axis."""
    return np.exp((logarithm(offspring[..., prior > 0]) * prior[prior > 0]).sum(axis=-1))


def growth_of(choice: NDArray, likelihood: NDArray, offspring: NDArray) -> NDArray:
    """W for each state, under one action for each datum."""
    return (likelihood * offspring[:, choice]).sum(axis=1)


def best_hedge(prior: NDArray, likelihood: NDArray, offspring: NDArray) -> Hedge:
    """Pairwise Frank-Wolfe, over mixtures of policies. Each state needs an action that leaves offspring.

    The best policy to mix in solves the requirement equation with P(s) / W(s) in place of the prior.
    """
    prior, likelihood, offspring = prior[prior > 0], likelihood[prior > 0], offspring[prior > 0]
    data, actions = likelihood.shape[1], offspring.shape[1]
    policies = [np.full(data, action) for action in range(actions)]
    yields, mix = offspring.T, np.full(actions, 1 / actions)
    for _ in range(ROUNDS):
        need = prior / (mix @ yields)
        policies.append(np.einsum("sd,sa->da", likelihood, need[:, None] * offspring).argmax(axis=1))
        yields, mix = np.vstack([yields, growth_of(policies[-1], likelihood, offspring)]), np.r_[mix, 0]
        shortfall = float(need @ yields[-1] - 1)
        if shortfall <= CLOSE_ENOUGH:
            break
        for _ in range(STEPS):
            _shift(mix, yields, prior)
        policies = [policy for policy, part in zip(policies, mix, strict=True) if part]
        yields, mix = yields[mix > 0], mix[mix > 0]
    strategy = np.zeros((data, actions))
    for policy, part in zip(policies, mix, strict=True):
        strategy[np.arange(data), policy] += part
    return Hedge(strategy, float(geometric_mean(prior, mix @ yields)), max(shortfall, 0))


def _shift(mix: NDArray, yields: NDArray, prior: NDArray) -> None:
    """Move from the worst policy in use to the best, for as long as growth rises."""
    from scipy.optimize import brentq

    now = mix @ yields
    slopes = yields @ (prior / now)
    to, away = slopes.argmax(), np.where(mix > 0, slopes, np.inf).argmin()
    change = yields[to] - yields[away]

    def slope(step: float) -> float:
        return float(prior @ (change / np.maximum(now + step * change, 1e-100 * now)))

    if slope(0) > 0:
        step = mix[away] if slope(mix[away]) >= 0 else brentq(slope, 0, mix[away], xtol=1e-18, disp=False)
        mix[to] += step
        mix[away] -= step
