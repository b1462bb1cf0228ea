"""What every result holds: the world, its yardsticks, notes and provenance."""

import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from evobrain.encounters.brains import Brain
from evobrain.encounters.cells import Intervals, Sample
from evobrain.encounters.model import Encounter
from evobrain.encounters.policies import datum_labels
from evobrain.encounters.scoring import optimum_error
from evobrain.files.brains import basis_text
from evobrain.files.results import FORMAT
from evobrain.files.versions import versions

Progress = Callable[[int, int], None]  # called with how much is done, and the most that there is to do

BOUNDS = ("low", "high")  # along `bound`, in an interval


def request(study: str, model: Any, **details: Any) -> dict[str, Any]:
    """Everything that decides a result, as it reads back from JSON."""
    record = {
        "study": study,
        "model": model and {"name": model.name, **_digest(model), **model.description},
        "recipe": model and model.recipe and dict(sorted(model.recipe.items())),
        **details,
    }
    return json.loads(json.dumps(record, default=_plain))


def _digest(model: Any) -> dict[str, str]:
    """A model with no recipe is known only by its numbers."""
    return {"sha256": model.digest} if isinstance(model, Encounter) and model.recipe is None else {}


def _plain(value: Any) -> Any:
    return (
        value.tolist() if isinstance(value, np.generic | np.ndarray) else str(value)
    )  # a Fraction or a Path


def result(
    model: Encounter,
    brain: Brain | None,
    asked: Mapping[str, Any],
    variables: Mapping[str, Any],
    notes: list[str],
    **coordinates: Any,
) -> xr.Dataset:
    cells, labels = model.cells, datum_labels(model)
    world: dict[str, Any] = {
        "prior": ("state", model.prior.copy()),
        "payoff": (("state", "action"), model.payoff.copy()),
        "likelihood": (("state", "datum"), cells.likelihood.copy()),
        "probability": ("datum", model.chances.copy()),
        "sense_data": (("datum", "sense"), cells.data.copy()),
        "numeric": ("sense", np.array([channel.levels is None for channel in model.channels], bool)),
        "G": (("datum", "action"), model.solution.G.copy()),
        "optimal_choice": ("datum", model.solution.choice),
    }
    if isinstance(cells, Intervals):
        sense = {"sense": model.channels[cells.axis].name}
        world |= {
            "lower": ("datum", cells.lower.copy(), sense),
            "upper": ("datum", cells.upper.copy(), sense),
        }
    names = {
        "state": model.states,
        "action": model.actions,
        "sense": [channel.name for channel in model.channels],
        **({"datum": labels} if labels else {}),
        **({"bound": BOUNDS} if "regret_interval" in variables else {}),
    }
    described = attributes(model, asked, _world_notes(model, own_optimum="optimum" in variables) + notes)
    if brain:
        world["weights"] = (("action", "function"), brain.weights)
        names["function"] = labels if labels and brain.basis.name == "table" else brain.functions
        described |= {"basis": brain.basis.name, "brain": basis_text(brain.channels, brain.basis)}
    return dataset({**_yardsticks(model), **variables, **world}, names | coordinates, described)


def storable_seed(seed: int) -> int | str:
    """netCDF has no integers beyond 64 bits."""
    return seed if seed < 2**63 else str(seed)


def attributes(model: Any, asked: Mapping[str, Any], notes: list[str], kind: str = "") -> dict[str, str]:
    """`model` is a model or, for a study without one, a name. `kind` marks a contest or an environment."""
    return {
        "study": asked["study"],
        "model": model if isinstance(model, str) else model.name,
        **({"kind": kind} if kind else {}),
        "notes": "\n".join(notes),
        "provenance": json.dumps({**asked, "versions": versions(), "format": FORMAT}, ensure_ascii=False),
    }


def dataset(
    variables: Mapping[str, Any], coordinates: Mapping[str, Any], attributes: Mapping[str, str]
) -> xr.Dataset:
    """xr.Dataset(...) from parts made ready, since its own conversions outlast a short run.

    A coordinate given as a list or tuple holds labels.
    """
    indexes = {
        name: xr.indexes.PandasIndex(
            pd.Index(labels, dtype=object) if isinstance(labels, list | tuple) else labels, name
        )
        for name, labels in coordinates.items()
    }
    axes = {name: index.create_variables()[name] for name, index in indexes.items()}
    arrays = {
        name: _variable(*value) if isinstance(value, tuple) else _variable((), value)
        for name, value in variables.items()
    }
    return xr.Dataset(arrays, xr.Coordinates(axes, indexes), attributes)


def _variable(dimensions: Any, values: Any, attributes: Any = None) -> xr.Variable:
    return xr.Variable(dimensions, np.asarray(values), attributes, fastpath=True)


def _yardsticks(model: Encounter) -> dict[str, Any]:
    cells, solution = model.reference
    figures: dict[str, Any] = {
        "optimum": solution.optimum,
        "blind": solution.blind,
        "perfect_information": solution.perfect_information,
        "gap": solution.gap,
    }
    if isinstance(cells, Sample):
        figures["optimum_error"] = optimum_error(model)
    if model.rows is not None:
        figures |= {"rows": model.rows, "memorised": model.memorised}
    if model.skipped_rows:
        figures["skipped_rows"] = model.skipped_rows
    if model.holdout is not None:
        blind = float(model.holdout.prior @ model.payoff[:, solution.blind_action])
        figures |= {"holdout_rows": model.holdout.rows, "holdout_blind": blind}
    return figures


def _world_notes(model: Encounter, own_optimum: bool) -> list[str]:
    cells, solution = model.reference
    notes = list(model.notes)
    if isinstance(cells, Sample):
        notes.append(
            f"These sense data cannot be listed, so values are quasi-Monte Carlo estimates from {len(cells.data):,} points, with standard errors."
        )
    if isinstance(cells, Intervals) and solution.least_regret > 1e-6 * solution.gap:
        notes.append(
            f"Readings of {model.channels[cells.axis].name} that call for different actions round to the same float at an end of its range, which costs any brain {solution.least_regret:.3g}. Measure it from that end, or take its logarithm."
        )
    if model.memorised:
        advice = "The hold-out figures show" if model.holdout else "Set holdout in [table] to see"
        notes.append(
            f"The {model.rows:,} rows hold {len(cells.data):,} distinct data, so the optimum is in-sample memorisation. {advice} what carries over to new rows."
        )
    if not solution.senses_matter and not own_optimum:
        notes.append(
            f"The senses are worth nothing here: no brain beats always choosing {model.actions[solution.blind_action]}."
        )
    return notes
