"""From a model file's states, senses and actions, or its table, to an Encounter."""

from collections.abc import Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from evobrain import limits
from evobrain.encounters.model import Encounter
from evobrain.encounters.observed import observed_encounter
from evobrain.encounters.reading.sections import Resolver
from evobrain.errors import InputError, located
from evobrain.files.expressions import number, resolve_parameters
from evobrain.files.models import CONTEST_AT, ModelLike, load
from evobrain.files.schema import Table, validate


def load_encounter(model: ModelLike, at: Any = None) -> Encounter:
    """For the studies that need a fixed G. A contest has one `at` a population state, by default its ESS."""
    loaded: Any = load(model)
    if hasattr(loaded, "rival"):
        return resolve_name(CONTEST_AT)(loaded, at)
    if not isinstance(loaded, Encounter):
        raise InputError(
            f"{loaded.name}: this is an environment, where actions have consequences; use `solve`, `classify`, `evolve`, `score`, `landscape` or `compare`"
        )
    if at is not None:
        raise InputError(f"at: it is a population's state, and {loaded.name} is no contest")
    return loaded


def from_table(
    frame: Any,
    state: str,
    actions: Mapping[str, Any],
    *,
    outcomes: Mapping[str, float] | None = None,
    **options: Any,
) -> Encounter:
    """Make a world from observed rows.

    Parameters
    ----------
    frame : DataFrame or dict of columns
        The rows.
    state : str
        The column that holds the state.
    actions : dict
        {action: {state: payoff}}.
    outcomes : dict, optional
        The value of each named outcome.
    **options
        The other keys of [table].

    Returns
    -------
    Encounter
    """

    named = {
        str(action): {str(key): value for key, value in entries.items()}
        for action, entries in actions.items()
    }
    written = validate(
        {"table": {"state": state, **options}, "actions": named, "outcomes": dict(outcomes or {})}
    )
    return build_encounter(written.model_dump(exclude_defaults=True) | {"name": "table"}, frame)


def build_encounter(recipe: dict[str, Any], frame: Any = None) -> Encounter:
    written = validate(recipe)
    resolver = Resolver(resolve_parameters(written.parameters, {}))
    description: dict[str, Any] = {
        "description": written.description,
        "source": written.source,
        "parameters": resolver.parameters,
    }
    if (written.states is None) == (written.table is None) or (written.table and written.senses):
        raise InputError("expected either [states] with any [senses], or a [table]")
    prior = resolver.chances("states", written.states) if written.states else {}
    states = tuple(prior or sorted(written.actions.values(), key=len, reverse=True)[0])
    limits.require_within("states", len(states), limits.STATES)
    limits.require_within("senses", len(written.senses), limits.SENSES)
    lotteries = resolver.lotteries(written.actions, written.outcomes, states)
    payoff = lotteries.payoff
    description["actions"] = {
        action: dict(zip(states, values, strict=True))
        for action, values in zip(written.actions, payoff.T.tolist(), strict=True)
    }
    world: dict[str, Any] = {
        "name": written.name,
        "states": states,
        "actions": tuple(written.actions),
        "payoff": payoff,
        "lotteries": lotteries,
        "description": description,
    }
    if frame is None:
        world["recipe"] = recipe
    if written.table:
        return _observed(written.table, frame, resolver, world)

    senses = {sense: resolver.sense(sense, entries, states) for sense, entries in written.senses.items()}
    description |= {"states": prior, "senses": {sense: resolved for sense, (_, resolved) in senses.items()}}
    return Encounter(
        prior=np.array(list(prior.values())), senses=tuple(sense for sense, _ in senses.values()), **world
    )


def _observed(table: Table, frame: Any, resolver: Resolver, world: dict[str, Any]) -> Encounter:
    from evobrain.files.observations import read_observations  # pandas is slow to import
    from evobrain.files.roles import is_distribution

    with located("table.holdout"):
        holdout = number(table.holdout, resolver.parameters)
        if not 0 <= holdout < 1:
            raise InputError(f"expected a share of the rows from 0 up to 1, got {holdout:g}")
    resolved = table.model_dump(exclude_defaults=True) | {"holdout": holdout}
    if frame is None and table.file is None:
        raise InputError("table.file: missing; expected the table's path, relative to the model file")
    with located(f"table: {table.file}" if frame is None else "table"):
        source = Path(str(table.file)) if frame is None else frame
        rows = read_observations(source, table, world["states"])
        assert rows.state
        world["description"] |= ({"table_sha256": rows.digest} if frame is None else {}) | {"table": resolved}
        known = rows.weights is not None and is_distribution(rows.weights)
        world |= {"notes": tuple(rows.notes), "skipped_rows": rows.skipped}
        return observed_encounter(
            rows.channels,
            rows.data,
            rows.state[1].astype(int),
            rows.weights,
            known,
            holdout,
            table.holdout_seed,
            **world,
        )
