"""Any decision rule as a brain, so that the one equation (2.4) scores it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.bases.custom import Custom
from evobrain.encounters.bases.fitting import Basis
from evobrain.encounters.brains import Brain
from evobrain.encounters.model import Encounter
from evobrain.errors import InputError, located
from evobrain.foundations.channels import Channel

Rule = Callable[[dict[str, NDArray]], Any]


def rule_brain(rule: Rule, world: Encounter) -> Brain:
    """Its basis has a function for each action, which is 1 where the rule takes it."""
    actions = Channel("action", world.actions)

    def taken(readings: dict[str, NDArray]) -> dict[str, NDArray]:
        count, answer = max(map(len, readings.values()), default=1), rule(readings)
        with located("rule: expected it to return names of actions"):
            chosen = actions.encode(answer, allow_unseen=False)
            if np.isnan(chosen).any():
                raise InputError("got nothing for some data")
            if np.ndim(answer) and len(chosen) != count:
                raise InputError(f"got {len(chosen):,} for {count:,} data")
        return {name: np.broadcast_to(chosen == code, count) for code, name in enumerate(world.actions)}

    basis = Basis(world.actions, (Custom(world.channels, world.actions, taken),))
    return Brain(world.channels, basis, np.eye(len(world.actions)))
