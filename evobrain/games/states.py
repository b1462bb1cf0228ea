"""A contest at a population state is an encounter: the one that a rare mutant faces."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.lotteries import Lotteries
from evobrain.encounters.model import Encounter
from evobrain.errors import InputError, located, unknown
from evobrain.files.expressions import number
from evobrain.files.models import ModelLike
from evobrain.foundations.channels import same_name
from evobrain.foundations.probability import normalised
from evobrain.games.model import Contest, require_solvable
from evobrain.games.reading import load_contest
from evobrain.games.stability import ESS, classified


def encounter_at(model: ModelLike, at: Any = None) -> Encounter:
    """The encounter that a rare mutant faces in a contest, where the population plays a fixed strategy.

    Parameters
    ----------
    model : model, path or catalogue name
        A contest.
    at : str, dict, array or result, optional
        An action, {action: share}, an array (actions,) or (data, actions), or a result of `evolve`. By
        default it is the contest's ESS, which must then be its only one.

    Returns
    -------
    Encounter
        Its outcomes are the rival's actions.

    Examples
    --------
    >>> float(eb.solve(eb.encounter_at(eb.load("hawk-dove", V=2), "dove"))["optimum"])
    2.0
    """
    contest = load_contest(model)
    with located("at"):
        if at is None:
            return against(contest, _only_ess(contest), "its ESS")
        strategy = shares_of(
            contest, at["strategy"].values if hasattr(at, "data_vars") and "strategy" in at else at
        )
        for row in strategy:
            normalised(row)
        return against(
            contest,
            strategy
            if np.allclose(strategy.sum(axis=1), 1, 0, 1e-12)
            else strategy / strategy.sum(axis=1, keepdims=True),
        )


def against(contest: Contest, strategy: NDArray, called: str = "the strategy given") -> Encounter:
    faced = (contest.likelihood @ strategy)[contest.rival]
    outcomes = Lotteries(np.broadcast_to(faced[:, None], contest.payoff.shape).copy(), contest.payoff)
    # At a mixed equilibrium the actions in use tie, and rounding must not make one of them better.
    payoff = outcomes.payoff
    rounding = 1e-14 * (outcomes.chances * np.abs(outcomes.values)).sum(axis=2).max(axis=1, keepdims=True)
    payoff = np.where(
        payoff.max(axis=1, keepdims=True) - payoff <= rounding, payoff.max(axis=1, keepdims=True), payoff
    )
    note = f"This is the contest as a rare mutant meets it, in a population that keeps to {called}. Where actions tie, as those of a mixed equilibrium do, the first listed is shown."
    description = contest.description | {"at": strategy.tolist()}
    return Encounter(
        contest.name,
        contest.states,
        contest.actions,
        contest.prior,
        payoff,
        contest.senses,
        description,
        contest.recipe,
        lotteries=outcomes,
        notes=(note,),
    )


def shares_of(contest: Contest, given: Any) -> NDArray:
    """(data, actions), from an action, {action: share} or an array."""
    shape = (len(contest.occurring), len(contest.actions))
    given = {given: 1} if isinstance(given, str) else given
    if isinstance(given, Mapping):
        named = {same_name(str(name), contest.actions) or name: share for name, share in given.items()}
        for name in named.keys() - contest.actions:
            raise unknown("action", name, contest.actions)
        given = [number(named.get(action, 0), {}) for action in contest.actions]
    try:
        return np.broadcast_to(np.array(given, float), shape)
    except (TypeError, ValueError):
        raise InputError(f"expected {{action: share}}, or shares of shape {shape[1:]} or {shape}") from None


def _only_ess(contest: Contest) -> NDArray:
    try:
        require_solvable(contest)
    except InputError:
        raise InputError(
            f"missing; the ESS of {contest.name} cannot be solved exactly, so give a population's strategy, such as a result of `evolve`"
        ) from None
    stable = [each.strategy for each in classified(contest.game)[0] if each.stability == ESS]
    if len(stable) != 1:
        raise InputError(
            f"missing; the contest {contest.name} has {len(stable) or 'no'} ESS{'s' * bool(stable)}, so give a population's strategy; `ess` lists the equilibria, and `eb.encounter_at` fixes one"
        )
    return np.array(stable[0], float)
