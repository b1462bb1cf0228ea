"""Learners compared across environments: who is Pareto optimal, and who approaches the informed optimum."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain import limits
from evobrain.errors import InputError, require_whole, unknown
from evobrain.files.fingerprints import fingerprint
from evobrain.files.models import is_built
from evobrain.foundations.randomness import first_stream, resolve_seed, storable_seed
from evobrain.results import datasets
from evobrain.sequential import mdp, rollouts, taxonomy
from evobrain.sequential.agents import LEARNERS, Learner
from evobrain.sequential.model import Environment, reached
from evobrain.sequential.optimum import optimum
from evobrain.sequential.reading import load_lifetime

AGENTS = ("random", "freq", "q", "optimist")
MARKS = 40
MARGIN = 0.01  # of what is at stake in a cycle: a smaller shortfall counts as none


def compare(
    environments: Any,
    agents: Any = AGENTS,
    *,
    cycles: int = 10_000,
    lives: int = 100,
    seed: int | None = None,
) -> xr.Dataset:
    """Compare learners with the optimal informed agent.

    Parameters
    ----------
    environments : model or list
        Their own discounts and horizons are set aside.
    agents : list or dict
        Names, or {label: a name, a Python agent's class, or {"agent": a name, "epsilon": ...}}.
    cycles : int
        In each life.
    lives : int
        For each agent in each environment.
    seed : int, optional
        Fixes the result. It is drawn and reported if omitted.

    Returns
    -------
    xarray.Dataset
        Each learner's mean reward per cycle in each environment, with intervals.
    """
    from scipy.special import stdtrit

    require_whole("cycles", cycles, 1, limits.HORIZON)
    require_whole("lives", lives, 2, limits.REPLICATES)
    models, seed = _environments(environments), resolve_seed(seed)
    asked = _labelled(agents)
    learners = [_learner(agent) for agent in asked.values()]
    limits.require_within(
        "cycles in all", cycles * lives * len(models) * len(learners), limits.LIFETIME_CYCLES
    )
    baselines = np.array([_baselines(model, cycles) for model in models])
    marks, stream = np.unique(np.geomspace(1, cycles, MARKS).round().astype(np.int64)), first_stream(seed)
    totals = np.array(
        [[rollouts.rewards_by(m, agent, marks, lives, stream) for m in models] for agent in learners]
    )
    rates = totals / marks  # (agent, environment, life, mark)
    final, reach = rates[..., -1], stdtrit(lives - 1, 0.975) / np.sqrt(lives)
    mean, error = final.mean(axis=2), reach * final.std(axis=2, ddof=1)
    dominates, standing = _pareto(final, MARGIN * baselines[:, 2])
    rewards = [model.reward[model.reachable[model.row // len(model.actions)]] for model in models]
    possible = np.array([(own.min(), own.max()) for own in rewards])
    both = ("agent", "environment")
    variables = {
        "cycles": cycles,
        "lives": lives,
        "seed": storable_seed(seed),
        "reward": (both, mean),
        "interval": (
            (*both, "bound"),
            np.stack([mean - error, mean + error], axis=-1).clip(*possible.T[:, :, None]),
        ),
        "regret": (both, baselines[:, 0] - mean),
        "optimum": ("environment", baselines[:, 0].copy()),
        "perfect_information": ("environment", baselines[:, 1].copy()),
        "ergodic": ("environment", np.array([taxonomy.structure(model).ergodic for model in models])),
        "pareto": ("agent", standing),
        "dominates": (("agent", "rival"), dominates),
        "reward_history": ((*both, "cycle"), rates.mean(axis=2)),
        "error_history": ((*both, "cycle"), reach * rates.std(axis=2, ddof=1)),
    }
    names = [model.name for model in models]
    names = [f"{name} {i + 1}" if names.count(name) > 1 else name for i, name in enumerate(names)]
    settings = {
        "environments": [
            datasets.request("", model)["recipe"] or {"python": model.description["sha256"]}
            for model in models
        ],
        "agents": {label: fingerprint(agent) for label, agent in asked.items()},
        "cycles": cycles,
        "lives": lives,
    }
    notes = [
        f"{name} hides its state, so its optimum over so long a life is not computed; perfect_information is above it."
        for name, value in zip(names, baselines[:, 0], strict=True)
        if np.isnan(value)
    ]
    axes = {
        "agent": list(asked),
        "rival": list(asked),
        "environment": names,
        "bound": datasets.BOUNDS,
        "cycle": marks,
    }
    request = datasets.request("compare", None, settings=settings, seed=seed)
    return datasets.dataset(variables, axes, datasets.attributes(", ".join(names), request, notes))


def _environments(given: Any) -> list[Environment]:
    models = []
    for model in map(
        load_lifetime, [given] if isinstance(given, str | os.PathLike | Mapping) or is_built(given) else given
    ):
        if not isinstance(model, Environment):
            raise InputError(f"{model.name}: learners need a bandit whose chances are listed, as in two-arms")
        models.append(model)
    if not models:
        raise InputError("environments: expected at least one")
    return models


def _labelled(agents: Any) -> dict[str, Any]:
    if not isinstance(agents, Mapping):
        listed = [agents] if isinstance(agents, str) or not isinstance(agents, Sequence) else agents
        agents = {getattr(agent, "__name__", str(agent)): agent for agent in listed}
        if len(agents) < len(listed):
            raise InputError("agents: two have the same name; pass {label: agent}")
    if not agents:
        raise InputError("agents: expected at least one")
    return {str(label): agent for label, agent in agents.items()}


def _learner(agent: Any) -> rollouts.Agent:
    if callable(agent):
        return agent
    parameters = dict(agent) if isinstance(agent, Mapping) else {"agent": agent}
    name = str(parameters.pop("agent", None)).lower()
    if name not in (*LEARNERS, rollouts.OPTIMIST):
        raise unknown("agent", name, [*LEARNERS, rollouts.OPTIMIST])
    if name == rollouts.OPTIMIST and parameters:
        raise InputError("the optimist has no settings")
    return name if name == rollouts.OPTIMIST else Learner.named(name, parameters)


def _baselines(model: Environment, cycles: int) -> tuple[float, float, float]:
    """Per cycle: the optimum if the state can be told, the value with it known, and what is at stake."""
    lived = replace(model, horizon=cycles, discount=1.0, sees_reward=True)  # learners see their rewards
    if lived.transparent:
        best = optimum(lived)
        return best.lower / cycles, best.perfect_information / cycles, _stake(model, best.policy)
    limits.require_within("cycles x outcomes", cycles * len(model.chance), limits.HORIZON_STEPS)
    Q = mdp.over_horizon(model.moves, 1.0, int(cycles))
    return np.nan, model.start @ Q.max(axis=1) / cycles, _stake(model, Q.argmax(axis=1))


def _stake(model: Environment, policy: Any) -> float:
    """The range of the rewards that the best policy meets or, if more, the least that a slip changes one."""
    rows = np.arange(len(policy)) * len(model.actions) + policy
    met = reached(mdp.as_matrix(model.moves)[rows], model.start)
    earned = model.expected.flat[rows][met]
    slips = np.abs(model.expected[met] - earned[:, None])
    return max(float(np.ptp(earned)), float(slips[slips > 0].min()) if slips.any() else 0.0)


def _pareto(rates: NDArray, margins: NDArray) -> tuple[NDArray, NDArray]:
    """Who is shown to dominate whom, and each agent's standing, from intervals that all hold together at 95%."""
    from scipy.special import stdtrit

    agents, environments, lives = rates.shape
    reach = stdtrit(lives - 1, 1 - 0.05 / max(agents * (agents - 1) * environments, 2)) / np.sqrt(lives)
    leads = (rate - rates for rate in rates)
    least = np.array([lead.mean(axis=2) - reach * lead.std(axis=2, ddof=1) for lead in leads])
    ahead = (least > margins + 1e-12 * np.abs(rates).mean(axis=2)[:, None]).any(axis=2)
    level = (least >= -margins).all(axis=2)  # nowhere behind
    dominates = ahead & level
    safe = (ahead | level).all(axis=1)
    standing = np.where(dominates.any(axis=0), "dominated", np.where(safe, "optimal", "undecided"))
    return dominates, standing.astype(object)
