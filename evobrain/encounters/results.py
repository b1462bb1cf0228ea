"""What every result about an encounter holds: the world, its baselines and its notes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from evobrain.encounters.brain_files import brain_text
from evobrain.encounters.brains import Brain
from evobrain.encounters.cells import Intervals, Sample
from evobrain.encounters.model import Encounter
from evobrain.encounters.policies import datum_labels
from evobrain.encounters.scoring import optimum_error
from evobrain.results.datasets import BOUNDS, attributes, dataset


def encounter_result(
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
        described |= {"basis": brain.basis.name, "brain": brain_text(brain, with_weights=False)}
    return dataset({**_baselines(model), **variables, **world}, names | coordinates, described)


def _baselines(model: Encounter) -> dict[str, Any]:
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
