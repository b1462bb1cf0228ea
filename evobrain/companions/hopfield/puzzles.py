"""Liars problems and map colourings, as clauses."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from evobrain import limits
from evobrain.companions.hopfield.clauses import Clause, Map, Problem
from evobrain.errors import unknown

WEIGHTINGS = ("equal", "proper", "length")


def liars(statements: Sequence[tuple[str, str, bool]]) -> Problem:
    """Each is (speaker, subject, whether the subject is called truthful). A true variable tells the truth."""
    people = sorted({name for speaker, subject, _ in statements for name in (speaker, subject)})
    number = {name: place + 1 for place, name in enumerate(people)}
    clauses: list[Clause] = []
    for speaker, subject, truthful in statements:
        claim = number[subject] if truthful else -number[subject]
        clauses += [(-number[speaker], claim), (number[speaker], -claim)]
    return Problem(tuple(people), tuple(clauses), np.ones(len(clauses)))


def colouring(borders: Sequence[tuple[str, str, float]], colours: int, weighting: str) -> Problem:
    """Each region has a colour, and no second one, and differs from its neighbours."""
    if weighting not in WEIGHTINGS:
        raise unknown("weighting", weighting, WEIGHTINGS)
    regions = sorted({name for one, other, _ in borders for name in (one, other)})
    limits.require_within("nodes (regions x colours)", len(regions) * colours, limits.NODES)
    limits.require_within(
        "clauses", (len(borders) + len(regions) * (colours - 1) // 2) * colours, limits.CLAUSES
    )
    place = {name: number for number, name in enumerate(regions)}
    pairs = tuple((place[one], place[other]) for one, other, _ in borders)
    costs = np.array([length if weighting == "length" else 1.0 for *_, length in borders])
    # A region's best colour violates at most 1 / colours of its borders, so going without then never pays.
    proper = (
        1 if weighting == "equal" else np.ceil(np.bincount(np.ravel(pairs), costs.repeat(2)).max() / colours)
    )

    has = np.arange(1, len(regions) * colours + 1).reshape(-1, colours).tolist()
    clauses: list[Clause] = [tuple(row) for row in has]
    clauses += [(-one, -other) for row in has for one, other in combinations(row, 2)]
    weights = np.r_[np.full(len(clauses), proper), costs.repeat(colours)]
    clauses += [(-mine, -theirs) for i, j in pairs for mine, theirs in zip(has[i], has[j], strict=True)]
    names = tuple(f"{region}={colour + 1}" for region in regions for colour in range(colours))
    return Problem(names, tuple(clauses), weights, Map(tuple(regions), pairs, colours))
