"""Any brain's exact fitness, in any world."""

from typing import Any

import numpy as np
import xarray as xr

from evobrain.encounters.bases.fitting import fit_basis
from evobrain.encounters.brain_files import brain_text, digest, load_brain
from evobrain.encounters.brains import Brain
from evobrain.encounters.cells import Sample
from evobrain.encounters.lives.rules import Rule, rule_brain
from evobrain.encounters.model import Encounter
from evobrain.encounters.reading import load_encounter
from evobrain.encounters.results import encounter_result
from evobrain.encounters.scoring import Regret, Scorer
from evobrain.errors import InputError
from evobrain.evolution.deap_adapters import signature
from evobrain.files.disk import PathLike
from evobrain.files.fingerprints import fingerprint
from evobrain.files.models import ModelLike
from evobrain.results import datasets


def brain(model: ModelLike, weights: Any, basis: Any = None) -> Brain:
    """Make a brain for a world from its weights.

    Parameters
    ----------
    model : model, path or catalogue name
        The world.
    weights : array (actions, functions)
        On the functions of the basis.
    basis : str, array, function or dict, optional
        As for `evolve`.

    Returns
    -------
    Brain

    Examples
    --------
    >>> eb.brain("berries", [[1], [0]], "constant").functions
    ['1']
    """
    model = load_encounter(model)
    return Brain(model.channels, fit_basis(model, basis), weights)


def score_encounter(
    model: ModelLike, brain: Brain | xr.Dataset | PathLike | Rule, *, at: Any = None
) -> xr.Dataset:
    model = load_encounter(model, at)
    brain, asked, held = examined(brain, model)
    scorer = Scorer(model, brain.channels, brain.basis)
    regret, unseen = scorer.regret_of(brain), scorer.share(brain.unseen)
    variables = {
        "fitness": scorer.solution.optimum - regret.value,
        **regret_figures(scorer, regret),
        "unseen": unseen,
        **holdout_figures(model, brain, "holdout_fitness"),
        "choice": ("datum", scorer.choice(brain.weights)),
    }
    notes = [
        f"In {100 * unseen:.3g}% of encounters the brain meets sense data that it has no weights for."
    ] * (unseen > 0)
    scored = encounter_result(model, None, datasets.request("score", model, **asked), variables, notes)
    return scored.assign_attrs(held)


def examined(
    given: Brain | xr.Dataset | PathLike | Rule, model: Encounter
) -> tuple[Brain, dict[str, Any], dict[str, str]]:
    """The brain, what a request records of it, and the attributes that hold it. Files hold no code, so no rule."""
    if callable(given):
        return (
            rule_brain(given, model),
            {"rule": signature(given), "code": {"brain": fingerprint(given)}},
            {"basis": "rule"},
        )
    brain = load_brain(given)
    if brain.memory:
        raise InputError(f"this brain evolved in an environment, and {model.name} is none")
    return brain, {"brain": digest(brain)}, {"basis": brain.basis.name, "brain": brain_text(brain)}


def regret_figures(scorer: Scorer, regret: Regret) -> dict[str, Any]:
    sampled = {"regret_error": regret.error, "regret_interval": ("bound", np.array(regret.interval))}
    return {
        "regret": regret.value,
        **(sampled if isinstance(scorer.cells, Sample) else {}),
        "tolerance": scorer.solution.tolerance,
        "converged": regret.interval[1] <= scorer.solution.tolerance,
    }


def holdout_figures(model: Encounter, brain: Brain, name: str) -> dict[str, float]:
    if model.holdout is None:
        return {}
    scorer = Scorer(model.holdout, brain.channels, brain.basis)
    fitness = scorer.solution.optimum - scorer.regret_of(brain).value
    return {name: fitness, "holdout_unseen": scorer.share(brain.unseen)}
