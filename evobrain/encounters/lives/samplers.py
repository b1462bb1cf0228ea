"""A world given as a Python function that draws encounters."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.bases.fitting import Basis
from evobrain.encounters.model import Encounter
from evobrain.encounters.senses import Listed
from evobrain.errors import InputError, listing, located
from evobrain.foundations.channels import Channel, encode, plain_text

Draw = Callable[[np.random.Generator, int], Any]  # -> ({sense: readings}, {action: payoffs})

BATCH = 2**14  # encounters drawn at once


@dataclass(frozen=True, eq=False)
class Sampler:
    function: Draw
    channels: tuple[Channel, ...]
    actions: tuple[str, ...]

    @classmethod
    def of(cls, function: Draw, rng: np.random.Generator) -> "Sampler":
        """The senses, their levels and the actions are those of a first batch."""
        readings, payoffs = _called(function, rng, BATCH)
        channels = []
        for name, column in readings.items():
            numeric = np.asarray(column).dtype.kind in "iuf"
            levels = {plain_text(str(level)) for level in np.ravel(column).tolist() if level is not None} - {
                ""
            }
            channels.append(Channel(str(name), None if numeric else tuple(sorted(levels))))
        return cls(function, tuple(channels), tuple(map(str, payoffs)))

    def draw(self, rng: np.random.Generator, count: int) -> tuple[NDArray, NDArray]:
        """Sense data (count, channels), and what each action would earn (count, actions)."""
        readings, payoffs = _called(self.function, rng, count)
        with located("sampler"):
            data = encode(self.channels, readings, allow_unseen=True)
            if len(data) != count:
                raise InputError(f"asked for {count:,} encounters, it gave readings for {len(data):,}")
            if tuple(map(str, payoffs)) != self.actions:
                raise InputError(f"expected the actions {listing(self.actions)}, got {listing(payoffs)}")
            try:
                values = np.column_stack(
                    [np.broadcast_to(np.asarray(x, float), count) for x in payoffs.values()]
                )
            except (TypeError, ValueError):
                raise InputError(f"expected one payoff or {count:,} for each action") from None
            if not np.all(np.abs(values) <= limits.MAGNITUDE):
                raise InputError(f"expected finite payoffs of sizes up to {limits.MAGNITUDE:g}")
        return data, values

    def outline(self, name: str, data: NDArray) -> Encounter:
        """A world of those sense data with nothing at stake, to which a basis can be fitted."""
        sense = Listed(self.channels, data, np.full((1, len(data)), 1 / len(data)))
        return Encounter(
            name, ("any",), self.actions, np.ones(1), np.zeros((1, len(self.actions))), (sense,), {}
        )

    def lived(self, basis: Basis, weights: NDArray, encounters: int, rng: np.random.Generator) -> NDArray:
        """Each brain's mean payoff over its own encounters."""
        totals, everything = np.zeros(len(weights)), len(weights) * encounters
        for first in range(0, everything, BATCH):
            rows = np.arange(min(BATCH, everything - first))
            # Shuffled, since a sampler may return its encounters sorted by state.
            brains = rng.permutation(first // encounters + (first % encounters + rows) // encounters)
            data, values = self.draw(rng, len(rows))
            earned = values[rows, basis.terms(data).choices(weights, brains)]
            totals += np.bincount(brains, earned, len(weights))
        return totals / encounters


def _called(function: Draw, rng: np.random.Generator, count: int) -> tuple[Any, Any]:
    made = function(rng, count)
    if not (
        isinstance(made, tuple | list)
        and len(made) == 2
        and all(hasattr(part, "keys") and len(part.keys()) for part in made)
    ):
        raise InputError("sampler: expected it to return ({sense: readings}, {action: payoffs})")
    return dict(made[0].items()), dict(made[1].items())
