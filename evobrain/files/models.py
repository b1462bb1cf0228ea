"""Loading a model: from a file, from the catalogue, or from the same structure built in Python.

Each topic builds its own kind from the recipe, which is the model as written with its parameters set.
"""

import dataclasses
import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from evobrain import catalogue, limits
from evobrain.errors import InputError, listing, located, unknown
from evobrain.files import workbooks
from evobrain.files.disk import read_text, unpacked
from evobrain.files.json import jsonable
from evobrain.files.schema import ModelFile, validate
from evobrain.files.toml import read_toml

if TYPE_CHECKING:
    from evobrain.encounters.model import Encounter
    from evobrain.games.model import Contest
    from evobrain.sequential.model import Lifetime

Model: TypeAlias = "Encounter | Contest | Lifetime"
ModelLike: TypeAlias = "Model | str | os.PathLike[str] | Mapping[str, Any]"

BUILDERS = {
    "encounter": "evobrain.encounters.reading:build_encounter",
    "contest": "evobrain.games.reading:build_contest",
    "environment": "evobrain.sequential.reading:build_environment",
}
CONTEST_AT = "evobrain.games.states:encounter_at"
TABLE_ADVICE = "a table needs a model file, with [table] naming it and its state column, and [actions] giving the payoffs"


def load(model: ModelLike, /, **parameters: float | str) -> Model:
    """Read a model.

    Parameters
    ----------
    model : path, catalogue name, dict or model
        A model file, or the same structure built in Python.
    **parameters
        Values that replace the model's own.

    Returns
    -------
    Encounter, Contest or Environment

    Examples
    --------
    >>> eb.load("hawk-dove", V=1, C=4).actions
    ('hawk', 'dove')
    """
    if is_built(model):
        return _with_parameters(model, parameters) if parameters else cast("Model", model)
    if isinstance(model, Mapping):
        return _built(None, Path(), validate(model), parameters)
    path = find(model)
    with located(model):
        return _built(unpacked(path).stem, path.parent, validate(_read(path)), parameters)


def _with_parameters(model: Any, parameters: Mapping[str, Any]) -> Model:
    """A contest that was taken at a population state stays at it."""
    if model.recipe is None:
        raise InputError(f"{model.name}: a model built from arrays or a DataFrame has no parameters")
    changed = load(model.recipe, **parameters)
    return (
        resolve_name(CONTEST_AT)(changed, model.description["at"]) if "at" in model.description else changed
    )


def is_built(model: Any) -> bool:
    return dataclasses.is_dataclass(model) and hasattr(model, "recipe")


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
        return resolve_name("evobrain.games.reading.gambit:read_nfg")(
            read_text(path, limits.MODEL_FILE_BYTES)
        )
    if suffix not in (".csv", ".tsv", *workbooks.SUFFIXES):
        return read_toml(path)
    read_matrix: Callable[[str], dict[str, Any]] = resolve_name("evobrain.games.reading.matrices:read_matrix")
    try:
        if workbooks.is_workbook(path):
            return read_matrix(workbooks.sheet_text(path, None, read_matrix))
        return read_matrix(read_text(path, limits.MODEL_FILE_BYTES))
    except InputError as error:
        raise InputError(
            f"read as a payoff matrix: {error}. If it holds observations, {TABLE_ADVICE}"
        ) from None


def _built(name: str | None, folder: Path, written: ModelFile, overrides: Mapping[str, Any]) -> Model:
    for parameter in overrides.keys() - written.parameters.keys():
        raise unknown("parameter", parameter, written.parameters)
    kind = "environment" if written.environment else "contest" if written.contest else "encounter"
    recipe = written.model_dump(exclude_defaults=True)
    recipe |= {"name": written.name or name or kind, "parameters": {**written.parameters, **overrides}}
    if written.table and written.table.file:
        recipe["table"]["file"] = (
            folder / Path(written.table.file.replace("\\", "/")).expanduser()
        ).as_posix()
    return resolve_name(BUILDERS[kind])(_as_json(recipe))


def _as_json(recipe: dict[str, Any]) -> Any:
    """JSON has no infinity, so that becomes the word that a model file has for it."""
    words = {"Infinity": "inf", "-Infinity": "-inf", "NaN": float("nan")}
    return json.loads(json.dumps(jsonable(recipe)), parse_constant=words.get)
