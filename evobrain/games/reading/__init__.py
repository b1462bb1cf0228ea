"""From a model file's [contest] to a Contest, with every number exact."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from evobrain import limits
from evobrain.encounters.reading.sections import Resolver, by_state
from evobrain.errors import InputError, listing, located
from evobrain.files.expressions import fraction, resolve_parameters
from evobrain.files.models import ModelLike, load
from evobrain.files.places import Places
from evobrain.files.schema import ROLES, validate
from evobrain.games.model import Contest

SOLE_STATE = "any"


def build_contest(recipe: dict[str, Any]) -> Contest:
    written = validate(recipe)
    section = written.contest
    if not section or written.actions or written.outcomes or written.table:
        raise InputError(
            "[contest] holds the actions and payoffs; leave out [actions], [outcomes] and [table]"
        )
    exact = resolve_parameters(written.parameters, {}, fraction)
    resolver = Resolver({name: float(value) for name, value in exact.items()})
    exactly = Resolver(exact, fraction)
    prior = exactly.chances("states", written.states or {SOLE_STATE: 1})
    states, actions = tuple(prior), tuple(section.actions)
    if len(actions) < 2 or len(set(actions)) < len(actions):
        raise InputError(f"contest.actions: expected two or more different names, got: {listing(actions)}")
    limits.require_within("states", len(states), limits.STATES)
    limits.require_within("senses", len(written.senses), limits.SENSES)
    limits.require_within("payoffs", len(states) * len(actions) ** 2, limits.CONTEST_PAYOFFS)

    def matrix(path: str, rows: Any) -> list[list[Fraction]]:
        return _matrix(path, rows, len(actions), exact)

    if isinstance(section.payoff, Mapping):
        payoff = np.array(by_state("contest.payoff", section.payoff, states, matrix))
    else:
        payoff = np.array([matrix("contest.payoff", section.payoff)] * len(states))
    rival = _rivals(section.rival, states)
    senses = {name: resolver.sense(name, entries, states) for name, entries in written.senses.items()}
    description = {
        "description": written.description,
        "source": written.source,
        "parameters": resolver.parameters,
        "states": {state: float(chance) for state, chance in prior.items()},
        "senses": {name: resolved for name, (_, resolved) in senses.items()},
        "contest": {
            "actions": list(actions),
            "payoff": dict(zip(states, payoff.astype(float).tolist(), strict=True)),
            "rival": {state: states[theirs] for state, theirs in zip(states, rival, strict=True)},
        },
    }
    return Contest(
        written.name,
        states,
        actions,
        np.array(list(prior.values())),
        payoff,
        np.array(rival),
        tuple(sense for sense, _ in senses.values()),
        tuple(exactly.levels(name, entries, states) for name, entries in written.senses.items()),
        description,
        recipe,
    )


def _matrix(path: str, rows: Any, size: int, parameters: Mapping[str, Fraction]) -> list[list[Fraction]]:
    if not isinstance(rows, list) or len(rows) != size:
        raise InputError(f"{path}: expected a list of {size} rows, one for each action")

    def entry(i: int, j: int) -> Fraction:
        with located(f"{path}[{i}][{j}]"):
            if isinstance(rows[i][j], list):
                raise InputError(f"expected my payoff alone, since the game is symmetric. {ROLES}")
            return fraction(rows[i][j], parameters)

    for i, row in enumerate(rows):
        if not isinstance(row, list) or len(row) != size:
            raise InputError(f"{path}[{i}]: expected {size} payoffs, one for each action of the rival")
    return [[entry(i, j) for j in range(size)] for i in range(size)]


def _rivals(written: Mapping[str, str], states: Sequence[str]) -> list[int]:
    places = Places("state", states)
    with located("contest.rival"):
        given = {places.of(mine): places.of(theirs) for mine, theirs in written.items()}
        if len(given) < len(written):
            raise InputError("a state is given twice")
    return [given.get(place, place) for place in range(len(states))]


def load_contest(model: ModelLike) -> Contest:
    loaded = load(model)
    if not isinstance(loaded, Contest):
        raise InputError(f"{loaded.name}: expected a contest, but this has no [contest]; use `solve`")
    return loaded
