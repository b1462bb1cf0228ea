"""What the senses say about the state, as redundant, unique and synergistic atoms."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr

from evobrain import limits
from evobrain.companions.factors.studies.sources import load_source
from evobrain.encounters.bases.symbols import BINS
from evobrain.errors import InputError, listing, located, unknown
from evobrain.information.broja import broja
from evobrain.information.partitions import NOTHING, join, size
from evobrain.information.pid import Atom, lattice, williams_beer

MEASURES = {"williams-beer": williams_beer, "broja": broja}
NOTABLE_BIAS = 0.05  # of the information


def atoms(
    model: Any,
    *,
    senses: Sequence[str] | None = None,
    measure: str = "williams-beer",
    bins: int = BINS,
    **table: Any,
) -> xr.Dataset:
    """Compute the partial information decomposition (PID) of what up to four senses say about the state.

    Parameters
    ----------
    model : model or table
        An encounter, or a table with `state` naming a column.
    senses : list of str, optional
        The senses to use; by default all.
    measure : str
        "williams-beer" (their I_min), or "broja" for two senses.
    bins : int
        The number of ranges into which a continuous measurement is cut.
    **table
        As for `factors`.

    Returns
    -------
    xarray.Dataset
        Each atom, in bits.
    """
    if (measure := str(measure).lower()) not in MEASURES:
        raise unknown("measure", measure, MEASURES)
    source = load_source(model, senses, bins, **table)
    rows, state, names = source.sensed.rows, source.sensed.state, source.sensed.names
    with located(source.name):
        if state is None:
            raise InputError(
                f"expected `state` to name the column that the senses tell about: {listing(names)}"
            )
        limits.require_within("senses", len(names), limits.ATOM_SENSES, f"choose among {listing(names)}")
        if measure == "broja" and len(names) != 2:
            raise InputError(f"the measure broja is for two senses, got: {listing(names)}")
        bits = MEASURES[measure](rows, state)

    sources, listed, tells, _ = lattice(len(names))
    reading, whole = join(rows.codes, len(state)), rows.entropy(state)
    information = max(0.0, whole + rows.entropy(reading) - rows.entropy(reading, state))
    bias = (size(reading) - 1) * (size(state) - 1) / (2 * rows.samples * math.log(2))
    notes = []
    if bias > NOTABLE_BIAS * information > NOTHING:
        notes.append(
            f"If these {rows.samples:,.0f} rows are a sample, chance alone adds about {min(bias, whole):.2g} bits, mostly to the synergistic atoms."
        )
    labels = ["{" + ", ".join(names[sense] for sense in source) + "}" for source in sources]
    variables = {
        "information": information,
        "state_bits": whole,
        "bias": min(bias, whole),
        "measure": measure,
        "bits": ("atom", bits),
        "kind": ("atom", np.array(list(map(_kind, listed)), object)),
        "told_by": (("atom", "source"), tells.copy()),
        "source_senses": (
            ("source", "sense"),
            [[i in source for i in range(len(names))] for source in sources],
        ),
    }
    atom = ["".join(labels[sources.index(source)] for source in each) for each in listed]
    return source.result("atoms", {"measure": measure}, variables, notes, atom=atom, source=labels)


def _kind(atom: Atom) -> str:
    """By how many senses tell it alone."""
    return ("synergistic", "unique", "redundant")[min(2, sum(len(source) == 1 for source in atom))]
