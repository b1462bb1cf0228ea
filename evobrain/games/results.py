"""What every result about a contest holds, and what its studies share."""

from collections.abc import Mapping
from typing import Any

import xarray as xr

from evobrain.encounters.policies import datum_labels
from evobrain.games.model import Contest
from evobrain.results import datasets


def labels(contest: Contest) -> list[str]:
    """Of the data that a strategy covers. Sampled data go by number."""
    names = datum_labels(contest.world)
    return [names[cell] if names else str(cell) for cell in contest.occurring.tolist()]


def result(
    contest: Contest,
    asked: Mapping[str, Any],
    variables: Mapping[str, Any],
    notes: list[str],
    **coordinates: Any,
) -> xr.Dataset:
    world = {
        "prior": ("state", contest.prior.copy()),
        "rival": ("state", contest.rival.copy()),
        "matrix": (("state", "action", "rival_action"), contest.payoff.copy()),
        "likelihood": (("state", "datum"), contest.likelihood.copy()),
        "probability": ("datum", contest.joint.sum(axis=0)),
    }
    names = {
        "state": contest.states,
        "datum": labels(contest),
        "action": contest.actions,
        "rival_action": contest.actions,
    }
    return datasets.dataset(
        {**variables, **world}, names | coordinates, datasets.attributes(contest, asked, notes, "contest")
    )
