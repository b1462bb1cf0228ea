"""Any brain's exact fitness, in any world."""

from typing import Any

import xarray as xr

from evobrain.encounters.bases.fitting import fit_basis
from evobrain.encounters.brains import Brain
from evobrain.encounters.cells import Sample
from evobrain.encounters.data import translate
from evobrain.encounters.model import Encounter
from evobrain.encounters.scoring import Scorer
from evobrain.files.brains import digest
from evobrain.files.models import ModelLike, load
from evobrain.files.results import PathLike, load_brain
from evobrain.studies import datasets


def brain(model: ModelLike, weights: Any, basis: Any = None) -> Brain:
    """A brain for this world with those weights, of shape (actions, functions)."""
    model = load(model)
    return Brain(model.channels, fit_basis(model, basis), weights)


def score(brain: Brain | xr.Dataset | PathLike, model: ModelLike) -> xr.Dataset:
    """The fitness and regret of a brain (or a result's best, or a saved one) in a world.

    The world may be another than the brain's own: senses, levels and actions match by name.
    """
    brain, model = load_brain(brain), load(model)
    scorer = Scorer(model, brain.channels, brain.basis)
    regret = float(scorer.regrets(brain.weights[None])[0])
    unseen = _unseen_share(model, brain)
    variables = {
        "fitness": scorer.solution.optimum - regret,
        **regret_figures(scorer, brain, regret),
        "unseen": unseen,
        **holdout_figures(model, brain, "holdout_fitness"),
        "choice": ("datum", scorer.choice(brain.weights)),
    }
    notes = [
        f"In {100 * unseen:.3g}% of encounters the brain meets sense data that it has no weights for."
    ] * (unseen > 0)
    scored = datasets.result(
        model, None, datasets.request("score", model, brain=digest(brain)), variables, notes
    )
    return scored.assign_attrs(basis=brain.basis.name)


def regret_figures(scorer: Scorer, brain: Brain, regret: float) -> dict[str, Any]:
    sampled = {"regret_error": scorer.regret_error(brain.weights)} if isinstance(scorer.cells, Sample) else {}
    return {
        "regret": regret,
        **sampled,
        "tolerance": scorer.solution.tolerance,
        "converged": regret <= scorer.solution.tolerance,
    }


def holdout_figures(model: Encounter, brain: Brain, name: str) -> dict[str, float]:
    if model.holdout is None:
        return {}
    scorer = Scorer(model.holdout, brain.channels, brain.basis)
    fitness = scorer.solution.optimum - scorer.regrets(brain.weights[None])[0]
    return {name: fitness, "holdout_unseen": _unseen_share(model.holdout, brain)}


def _unseen_share(model: Encounter, brain: Brain) -> float:
    return float(
        model.chances[brain.unseen(translate(model.cells.data, model.channels, brain.channels))].sum()
    )
