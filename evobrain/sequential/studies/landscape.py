"""The landscape of the brains over some features of their history."""

from typing import Any

import numpy as np
import xarray as xr

from evobrain.files.models import ModelLike
from evobrain.landscapes.verdicts import SINGLE, TRAPPED, UNKNOWN
from evobrain.results import datasets
from evobrain.sequential import local_optima, results, taxonomy
from evobrain.sequential.arena import arena_for
from evobrain.sequential.optimum import optimum
from evobrain.sequential.reading import load_lifetime


def lifetime_landscape(
    model: ModelLike,
    basis: Any = None,
    *,
    horizon: int | None = None,
    discount: float | None = None,
    sees_reward: bool | None = None,
) -> xr.Dataset:
    """The value of every table brain in an environment, and the peaks among them."""
    model = load_lifetime(model)
    terms = results.given(horizon=horizon, discount=discount, sees_reward=sees_reward)
    lived = results.on_terms(model, **terms)
    arena = arena_for(lived, "memoryless" if basis is None else basis)
    (choices, values, peaks), best = local_optima.survey(arena), optimum(lived)
    lesser = local_optima.unequal(arena, choices[peaks])
    # Separate peaks of equal height are no trap, but no single peak either.
    verdict = SINGLE if len(peaks) == 1 else TRAPPED if lesser else UNKNOWN
    variables = {
        **results.baselines(lived, best),
        "verdict": np.array(verdict, object),
        "complete": True,
        "peak_count": float(len(peaks)),
        "peaks_found": len(peaks),
        "basis_optimum": values[peaks[0]],
        "single_peak": taxonomy.single_peak(lived) and not arena.basis.startswith("history"),
        "peaks": ("peak", values[peaks]),
        "peak_choice": (("peak", "memory"), arena.taken(choices[peaks])),
        "policy_value": ("policy", values),
        "changes": ("policy", (choices != choices[peaks[0]]).sum(axis=1)),
        "peak_policy": ("peak", peaks),
    }
    asked = datasets.request("landscape", model, settings={"basis": arena.basis, **terms})
    found = results.result(lived, asked, variables, results.bound_notes(best), memory=arena.labels)
    return found.assign_attrs(basis=arena.basis)
