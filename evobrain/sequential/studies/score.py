"""A brain's exact value in an environment."""

from typing import Any

import numpy as np
import xarray as xr

from evobrain.encounters.brain_files import brain_text, digest, load_brain
from evobrain.errors import InputError
from evobrain.results import datasets
from evobrain.sequential import policies, results
from evobrain.sequential.arena import arena_for
from evobrain.sequential.brains import scores_in
from evobrain.sequential.model import Lifetime
from evobrain.sequential.optimum import optimum


def score_lifetime(
    model: Lifetime,
    brain: Any,
    *,
    horizon: int | None = None,
    discount: float | None = None,
    sees_reward: bool | None = None,
) -> xr.Dataset:
    terms = results.given(horizon=horizon, discount=discount, sees_reward=sees_reward)
    if callable(brain) or not (brain := load_brain(brain)).memory:
        raise InputError(
            f"{model.name} is an environment, so it needs a brain that evolved in one; `compare` scores agents"
        )
    world = results.on_terms(model, **terms)
    arena, best = arena_for(world, brain.memory), optimum(world)
    (scores, unseen), blind = scores_in(brain, world, arena), arena.blind()
    policy = policies.chances_from(arena, scores[None], brain.softmax)
    fitness = float(policies.values(arena, policy)[0])
    variables = {
        **results.baselines(world, best),
        "blind": blind,
        "gap": max(best.lower - blind, 0.0),
        "fitness": fitness,
        "regret": max(best.lower - fitness, 0.0),
        **({"choice": ("memory", policy[0].argmax(axis=1))} if arena.labels else {}),
    }
    notes = [
        f"The brain has no weights for {np.count_nonzero(unseen):,} of the memories that can arise here."
    ] * bool(unseen.any())
    asked = datasets.request("score", model, settings=terms, brain=digest(brain))
    axes = {"memory": arena.labels} if arena.labels else {}
    scored = results.result(world, asked, variables, notes + results.bound_notes(best), **axes)
    return scored.assign_attrs(basis=arena.basis, brain=brain_text(brain))
