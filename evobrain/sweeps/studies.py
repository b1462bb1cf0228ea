"""What sweeps and replays need to know of the studies: which take a model, and by what keywords."""

import inspect
from collections.abc import Callable
from typing import Any

import evobrain
from evobrain.errors import unknown
from evobrain.results.topics import BY_STUDY
from evobrain.routing import score, solve
from evobrain.sequential.studies.score import score_lifetime
from evobrain.sequential.studies.solve import solve_lifetime

WITHOUT_A_MODEL = {"compare", "intelligence", "evolve_learner", "hopfield", "needs", "sentences"}
WITHOUT_A_MODEL |= {"weakness", "stack", "propositions", "arithmetic"}
OF_ONE_RUN = ("checkpoint", "checkpoint_seconds", "halloffame")  # runs would overwrite one another's
OF_A_MODEL = [name for name in BY_STUDY if name not in (*WITHOUT_A_MODEL, "sweep", "verify")]


def study_named(name: str) -> Callable[..., Any]:
    """A result's provenance names the public function that made it."""
    if name not in BY_STUDY:
        raise unknown("study", name, BY_STUDY)
    return getattr(evobrain, name)


def option_names(study: Callable[..., Any]) -> set[str] | None:
    """The keywords that a study takes after its model, or None if it takes any."""
    if study is solve:  # which takes no seed
        return {"at", *(option_names(solve_lifetime) or ())}
    if study is score:
        return {"at", *(option_names(score_lifetime) or ())}
    accepted = inspect.signature(study).parameters
    rest = [name for name, parameter in accepted.items() if parameter.kind is parameter.VAR_KEYWORD]
    if rest not in ([], ["table"]):  # the keywords for a table do not apply to a model
        return None
    return accepted.keys() - {
        *rest,
        *OF_ONE_RUN,
        "model" if "model" in accepted else next(iter(accepted), ""),
    }


def call(study: Callable[..., Any], model: Any, options: dict[str, Any]) -> Any:
    """A study of a brain takes that first, and then the model."""
    rest = dict(options)
    return study(rest.pop("brain"), model, **rest) if "brain" in rest else study(model, **rest)
