"""A brain that an option names: its scores in a world, and a record from which to make it again."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain.encounters.bases.fitting import Basis
from evobrain.encounters.brain_files import brain_text, load_brain, parse_brain
from evobrain.encounters.brains import Brain
from evobrain.encounters.model import Encounter
from evobrain.encounters.scoring import Scorer
from evobrain.errors import InputError, listing, located
from evobrain.foundations.channels import translate


@dataclass(frozen=True, eq=False)
class Named:
    brain: Brain
    scores: NDArray  # F on the world's cells, as (data, actions)
    record: Any


def named(option: str, given: Any, model: Encounter, basis: Basis) -> Named:
    """`given` is weights on `basis`, or a brain in any basis: itself, a result, a path or a file's JSON."""
    with located(option):
        if isinstance(given, Brain | xr.Dataset | str | os.PathLike | Mapping):
            is_json = isinstance(given, Mapping) and not isinstance(given, xr.Dataset)
            brain = parse_brain(json.dumps(given)) if is_json else load_brain(given)  # type: ignore[arg-type]
            record = json.loads(brain_text(brain))
        else:
            try:
                weights = np.array(given, float)
            except (TypeError, ValueError):
                raise InputError("expected a brain, or weights of shape (actions, functions)") from None
            brain, record = Brain(model.channels, basis, weights), weights.tolist()
        scores = brain.basis.terms(translate(model.cells.data, model.channels, brain.channels)).scores(
            brain.weights
        )
        if brain.actions != model.actions:
            order = Scorer(model, brain.channels, brain.basis).actions
            if len(order) != len(model.actions):
                raise InputError(f"expected a brain with the actions {listing(model.actions)}")
            scores = scores[:, np.argsort(order)]
        if not np.isfinite(scores).all():
            raise InputError("the weights are so large that the scores overflow")
    return Named(brain, scores, record)
