"""Loading a model: from a file, from the catalogue, or from the same structure built in Python."""

import os
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from evobrain import catalogue, limits
from evobrain.contests.model import Contest
from evobrain.encounters.model import Encounter
from evobrain.encounters.observed import observed_encounter
from evobrain.errors import InputError, listing, located, unknown
from evobrain.files import workbooks
from evobrain.files.contests import build_contest
from evobrain.files.disk import read_text, unpacked
from evobrain.files.environments import build_environment
from evobrain.files.expressions import infinity, number, resolve_parameters
from evobrain.files.gambit import read_nfg
from evobrain.files.matrices import read_matrix
from evobrain.files.schema import ModelFile, Table, validate
from evobrain.files.sections import Resolver
from evobrain.files.toml import read_toml
from evobrain.lifetimes.model import Bandit, Environment, Lifetime

TABLE_ADVICE = "a table needs a model file, with [table] naming it and its state column, and [actions] giving the payoffs"

Model = Encounter | Contest | Lifetime
ModelLike = Model | str | os.PathLike[str] | Mapping[str, Any]


def load(model: ModelLike, /, **parameters: float | str) -> Model:
    """Read a model from a path, a catalogue name or a dict laid out like a model file.

    Keywords override its [parameters]. A payoff matrix (.csv or .xlsx) or a Gambit .nfg file is a contest,
    and a .POMDP file is an environment.
    """
    if isinstance(model, Model):
        if parameters and model.recipe is None:
            raise InputError(f"{model.name}: a model built from arrays or a DataFrame has no parameters")
        if parameters and model.recipe:
            return load(model.recipe, **parameters)
        return model
    if isinstance(model, Mapping):
        return _model(None, Path(), validate(model), parameters)
    path = find(model)
    with located(model):
        return _model(unpacked(path).stem, path.parent, validate(_read(path)), parameters)


def load_encounter(model: ModelLike) -> Encounter:
    """For the studies that need a fixed G."""
    loaded = load(model)
    if isinstance(loaded, Environment | Bandit):
        raise InputError(
            f"{loaded.name}: this is an environment, where actions have consequences; use `solve`, `classify`, `evolve`, `landscape` or `compare`"
        )
    if not isinstance(loaded, Encounter):
        raise InputError(
            f"{loaded.name}: this is a contest, whose best brain depends on the population; use `ess` to solve it, or `evolve`"
        )
    return loaded


def load_contest(model: ModelLike) -> Contest:
    loaded = load(model)
    if not isinstance(loaded, Contest):
        raise InputError(f"{loaded.name}: expected a contest, but this has no [contest]; use `solve`")
    return loaded


def load_lifetime(model: ModelLike) -> Lifetime:
    loaded = load(model)
    if not isinstance(loaded, Environment | Bandit):
        raise InputError(f"{loaded.name}: expected an environment, but this has no [environment]")
    return loaded


def from_table(
    frame: Any,
    state: str,
    actions: Mapping[str, Any],
    *,
    outcomes: Mapping[str, float] | None = None,
    **options: Any,
) -> Encounter:
    """A world of the rows of a DataFrame (or dict of columns). `options` are the keys of [table]."""

    named = {
        str(action): {str(key): value for key, value in entries.items()}
        for action, entries in actions.items()
    }
    written = validate(
        {"table": {"state": state, **options}, "actions": named, "outcomes": dict(outcomes or {})}
    )
    return _build("table", Path(), written, {}, frame)


def find(model: Any) -> Path:
    if not isinstance(model, str | os.PathLike):
        raise InputError(f"expected a model, a path or a catalogue name, got {type(model).__name__}")
    path = Path(model).expanduser()
    if not os.path.isfile(path):
        if str(model).lower() in catalogue.paths():
            return catalogue.paths()[str(model).lower()]
        raise InputError(f"{model}: no such file, and not in the catalogue: {listing(catalogue.paths())}")
    return path


def _read(path: Path) -> dict[str, Any]:
    suffix = unpacked(path).suffix.lower()
    if suffix == ".data":
        raise InputError(TABLE_ADVICE)
    if suffix in (".pomdp", ".mdp"):
        return {"environment": {"pomdp": read_text(path, limits.MODEL_FILE_BYTES)}}
    if suffix == ".nfg":
        return read_nfg(read_text(path, limits.MODEL_FILE_BYTES))
    if suffix not in (".csv", ".tsv", *workbooks.SUFFIXES):
        return read_toml(path)
    try:
        if workbooks.is_workbook(path):
            return read_matrix(workbooks.sheet_text(path, None, read_matrix))
        return read_matrix(read_text(path, limits.MODEL_FILE_BYTES))
    except InputError as error:
        raise InputError(
            f"read as a payoff matrix: {error}. If it holds observations, {TABLE_ADVICE}"
        ) from None


def _model(name: str | None, folder: Path, written: ModelFile, overrides: Mapping[str, Any]) -> Model:
    if written.contest is None and written.environment is None:
        return _build(name or "encounter", folder, written, overrides)
    for parameter in overrides.keys() - written.parameters.keys():
        raise unknown("parameter", parameter, written.parameters)
    if written.environment:
        return build_environment(
            _plain(_recipe(written.name or name or "environment", folder, written, overrides))
        )
    return build_contest(_plain(_recipe(written.name or name or "contest", folder, written, overrides)))


def _plain(written: Any) -> Any:
    """Arrays as lists, and fractions and infinities as text, so that JSON can hold a recipe."""
    if isinstance(written, np.ndarray | np.generic):
        written = written.tolist()
    if isinstance(written, Mapping):
        return {key: _plain(value) for key, value in written.items()}
    if isinstance(written, list | tuple):
        return [_plain(value) for value in written]
    return str(written) if isinstance(written, Fraction) or infinity(written) else written


def _build(
    name: str, folder: Path, written: ModelFile, overrides: Mapping[str, Any], frame: Any = None
) -> Encounter:
    resolver = Resolver(resolve_parameters(written.parameters, overrides))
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
        "name": written.name or name,
        "states": states,
        "actions": tuple(written.actions),
        "payoff": payoff,
        "lotteries": lotteries,
        "description": description,
    }
    if frame is None:
        world["recipe"] = _plain(_recipe(world["name"], folder, written, overrides))
    if written.table:
        return _observed(written.table, folder, frame, resolver, world)

    senses = {sense: resolver.sense(sense, entries, states) for sense, entries in written.senses.items()}
    description |= {"states": prior, "senses": {sense: resolved for sense, (_, resolved) in senses.items()}}
    return Encounter(
        prior=np.array(list(prior.values())), senses=tuple(sense for sense, _ in senses.values()), **world
    )


def _recipe(name: str, folder: Path, written: ModelFile, overrides: Mapping[str, Any]) -> dict[str, Any]:
    recipe = written.model_dump(exclude_defaults=True)
    recipe |= {"name": name, "parameters": {**written.parameters, **overrides}}
    if written.table and written.table.file:
        recipe["table"]["file"] = _table_path(folder, written.table.file).as_posix()
    return recipe


def _table_path(folder: Path, file: str) -> Path:
    return folder / Path(file.replace("\\", "/")).expanduser()


def _observed(table: Table, folder: Path, frame: Any, resolver: Resolver, world: dict[str, Any]) -> Encounter:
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
        source = _table_path(folder, str(table.file)) if frame is None else frame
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
