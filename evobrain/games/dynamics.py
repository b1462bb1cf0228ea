"""Replicator paths in an infinite population, and fixation in a finite one."""

from collections.abc import Callable
from fractions import Fraction
from itertools import permutations, product

import numpy as np
from numpy.typing import NDArray

from evobrain.errors import InputError
from evobrain.games.model import Contest


def replicator_path(contest: Contest, start: NDArray, times: NDArray) -> NDArray:
    """dx/dt = x (G - its mean at that datum), in logarithms, so that a share near 0 keeps its digits."""
    from scipy.special import softmax

    with np.errstate(divide="ignore"):
        origin = np.log(start)

    def growth(gained: NDArray) -> NDArray:
        strategy = softmax(origin + gained, axis=-1)
        return _excess(contest.G(strategy), strategy)

    return softmax(origin + _integrate(growth, np.zeros_like(start), times, 1e-11), axis=-1)


def mutator_path(
    contest: Contest, start: NDArray, times: NDArray, mutation: float, baseline: float
) -> NDArray:
    """Births go by payoff above the baseline, and with chance `mutation` a child takes another action."""
    others, chances = start.shape[1] - 1, contest.joint.sum(axis=0)[:, None]

    def change(strategy: NDArray) -> NDArray:
        G = contest.G(strategy)
        # A ruinous action leaves no offspring, and on other data it counts as that and no worse.
        earned = np.maximum(G, baseline * chances) if not contest.viable.all() else G
        births = strategy * np.maximum(_excess(earned, strategy) + (strategy * earned).sum() - baseline, 0)
        total = births.sum(axis=1, keepdims=True)
        return births + mutation * ((total - births) / others - births) - total * strategy

    return np.clip(_integrate(change, start, times, 1e-11 * mutation), 0, 1)


def _excess(G: NDArray, strategy: NDArray) -> NDArray:
    leads = G - G.max(axis=1, keepdims=True)
    return leads - (strategy * leads).sum(axis=1, keepdims=True)


def _integrate(change: Callable[[NDArray], NDArray], start: NDArray, times: NDArray, floor: float) -> NDArray:
    from scipy.integrate import solve_ivp

    end = times[-1]  # the unit of time, so that the scale of the payoffs does not matter
    solved = solve_ivp(
        lambda _, point: end * change(point.reshape(start.shape)).ravel(),
        (0, 1),
        start.ravel(),
        "LSODA",
        times / end,
        rtol=1e-11,
        atol=floor,
    )
    if not solved.success:
        raise InputError(f"the path cannot be followed that far ({solved.message}); use a shorter time")
    return solved.y.T.reshape(len(times), *start.shape)


def pure_policies(data: int, actions: int) -> NDArray:
    """(policies, data): every way to give each datum an action."""
    return np.array(list(product(range(actions), repeat=data)))


def policy_matrix(game: NDArray, policies: NDArray) -> NDArray:
    data = np.arange(policies.shape[1])
    return game[data, policies].sum(axis=1)[:, data, policies].sum(axis=2)


def log_fixation(matrix: NDArray, population: int, intensity: float | None) -> NDArray:
    """ln P(one mutant takes over), as (mutant, resident), from a matrix of Fractions. None meets itself.

    With an `intensity` the process is pairwise comparison by the Fermi rule. Without, it is Moran's
    birth and death, with the payoff as fitness, and the answer is NaN unless that is always above 0.
    """
    mutants = np.arange(1, population)

    def earned(against_mutant: Fraction, against_resident: Fraction, is_mutant: bool) -> NDArray:
        met = mutants - is_mutant
        total = met * float(against_mutant) + (population - 1 - met) * float(against_resident)
        return total / (population - 1)

    logs = np.full(matrix.shape, -np.log(population))
    for m, r in permutations(range(len(matrix)), 2):
        (a, b), (c, d) = matrix[np.ix_([m, r], [m, r])]
        if intensity is None:
            residents, invaders = earned(c, d, False), earned(a, b, True)
            if min(residents.min(), invaders.min()) <= 0:
                return np.full(matrix.shape, np.nan)
            log_odds = np.log(residents) - np.log(invaders)
        else:  # differences first, so that no offset in the payoffs can swamp them
            log_odds = intensity * (earned(c - d, d - d, False) - earned(a - d, b - d, True))
        # rho = 1 / (1 + sum_k prod_{j <= k} P(j -> j - 1) / P(j -> j + 1))
        terms = np.r_[0, log_odds.cumsum()]
        logs[m, r] = -terms.max() - np.log(np.exp(terms - terms.max()).sum())
    return logs
