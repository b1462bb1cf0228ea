"""From a model file's [environment] to its outcomes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.reading.sections import Resolver
from evobrain.errors import InputError, listing, located
from evobrain.files.expressions import infinity, number, resolve_parameters
from evobrain.files.models import ModelLike, load
from evobrain.files.places import Places
from evobrain.files.schema import EnvironmentSection, Step, validate
from evobrain.foundations.probability import normalised
from evobrain.sequential.model import Bandit, Environment, Lifetime
from evobrain.sequential.reading.cassandra import read_pomdp

LISTS = {"states", "actions", "observations", "start", "first_observation", "steps"}
STAY = np.zeros(1, int), np.ones(1)  # the lottery of a step that names no next state, or no observation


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
    states, actions = Places("state", section.states), Places("action", section.actions)
    observations = Places("observation", section.observations or [])
    limits.require_within("states", len(states), limits.STATES)
    limits.require_within("actions", len(actions), limits.ACTIONS)

    def lottery(key: str, written: Any, names: Places) -> tuple[NDArray, NDArray]:
        chances = resolver.chances(key, written) if isinstance(written, dict) else {written: 1.0}
        with located(key):
            return _find(list(chances), names), np.array(list(chances.values()))

    def unfold(step: Step, so_far: int) -> tuple[NDArray, float, list[NDArray]]:
        """Its rows, its chance, and the columns of its outcomes."""
        if (step.observation is None) != (section.observations is None):
            raise InputError("expected an observation in every step if observations are listed, else in none")
        chance = number(step.chance, resolver.parameters)
        reward = -np.inf if infinity(step.reward) < 0 else number(step.reward, resolver.parameters)
        if not 0 <= chance <= 1 + 1e-9:
            raise InputError(f"chance: expected a probability from 0 to 1, got {chance:g}")
        moves, p = STAY if step.next is None else lottery("next", step.next, states)
        shown, q = (
            STAY if step.observation is None else lottery("observation", step.observation, observations)
        )
        here, taken = _find(step.state, states), _find(step.action, actions)
        limits.require_within(
            "outcomes", so_far + len(here) * len(taken) * len(p) * len(q), limits.STEP_OUTCOMES
        )
        rows = (here[:, None] * len(actions) + taken).reshape(-1, 1, 1)
        following = rows // len(actions) if step.next is None else moves[:, None]
        columns = (
            rows,
            chance * p[:, None] * q,
            following,
            following if step.observation is None else shown,
            reward,
        )
        return rows.ravel(), chance, [column.ravel() for column in np.broadcast_arrays(*columns)]

    count, unfolded = 0, []
    for position, step in enumerate(section.steps, 1):
        with located(f"step {position}"):
            unfolded.append(unfold(step, count))
        count += len(unfolded[-1][2][0])
    rows, chances, columns = zip(*unfolded, strict=True)
    totals = _totals(np.concatenate(rows), np.repeat(chances, list(map(len, rows))), states, actions)
    row, chance, *others = map(np.concatenate, zip(*columns, strict=True))

    start = np.full(len(states), 1 / len(states))
    if section.start is not None:
        start = np.bincount(*lottery("start", section.start, states), len(states))
    if section.first_observation is not None:
        with located("first_observation"):
            terms["first_observation"] = observations.of(section.first_observation)
    names = section.states, section.actions, section.observations
    return Environment.of(name, *names, start, (row, chance / totals[row], *others), **terms)


def _totals(rows: NDArray, chances: NDArray, states: Places, actions: Places) -> NDArray:
    """The sum of the chances of the steps for each state and action, which only rounding may keep from 1."""
    totals, order = np.bincount(rows, chances, len(states) * len(actions)), np.argsort(rows, kind="stable")
    offsets, checked = np.searchsorted(rows[order], np.arange(len(totals) + 1)), set()
    for row in map(int, np.flatnonzero(np.abs(totals - 1) > 1e-9)):
        own = chances[order[offsets[row] : offsets[row + 1]]]
        if own.tobytes() not in checked:
            with located(
                f"state {states.names[row // len(actions)]}, action {actions.names[row % len(actions)]}"
            ):
                if not len(own):
                    raise InputError("no step says what happens")
                normalised(own)
            checked.add(own.tobytes())
    return totals


def _find(written: str | list[str] | None, names: Places) -> NDArray:
    """None stands for all."""
    if written is None:
        return np.arange(len(names))
    found = [names.of(name) for name in ([written] if isinstance(written, str) else written)]
    if not found or len(set(found)) < len(found):
        raise InputError(f"expected at least one {names.kind}, and none twice, got: {listing(written)}")
    return np.array(found)


def load_lifetime(model: ModelLike) -> Lifetime:
    loaded = load(model)
    if not isinstance(loaded, Environment | Bandit):
        raise InputError(f"{loaded.name}: expected an environment, but this has no [environment]")
    return loaded
