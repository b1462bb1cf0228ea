"""From a model file's [environment] to its outcomes."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from evobrain import limits
from evobrain.encounters.data import same_name
from evobrain.encounters.probability import normalised
from evobrain.errors import InputError, located, unknown
from evobrain.files.expressions import number, resolve_parameters
from evobrain.files.pomdp import read_pomdp
from evobrain.files.schema import EnvironmentSection, Step, validate
from evobrain.files.sections import Resolver
from evobrain.lifetimes.model import Bandit, Environment, Lifetime

LISTS = {"states", "actions", "observations", "start", "first_observation", "steps"}


def build_environment(recipe: Mapping[str, Any]) -> Lifetime:
    written = validate(recipe)
    section, resolver = written.environment, Resolver(resolve_parameters(written.parameters, {}))
    if section is None or written.model_fields_set - {
        "name",
        "description",
        "source",
        "parameters",
        "environment",
    }:
        raise InputError(
            "an [environment] lists its own states and actions; only [parameters] may go with it"
        )
    described = {
        "description": written.description,
        "source": written.source,
        "parameters": resolver.parameters,
    }
    terms: dict[str, Any] = {"recipe": recipe, "description": described}
    with located("environment.discount"):
        terms |= (
            {} if section.discount is None else {"discount": number(section.discount, resolver.parameters)}
        )
    if section.horizon is not None:
        with located("environment.horizon"):
            horizon = float(number(section.horizon, resolver.parameters))
        terms["horizon"] = int(horizon) if horizon.is_integer() else horizon
    terms |= {} if section.sees_reward is None else {"sees_reward": section.sees_reward}

    if sum(map(bool, (section.pomdp is not None, section.arms, section.model_fields_set & LISTS))) != 1:
        raise InputError("environment: expected either actions and steps, or arms, or the text of a pomdp")
    if section.pomdp is not None:
        return read_pomdp(section.pomdp, written.name, **terms)
    with located("environment"):
        if section.arms:
            return Bandit(written.name, tuple(section.arms), _priors(section.arms, resolver), **terms)
        return _listed(written.name, section, resolver, terms)


def _priors(arms: Mapping[str, list[Any]], resolver: Resolver) -> np.ndarray:
    limits.require_within("arms", len(arms), limits.ACTIONS)
    priors = []
    for arm, counts in arms.items():
        with located(f"arms.{arm}"):
            priors.append([number(count, resolver.parameters) for count in counts])
            if len(counts) != 2 or min(priors[-1]) <= 0:
                raise InputError("expected [wins, losses], the two positive numbers of a beta prior")
    return np.array(priors, float)


def _listed(name: str, section: EnvironmentSection, resolver: Resolver, terms: dict[str, Any]) -> Environment:
    if not section.actions or not section.steps:
        raise InputError("expected both actions and steps")
    states, actions = _positions(section.states), _positions(section.actions)
    observations = None if section.observations is None else _positions(section.observations)
    limits.require_within("states", len(states), limits.STATES)
    limits.require_within("actions", len(actions), limits.ACTIONS)

    def lottery(key: str, kind: str, written: Any, names: Mapping[str, int]) -> list[tuple[int, float]]:
        chances = resolver.chances(key, written) if isinstance(written, dict) else {str(written): 1.0}
        with located(key):
            return list(zip(_find(kind, list(chances), names), chances.values(), strict=True))

    def unfold(step: Step, so_far: int) -> int:
        if (step.observation is None) != (observations is None):
            raise InputError("expected an observation in every step if observations are listed, else in none")
        chance, reward = (number(value, resolver.parameters) for value in (step.chance, step.reward))
        moves = None if step.next is None else lottery("next", "state", step.next, states)
        shown = observations and lottery("observation", "observation", step.observation, observations)
        places = _find("state", step.state, states), _find("action", step.action, actions)
        added = len(places[0]) * len(places[1]) * len(moves or [0]) * len(shown or [0])
        limits.require_within("outcomes", so_far + added, limits.OUTCOMES // 10)
        for state, action in product(*places):
            branches.setdefault((state, action), []).append(chance)
            rows.setdefault((state, action), []).extend(
                (state * len(actions) + action, chance * p * q, following, observation, reward)
                for following, p in moves or [(state, 1.0)]
                for observation, q in shown or [(following, 1.0)]
            )
        return so_far + added

    count = 0
    rows: dict[tuple[int, int], list[tuple[float, ...]]] = {}
    branches: dict[tuple[int, int], list[float]] = {}
    for position, step in enumerate(section.steps, 1):
        with located(f"step {position}"):
            count = unfold(step, count)
    outcomes = []
    for state, action in product(states, actions):
        place = states[state], actions[action]
        with located(f"state {state}, action {action}"):
            if place not in rows:
                raise InputError("no step says what happens")
            normalised(branches[place])
        outcomes.append(np.array(rows[place]) / [1, sum(branches[place]), 1, 1, 1])
    start = np.full(len(states), 0 if section.start is not None else 1 / len(states), float)
    for index, chance in [] if section.start is None else lottery("start", "state", section.start, states):
        start[index] += chance
    if section.first_observation is not None:
        with located("first_observation"):
            terms["first_observation"] = _find("observation", section.first_observation, observations or {})[
                0
            ]
    names = section.states, section.actions, section.observations
    return Environment.of(name, *names, start, list(np.vstack(outcomes).T), **terms)


def _positions(names: Sequence[str]) -> dict[str, int]:
    positions = {name: position for position, name in enumerate(names)}
    if len(positions) < len(names):
        raise InputError(f"{max(names, key=names.count)!r} is listed twice")
    return positions


def _find(kind: str, written: str | list[str] | None, names: Mapping[str, int]) -> list[int]:
    """None stands for all."""
    found = []
    for given in names if written is None else [written] if isinstance(written, str) else written:
        if (name := same_name(given, names)) is None:
            raise unknown(kind, given, names)
        found.append(names[name])
    return found
