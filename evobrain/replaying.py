"""Making a saved result again from its provenance."""

from typing import Any

import xarray as xr

from evobrain.encounters.bases.fitting import fit_basis
from evobrain.encounters.bases.lookups import Lookup
from evobrain.encounters.brain_files import load_brain
from evobrain.encounters.brains import Brain
from evobrain.encounters.genetics import Genetics
from evobrain.encounters.model import Encounter
from evobrain.encounters.senses import Listed
from evobrain.errors import InputError
from evobrain.evolution.assembly import code_in
from evobrain.files.disk import PathLike
from evobrain.files.fingerprints import fingerprint, stands_for_code
from evobrain.files.inputs import changed
from evobrain.files.models import load
from evobrain.files.versions import versions
from evobrain.games.states import encounter_at
from evobrain.results import datasets
from evobrain.results.saving import load_result, provenance
from evobrain.sweeps.grid import Grid
from evobrain.sweeps.studies import WITHOUT_A_MODEL, call, study_named


def replay(result: xr.Dataset | PathLike, *, model: Any = None, **code: Any) -> xr.Dataset:
    """Run a result's study again, with its model, settings and seed.

    Parameters
    ----------
    result : xarray.Dataset or path
        A result, or a saved one.
    model : optional
        The model, if its table has moved or if it was built in Python.
    **code
        Files hold no code, so pass again any function, toolbox or other object that the study was
        given.

    Returns
    -------
    xarray.Dataset
        `difference` compares it with the first.

    Examples
    --------
    >>> run = eb.evolve("berries", seed=1)
    >>> eb.replay(run).identical(run)
    True
    """
    result = load_result(result)
    made = provenance(result)
    options = {**made.get("settings", {}), **({"seed": made["seed"]} if "seed" in made else {})}
    if made["study"] == "sweep":
        options |= {"study": made["of"], **{key: made[key] for key in ("vary", "replicates", "keep")}}
        options |= {"vary": {"python": "dict"}} if "vary" in made.get("code", {}) else {}
    if made.get("operators"):
        options["toolbox"] = {"python": "Toolbox"}
    if (
        "brain" in result.attrs
        and "basis" in options
        and "new_genes" not in options
        and result.attrs.get("kind") != "environment"
    ):
        options["basis"] = _basis(result, options["basis"])
    if made["study"] in ("score", "implied_prior"):
        options["brain"] = load_brain(result) if "brain" in result.attrs else {"python": "Brain"}
    if made["format"] == 1 and model is None and made.get("recipe"):
        options |= _standardised_weights(made["recipe"], options)
    _require_same_inputs(made, options, code)
    options |= code
    for name, value in options.items():
        if stands_for_code(value) or (name in ("basis", "new_genes") and _names_code(value)):
            raise InputError(
                f"{name}: it was given from Python and is not saved; pass it again, as eb.replay(result, {name}=...)"
            )

    study = study_named(made["study"])
    if made["study"] in WITHOUT_A_MODEL:
        return study(**options)
    if "model" in made.get("code", {}):  # a function that builds models, or that draws encounters
        if not callable(model):
            raise InputError(
                "model: it was a function and is not saved; pass it again, as eb.replay(result, model=...)"
            )
        _require_same_inputs(made, options, {"model": model})
        return study(model, **options)
    if model is not None and "table" in options:  # a bare table, and no model, has moved
        return study(model, **options)
    world = _model(result, made, model) if made["model"] or model else None
    return study(world, **options) if made["study"] == "sweep" else call(study, world, options)


def _require_same_inputs(made: dict[str, Any], options: dict[str, Any], code: dict[str, Any]) -> None:
    for name in changed(made.get("inputs", {})):
        raise InputError(f"{name} is not what it was when this result was made")
    if made["versions"] != versions():  # compiled code then differs anyway, and only the numbers can tell
        return
    for name, value in code.items():
        then = made.get("code", {}).get(name) or options.get(name)
        value = Grid.checked(value, 1, 0).objects if name == "vary" else value
        if name in made.get("code", {}) or (
            made["study"] in ("sweep", "compare")
            and name not in ("environments", "vary")
            and stands_for_code(then)
        ):
            now = (
                code_in(name, value)
                if made["study"] != "sweep" and name in ("basis", "new_genes")
                else fingerprint(value)
            )
            if isinstance(now, type(then)) and now != then:
                raise InputError(
                    f"{name}: it, or something that it uses, is not what it was when this result was made"
                )


def _standardised_weights(recipe: Any, options: dict[str, Any]) -> dict[str, Brain]:
    """Format 1 recorded weights on standardised senses."""
    given = [
        name
        for name in ("founders", "start", "end", "direction", "centre")
        if isinstance(options.get(name), list)
    ]
    if not given or not isinstance(world := load(recipe), Encounter) or _names_code(options["basis"]):
        return {}
    basis = Genetics(world, fit_basis(world, options["basis"])).standard_basis
    return {name: Brain(world.channels, basis, options[name]) for name in given}


def _names_code(basis: Any) -> bool:
    parts = basis.values() if isinstance(basis, dict) else [basis]
    return any(isinstance(part, str) and part in ("function", "array") for part in parts)


def _basis(result: xr.Dataset, spec: Any) -> Any:
    """A user's array is saved within the brain."""
    basis = load_brain(result).basis
    arrays = [part.matrix if isinstance(part, Lookup) else None for part in basis.parts]
    if not isinstance(spec, dict):
        return spec if arrays[0] is None else arrays[0]
    return {
        action: spec[action] if array is None else array
        for action, array in zip(basis.actions, arrays, strict=False)
    }


def _model(result: xr.Dataset, made: dict[str, Any], given: Any) -> Any:
    if given is None and made["recipe"] is None:
        return _from_its_arrays(
            result, made["model"], needs_outcomes="encounters" in made.get("settings", {})
        )
    model = load(made["recipe"] if given is None else given)
    if "at" in made["model"] and "at" not in model.description:
        model = encounter_at(model, made["model"]["at"])
    then, now = (
        _without_paths(description) for description in (made["model"], datasets.request("", model)["model"])
    )
    for key in then:
        if then[key] != now.get(key):
            raise InputError(f"the model's {key} is not what it was when this result was made")
    return model


def _without_paths(description: dict[str, Any]) -> dict[str, Any]:
    return description | {"table": description.get("table", {}) | {"file": None}}


def _from_its_arrays(result: xr.Dataset, description: dict[str, Any], needs_outcomes: bool) -> Encounter:
    lacks_outcomes = needs_outcomes and "table" in description
    if (
        not description.keys() & {"arrays", "table"}
        or lacks_outcomes
        or "weights" not in result
        or "holdout_rows" in result
    ):
        raise InputError(
            "model: it was built in Python and is not all saved; pass it again, as eb.replay(result, model=...)"
        )
    sense = Listed(load_brain(result).channels, result["sense_data"].values, result["likelihood"].values)
    states, actions = (tuple(result[name].values.tolist()) for name in ("state", "action"))
    rest = {key: value for key, value in description.items() if key != "name"}
    rows = int(result["rows"]) if "rows" in result else None
    return Encounter(
        description["name"],
        states,
        actions,
        result["prior"].values,
        result["payoff"].values,
        (sense,),
        rest,
        rows=rows,
        skipped_rows=int(result.get("skipped_rows", 0)),
    )
