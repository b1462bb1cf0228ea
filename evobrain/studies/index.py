"""The studies of a model that sweeps and replays can name."""

import inspect
from collections.abc import Callable
from typing import Any

from evobrain.studies.beliefs import implied_prior, wrong_prior
from evobrain.studies.comparing import compare
from evobrain.studies.controlling import control
from evobrain.studies.dynamics import fixation, replicator
from evobrain.studies.ess import ess
from evobrain.studies.evolve import OPTIONS, evolve
from evobrain.studies.examining import intelligence
from evobrain.studies.learning import evolve_learner
from evobrain.studies.lifetimes import classify, solve_lifetime
from evobrain.studies.optimising import hopfield
from evobrain.studies.routing import landscape, solve
from evobrain.studies.scanning import rays, scan
from evobrain.studies.score import score
from evobrain.studies.wanting import needs, sentences
from evobrain.studies.worth import sense_worth

# By the name that a result's provenance gives
STUDIES: dict[str, Callable[..., Any]] = {
    study.__name__: study
    for study in (
        evolve,
        solve,
        landscape,
        control,
        classify,
        rays,
        scan,
        score,
        ess,
        replicator,
        fixation,
        wrong_prior,
        implied_prior,
        sense_worth,
    )
}


WITHOUT_A_MODEL: dict[str, Callable[..., Any]] = {
    study.__name__: study for study in (compare, intelligence, evolve_learner, hopfield, needs, sentences)
}


def option_names(study: Callable[..., Any]) -> set[str] | None:
    """The keywords that a study takes after its model, or None if it takes any."""
    if study is evolve:
        return OPTIONS
    if study is solve:  # which takes no seed
        return option_names(solve_lifetime)
    accepted = inspect.signature(study).parameters
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values()):
        return None
    return accepted.keys() - {"model" if "model" in accepted else next(iter(accepted), "")}


def call(study: Callable[..., Any], model: Any, options: dict[str, Any]) -> Any:
    """A study of a brain takes that first, and then the model."""
    rest = dict(options)
    return study(rest.pop("brain"), model, **rest) if "brain" in rest else study(model, **rest)
