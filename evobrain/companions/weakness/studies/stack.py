"""Multilayer learning, from the foot of a stack to its top."""

import numpy as np
import xarray as xr

from evobrain.companions.weakness.reading import TaskLike, read_task_file
from evobrain.companions.weakness.results import checked_budget, result, stored
from evobrain.companions.weakness.search import BUDGET
from evobrain.companions.weakness.stack import Layer, Learned, climb
from evobrain.companions.weakness.task import PROXIES
from evobrain.errors import InputError, located, unknown


def stack(task: TaskLike, *, proxy: str = "weakest", budget: int = BUDGET) -> xr.Dataset:
    """Learn each of a file's [[layers]] in the vocabulary that the policy below it induces.

    An over-constrained layer discards the fewest correct states that leave it a policy.

    Parameters
    ----------
    task : Task, path or dict
        A task, a TOML file, or a dict laid out like one.
    proxy : str
        "weakest" or "shortest": which correct policy each layer takes, unless it is given one.
    budget : int
        The steps allowed for each search. Past it, the result is the best found, with a bound.

    Returns
    -------
    xarray.Dataset
    """
    file, budget = read_task_file(task), checked_budget(budget)
    if not isinstance(proxy, str) or proxy not in PROXIES:
        raise unknown("proxy", proxy, PROXIES)
    with located(file.name):
        if not file.layers:
            raise InputError("expected [[layers]], each with the states that are its inputs and outputs")
        learned = list(climb(file.vocabulary, file.layers, proxy, budget))
    states, broken = file.vocabulary.states, [bool(step.discarded) or step.policy is None for step in learned]
    programs = [
        (number, name, bool((step.policy or 0) >> place & 1))
        for number, step in enumerate(learned)
        for place, name in enumerate(step.vocabulary.programs)
    ]
    layer_of, names, in_policy = map(np.array, zip(*programs, strict=True))
    variables = {
        "over_constrained": any(broken),
        "splintered": ("layer", np.array(broken)),
        "vocabulary_size": ("layer", np.bincount(layer_of)),
        "weakness": ("layer", stored([step.weakness for step in learned])),
        "utility": ("layer", stored([step.utility for step in learned])),
        "proved": ("layer", np.array([step.proved for step in learned])),
        "role": (
            ("layer", "state"),
            [_roles(states, *pair) for pair in zip(file.layers, learned, strict=False)],
        ),
        "program_name": ("program", names),
        "program_layer": ("program", layer_of),
        "in_policy": ("program", in_policy),
    }
    notes = []
    if learned[-1].policy is None:
        notes.append(
            f"Layer {len(learned) - 1} has no policy even after splintering, so the stack ends there."
        )
    if not all(step.proved for step in learned):
        notes.append(
            "The budget ran out: where a layer is not proved, its policy and collective are only the best found, and its utility is a lower bound."
        )
    coordinates = {"layer": np.arange(len(learned)), "state": states}
    return result("stack", file, {"proxy": proxy, "budget": budget}, variables, coordinates, notes)


def _roles(states: tuple[str, ...], layer: Layer, learned: Learned) -> list[str]:
    present = dict.fromkeys(learned.vocabulary.states, "unseen")
    roles = present | dict.fromkeys(layer.wrong & present.keys(), "wrong")
    for role, some in (("correct", learned.kept), ("discarded", learned.discarded)):
        roles |= dict.fromkeys(learned.vocabulary.states_of(some), role)
    return [roles.get(state, "gone") for state in states]
