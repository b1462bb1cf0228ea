"""The best possible brain."""

from typing import Any

import numpy as np
import xarray as xr

from evobrain.encounters.bases.fitting import fit_basis
from evobrain.encounters.brains import Brain
from evobrain.encounters.policies import describe
from evobrain.encounters.reading import load_encounter
from evobrain.encounters.results import encounter_result
from evobrain.encounters.studies.score import holdout_figures
from evobrain.files.models import ModelLike
from evobrain.results import datasets


def solve_encounter(model: ModelLike, *, at: Any = None) -> xr.Dataset:
    """G, the posteriors, the optimal policy, and the optimum between the blind and perfect-information values."""
    model = load_encounter(model, at)
    brain = Brain(model.channels, fit_basis(model, "posterior"), model.payoff.T)  # (2.9)
    choice = model.solution.choice
    policy = describe(model, choice)
    with np.errstate(invalid="ignore"):  # a datum that never occurs has no posterior
        posterior = (model.prior[:, None] * model.cells.likelihood / model.chances).T
    variables = {
        **holdout_figures(model, brain, "holdout_fitness"),
        "posterior": (("datum", "state"), posterior),
        "choice": ("datum", choice),
        "policy": ("rule", np.array(list(policy.rules.values()), object)),
    }
    solved = encounter_result(
        model, brain, datasets.request("solve", model), variables, [], rule=list(policy.rules)
    )
    return solved.assign_attrs(policy_in_words="\n".join(policy.sentences))
