"""The studies of a model that sweeps and replays can name."""

import inspect
from collections.abc import Callable
from typing import Any

from evobrain.studies.beliefs import wrong_prior
from evobrain.studies.dynamics import fixation, replicator
from evobrain.studies.ess import ess
from evobrain.studies.evolve import OPTIONS, evolve
from evobrain.studies.score import score
from evobrain.studies.solve import solve
from evobrain.studies.worth import sense_worth

# By the name that a result's provenance gives
STUDIES: dict[str, Callable[..., Any]] = {
    study.__name__: study
    for study in (evolve, solve, score, ess, replicator, fixation, wrong_prior, sense_worth)
}


def option_names(study: Callable[..., Any]) -> set[str] | None:
    """The keywords that a study takes after its model, or None if it takes any."""
    if study is evolve:
        return OPTIONS
    accepted = inspect.signature(study).parameters
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values()):
        return None
    return set(list(accepted)[1:])
