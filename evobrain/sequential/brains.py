"""A brain of an environment as a Brain, which can be saved, scored and asked to act.

Its one sense, `memory`, is the label of what it has kept of its history. A bandit's brain reads the
features of each arm instead.
"""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain.encounters.bases.fitting import Basis
from evobrain.encounters.bases.formulas import Formula, Gauge
from evobrain.encounters.bases.lookups import Lookup
from evobrain.encounters.brain_files import load_brain
from evobrain.encounters.brains import Brain
from evobrain.errors import InputError, listing, located
from evobrain.foundations.channels import Channel, encode
from evobrain.sequential import policies
from evobrain.sequential.arena import Arena
from evobrain.sequential.model import Lifetime


def readings_in(model: Lifetime, arena: Arena) -> dict[str, Any]:
    """What a brain reads at each memory."""
    if arena.labels:
        return {"memory": list(arena.labels)}
    return {
        f"{arm}: {name}": arena.values[:, a, f]
        for a, arm in enumerate(model.actions)
        for f, name in enumerate(arena.functions)
    }


def brain_of(model: Lifetime, arena: Arena, genes: NDArray, softmax: bool) -> Brain:
    actions = len(model.actions)
    if not arena.labels:
        channels = tuple(Channel(name, None) for name in readings_in(model, arena))
        part = Formula(
            "linear", 0, tuple(Gauge(channel, np.zeros(0), origin=0.0, unit=1.0) for channel in channels)
        )
        weights = np.c_[np.zeros(actions), np.kron(np.eye(actions), genes)]
        return Brain(channels, Basis(model.actions, (part,)), weights, softmax, arena.basis)
    matrix, weights = None if arena.is_table else arena.values[:, 0].copy(), genes.reshape(actions, -1)
    if arena.substitutes is not None:  # a table of what it does, so that it never names a forbidden action
        matrix, weights = None, np.log(np.maximum(policies.chances(arena, genes[None], softmax)[0].T, 1e-300))
    lookup = Lookup(np.arange(len(arena.labels), dtype=float)[:, None], None, matrix)
    return Brain(
        (Channel("memory", arena.labels),), Basis(model.actions, (lookup,)), weights, softmax, arena.basis
    )


def scores_in(brain: Brain, model: Lifetime, arena: Arena) -> tuple[NDArray, NDArray]:
    """F as (memories, actions), and the memories that the brain has no weights for."""
    if brain.actions != model.actions:
        raise InputError(
            f"expected a brain with the actions {listing(model.actions)}, got {listing(brain.actions)}"
        )
    data = encode(brain.channels, readings_in(model, arena), allow_unseen=True)
    return brain.basis.terms(data).scores(brain.weights), brain.unseen(data)


def founding_genes(given: Any, model: Lifetime, arena: Arena, softmax: bool) -> tuple[NDArray, list[Any]]:
    """From a brain or its weights: the genes, at the size of a random founder's, and a record of the weights."""
    with located("founders"):
        if isinstance(given, Brain | xr.Dataset | str | os.PathLike | Mapping):
            brain = load_brain(given)  # type: ignore[arg-type]
            if (
                brain.memory != arena.basis
                or scores_in(brain, model, arena)[1].any()
                or (
                    arena.labels
                    and (brain.channels[0].levels != arena.labels or brain.weights.size != arena.genes)
                )
            ):
                raise InputError(
                    f"expected a brain with this environment's memories in the basis {arena.basis}"
                )
            given = brain.weights if arena.labels else brain.weights[0, 1 : 1 + arena.genes]
        try:
            genes = np.array(given, float).ravel()
        except (TypeError, ValueError):
            raise InputError("expected a brain, or its weights") from None
        if (
            np.shape(given)
            != (shape := (len(model.actions), len(arena.functions)) if arena.labels else (arena.genes,))
            or not np.isfinite(genes).all()
        ):
            raise InputError(f"expected finite weights of shape {shape}")
    size = 1.0 if softmax else np.linalg.norm(genes) / np.sqrt(len(genes)) or 1.0
    return genes / size, genes.reshape(shape).tolist()
