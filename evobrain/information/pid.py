"""Williams and Beer's partial information decomposition, by their measure I_min."""

from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from evobrain.information.partitions import Rows, join, through

Source = tuple[int, ...]  # senses read together
Atom = tuple[Source, ...]  # what each of these sources tells, and nothing simpler does


@cache
def lattice(senses: int) -> tuple[list[Source], list[Atom], NDArray, NDArray]:
    """The sources, the atoms from redundant to synergistic, which sources tell each, and Moebius's inverse."""
    sources = [source for k in range(1, senses + 1) for source in combinations(range(senses), k)]
    atoms: list[Atom] = [()]
    for source in sources:
        atoms += [(*atom, source) for atom in atoms if not any(set(s) <= set(source) for s in atom)]
    told = {atom: [any(set(s) <= set(source) for s in atom) for source in sources] for atom in atoms[1:]}
    atoms = sorted(told, key=lambda atom: (-sum(told[atom]), atom))
    tells = np.array([told[atom] for atom in atoms])
    below = tells @ (1.0 - tells).T == 0
    return sources, atoms, tells, np.linalg.inv(below).round()


def williams_beer(rows: Rows, state: NDArray) -> NDArray:
    """The bits in each of the lattice's atoms."""
    sources, _, tells, inverse = lattice(len(rows.codes))
    told = np.array([_by_state(rows, state, source) for source in sources])
    redundancy = np.array([told[among].min(axis=0).sum() for among in tells])
    bits = inverse @ redundancy
    return np.where(bits > 1e-12, bits, 0.0)


def _by_state(rows: Rows, state: NDArray, source: Source) -> NDArray:
    """Each state's part of I(state; source): its chance times its specific information."""
    reading = join((rows.codes[sense] for sense in source), len(state))
    cell = join([reading, state], len(state))
    joint, states = np.bincount(cell, rows.chances), through(cell, state)
    posterior = joint / np.bincount(reading, rows.chances)[through(cell, reading)]
    return np.bincount(states, joint * np.log2(posterior / np.bincount(state, rows.chances)[states]))
