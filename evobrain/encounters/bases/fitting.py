"""From what a user asks for to a basis fitted to a world."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.bases.beliefs import Posterior
from evobrain.encounters.bases.custom import Custom, basis_matrix
from evobrain.encounters.bases.formulas import Formula, Gauge
from evobrain.encounters.bases.indicators import Indicators
from evobrain.encounters.bases.lookups import Lookup
from evobrain.encounters.bases.structures import Structure, fit_structure
from evobrain.encounters.cells import Cells, Intervals, Sample
from evobrain.encounters.model import Encounter
from evobrain.encounters.terms import Terms
from evobrain.errors import InputError, listing, require_whole, unknown

Part = Formula | Lookup | Posterior | Custom | Structure | Indicators

STRUCTURES = ("factors", "synergy")
FORMULAS = ("constant", "linear", "pairs", "polynomial:DEGREE", "fourier:N", "radial:N")
NAMES = ("table", "posterior", *FORMULAS, *STRUCTURES)
ORDERS = {"polynomial": limits.POLYNOMIAL_DEGREE} | dict.fromkeys(
    ("fourier", "radial", *STRUCTURES), limits.BASIS_ORDER
)
SMALL_WORLD = 256  # data; up to here the default is a table


@dataclass(frozen=True, eq=False)
class Basis:
    """One part that all actions share, or a part for each action."""

    actions: tuple[str, ...]
    parts: tuple[Part, ...]

    @property
    def shared(self) -> bool:
        return len(self.parts) == 1

    @property
    def name(self) -> str:
        if self.shared:
            return self.parts[0].name
        return ", ".join(
            f"{action}={part.name}" for action, part in zip(self.actions, self.parts, strict=True)
        )

    @property
    def spec(self) -> str | dict[str, str]:
        """The name in the form that asks for this basis again."""
        names = [part.name for part in self.parts]
        return names[0] if self.shared else dict(zip(self.actions, names, strict=True))

    def terms(self, data: NDArray) -> Terms:
        return Terms.joined([part.terms(data) for part in self.parts])

    def labels(self) -> list[str]:
        if self.shared:
            return self.parts[0].labels()
        return [
            f"{action}: {label}"
            for action, part in zip(self.actions, self.parts, strict=True)
            for label in part.labels()
        ]


def fit_basis(model: Encounter, wanted: Any = None) -> Basis:
    """`wanted` is a name, an array, a function, or a mapping from each action to one of those."""
    if not isinstance(wanted, Mapping):
        return Basis(model.actions, (_fit(model, default_basis(model) if wanted is None else wanted),))
    by_action = {str(action): part for action, part in wanted.items()}
    if set(by_action) != set(model.actions):
        raise InputError(
            f"basis: expected one for each action ({listing(model.actions)}), got: {listing(by_action)}"
        )
    return Basis(model.actions, tuple(_fit(model, by_action[action]) for action in model.actions))


def default_basis(model: Encounter) -> str:
    small = type(model.cells) is Cells and len(model.cells.data) <= SMALL_WORLD
    if model.rows is not None:  # posteriors counted from few rows would only memorise them
        return "table" if small and not model.memorised else "linear"
    return "table" if small else "posterior"


def typicality(cells: Cells) -> NDArray:
    """A weight for each cell in which every state counts equally, since a rare one may matter most."""
    return cells.typicality if isinstance(cells, Sample) else cells.likelihood.mean(axis=0)


def _fit(model: Encounter, wanted: Any) -> Part:
    if callable(wanted):
        return Custom.fit(wanted, model.channels, model.cells.data)
    if not isinstance(wanted, str):
        return _lookup(model.cells, basis_matrix(wanted, len(model.cells.data)))
    form, colon, order = (word.strip() for word in wanted.lower().partition(":"))
    if form in ORDERS and (colon or form not in STRUCTURES):
        require_whole(
            f"basis {form}:N",
            int(order) if order.isdecimal() and len(order) < 20 else order,
            1,
            ORDERS[form],
        )
    elif form not in NAMES or colon:
        raise unknown("basis", wanted, NAMES)
    if form == "table":
        return _lookup(model.cells, None)
    if form == "posterior":
        return Posterior(model.states, model.prior, model.senses)
    if form in STRUCTURES:
        return fit_structure(model, form, int(order or 0), cast(Formula, _fit(model, "linear")))

    weights = typicality(model.cells)
    readings = [] if form == "constant" else zip(model.channels, model.cells.data.T, strict=True)
    formula = Formula(
        form, int(order or 0), tuple(Gauge.fit(channel, column, weights) for channel, column in readings)
    )
    functions, terms = formula.size()
    advice = "use a smaller basis or fewer senses"
    limits.require_within(f"functions in the basis {wanted}", functions, limits.BASIS_FUNCTIONS, advice)
    limits.require_within(
        f"data x terms of the basis {wanted}",
        len(model.reference[0].data) * terms,
        limits.ARRAY_ENTRIES,
        advice,
    )
    return formula.in_own_units()


def _lookup(cells: Cells, matrix: NDArray | None) -> Lookup:
    if isinstance(cells, Sample):
        raise InputError(
            "basis: this world's sense data cannot be listed, so a table or array cannot cover them; use posterior, a formula such as linear, or a function"
        )
    if not isinstance(cells, Intervals):
        return Lookup(cells.data, None, matrix)
    known = cells.data.copy()
    known[:, cells.axis] = cells.lower
    # An interval reaches to the next unless no state explains what follows it.
    beyond = cells.sense.log_likelihood(np.nextafter(cells.upper, np.inf)[:, None])
    goes_on = (np.isfinite(beyond) & (cells.others > 0)).any(axis=0)
    return Lookup(known, cells.axis, matrix, np.where(goes_on, np.inf, cells.upper))
