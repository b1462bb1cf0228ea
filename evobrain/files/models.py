"""Loading a model: from a file, from the catalogue, or from the same structure built in Python.

Each topic builds its own kind from the recipe, which is the model as written with its parameters set.
"""

import dataclasses
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, TypeAlias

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
TABLE_ADVICE = "a table needs a model file, with [table] naming it and its state column, and [actions] giving the payoffs"


def load(model: ModelLike, /, **parameters: float | str) -> Model:
    """Read a model."""
    if is_built(model):
        if parameters and model.recipe is None:  # type: ignore[union-attr]
            raise InputError(f"{model.name}: a model built from arrays or a DataFrame has no parameters")  # type: ignore[union-attr]
        return load(model.recipe, **parameters) if parameters else model  # type: ignore[union-attr, arg-type, return-value]
    if isinstance(model, Mapping):
        return _built(None, Path(), validate(model), parameters)
    path = find(model)
    with located(model):
        return _built(unpacked(path).stem, path.parent, validate(_read(path)), parameters)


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
    return resolve_name(BUILDERS[kind])(jsonable(recipe, "strings"))
