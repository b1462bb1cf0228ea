"""A brain: weights over a basis."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.bases.beliefs import Posterior
from evobrain.encounters.bases.custom import Custom
from evobrain.encounters.bases.fitting import Basis
from evobrain.encounters.bases.formulas import Formula
from evobrain.encounters.bases.lookups import Lookup
from evobrain.encounters.bases.structures import Structure
from evobrain.encounters.terms import Terms
from evobrain.errors import InputError
from evobrain.foundations.channels import UNSEEN, Channel, encode, positions
from evobrain.foundations.probability import softmax_chances
from evobrain.foundations.randomness import resolve_seed


@dataclass(frozen=True, eq=False)
class Brain:
    """Weights over a basis. It takes the action with the highest score F, or chooses by softmax.

    Get one from `brain` or `load_brain`. `act` and `chances` say what it does.

    Parameters
    ----------
    channels : tuple
        The senses that it reads, each with a `name` and any `levels`.
    basis : Basis
        Its functions of the sense data. `functions` lists their names.
    weights : array (actions, functions)
        F is these times the functions.
    softmax : bool
        Whether it takes each action with a chance in proportion to exp F.
    memory : str
        For a brain of an environment, what it keeps of its history, such as history:1.

    Examples
    --------
    >>> brain = eb.load_brain(eb.solve("berries"))
    >>> brain.actions == eb.load("berries").actions
    True
    """

    channels: tuple[Channel, ...]
    basis: Basis
    weights: NDArray = field(repr=False)  # (actions, functions)
    softmax: bool = False  # whether it takes each action with a chance in proportion to exp F
    memory: str = ""  # for a brain of an environment, what it keeps of its history, such as history:1

    def __post_init__(self) -> None:
        shape = len(self.actions), len(self.functions)
        weights = np.array(self.weights, float)
        if weights.shape != shape or not np.isfinite(weights).all():
            raise InputError(f"weights: expected finite numbers of shape {shape} (actions, functions)")
        object.__setattr__(self, "weights", weights)

    def __repr__(self) -> str:
        return f"Brain(actions={self.actions}, basis={self.basis.name!r}, functions={self.weights.shape[1]})"

    @property
    def actions(self) -> tuple[str, ...]:
        return self.basis.actions

    @property
    def functions(self) -> list[str]:
        return self.basis.labels()

    def act(self, readings: Any, *, allow_unseen: bool = False, seed: int | None = None) -> NDArray:
        """The name of the action taken on each datum of {sense: readings} or of a DataFrame.

        A datum that the brain has no weights for is an error, unless `allow_unseen`. A softmax brain
        draws its actions, and `seed` fixes them.
        """
        terms, names = self._terms(readings, allow_unseen), np.array(self.actions, object)
        if not self.softmax:
            return names[terms.choices(self.weights[None])]
        scores = terms.scores(self.weights)
        return names[
            (scores + np.random.default_rng(resolve_seed(seed)).gumbel(size=scores.shape)).argmax(axis=1)
        ]

    def chances(self, readings: Any, *, allow_unseen: bool = False) -> NDArray:
        """The chance of each action on each datum, as (data, actions)."""
        terms = self._terms(readings, allow_unseen)
        if self.softmax:
            return softmax_chances(terms.scores(self.weights))
        return np.eye(len(self.actions))[terms.choices(self.weights[None])]

    def _terms(self, readings: Any, allow_unseen: bool) -> Terms:
        data = encode(self.channels, readings, allow_unseen)
        if not allow_unseen and (unseen := self.unseen(data)).any():
            raise InputError(
                f"datum {unseen.argmax() + 1} holds something that never occurred in this brain's world, so it has no weights for it; allow unseen data to act regardless"
            )
        return self.basis.terms(data)

    def unseen(self, data: NDArray) -> NDArray:
        """Which data hold something that the basis has no function for."""
        unseen = (data[:, [channel.levels is not None for channel in self.channels]] == UNSEEN).any(axis=1)
        for part in self.basis.parts:
            if isinstance(part, Structure):
                unseen, part = unseen | part.unread(data), part.formula
            if isinstance(part, Lookup):
                unseen |= part.find(data) < 0
            elif isinstance(part, Formula):
                for gauge, column in zip(part.gauges, data.T, strict=False):
                    needs_one = np.isnan(column) | (gauge.channel.levels is not None)
                    unseen |= needs_one & (positions(column[:, None], gauge.marked[:, None]) < 0)
            elif isinstance(part, Posterior):
                unseen |= part.unexplained(data)
        return unseen

    def with_functions(self, functions: Any) -> "Brain":
        """Restore the Python function (or {action: function}) that saving a basis leaves out."""
        parts = tuple(
            replace(part, function=functions if callable(functions) else functions.get(action))
            if isinstance(part, Custom)
            else part
            for action, part in zip(self.actions, self.basis.parts, strict=False)
        )
        return replace(self, basis=replace(self.basis, parts=parts))
