"""The size of an extension, without listing it.

An extension is the sets that lie within some `top` (all that is true in a state) and contain some `stem`.
"""

from collections.abc import Collection, Iterable

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.companions.weakness.bits import intersection, members, to_rows, union
from evobrain.errors import InputError

WIDEST_TABLE = 24  # programs
EMPTY = frozenset([0])
# Within a word of a table, the places of the sets that lack each of the first six programs
LACKING = [np.uint64((2**64 - 1) // (2 ** (2**program) + 1)) for program in range(6)]


class Uncountable(InputError):
    """Counting is #P-hard, so it has a limit."""


class Counter:
    """Counts by inclusion and exclusion, down to blocks of few programs, which it counts 64 sets at a time."""

    def __init__(self, most_steps: int | None = None) -> None:
        self.steps, self.most_steps = 0, limits.COUNTING_STEPS if most_steps is None else most_steps
        self._known: dict[tuple[frozenset[int], frozenset[int]], int] = {}

    def count(self, tops: Collection[int], stems: Collection[int] = EMPTY) -> int:
        self._spend(30 + len(tops) * (3 + 2 * len(stems)))
        if 0 in stems:
            stems = EMPTY
        else:
            stems = [stem for stem in stems if any(stem & top == stem for top in tops)]
            tops = [top for top in tops if any(stem & top == stem for stem in stems)]
        if not tops:
            return 0
        settled = intersection(stems, -1)
        free = intersection(tops, -1) & ~union(stems)
        rest = ~(settled | free)
        key = frozenset([top & rest for top in tops]), frozenset([stem & rest for stem in stems])
        return (self._known.get(key) or self._reduced(*key)) << free.bit_count()

    def _reduced(self, tops: frozenset[int], stems: frozenset[int]) -> int:
        used = union(tops)
        if len(tops) == 1:  # a set holds a stem just when what it leaves out avoids that stem
            return self.count([used ^ stem for stem in stems]) if used else 1
        if len(tops) > 4 and used.bit_count() <= min(WIDEST_TABLE, 12 + len(tops) // 2):
            self._spend(1000 + (1 << used.bit_count()) // 256)
            table = _spread(tops, used, upward=False)
            if 0 not in stems:
                table &= _spread(stems, used, upward=True)
            return int(np.bitwise_count(table).sum())
        self._known[tops, stems] = total = self._divided(self._maximal(tops), stems, used)
        return total

    def _divided(self, tops: list[int], stems: frozenset[int], used: int) -> int:
        groups = _unconnected([used ^ top for top in tops]) if 0 in stems else {}
        if len(groups) > 1:  # a set lies within no top just when that is so in each group of programs
            outside = 1 << (used ^ union(groups)).bit_count()
            for group, lacks in groups.items():
                outside *= (1 << group.bit_count()) - self.count([group ^ lack for lack in lacks])
            return (1 << used.bit_count()) - outside
        total = 0
        for place, top in enumerate(tops):
            own = [stem for stem in stems if stem & top == stem]
            total += 1 << top.bit_count() if 0 in stems else self.count([top], own)
            total -= self.count({top & earlier for earlier in tops[:place]}, own) if place else 0
        return total

    def _maximal(self, tops: Iterable[int]) -> list[int]:
        kept: list[int] = []
        for top in sorted(tops, key=lambda top: (-top.bit_count(), top)):
            self._spend(10 + len(kept))
            if top not in [top & other for other in kept]:
                kept.append(top)
        return kept

    def _spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.most_steps:
            raise Uncountable(
                f"counting these statements exactly is past the limit of {self.most_steps:,} steps; use fewer programs or states"
            )


def _unconnected(sets: list[int]) -> dict[int, list[int]]:
    """The sets in groups that share no member, each under its union."""
    groups: dict[int, list[int]] = {}
    for one in sets:
        touched = [group for group in groups if group & one]
        groups[one | union(touched)] = [one, *(other for group in touched for other in groups.pop(group))]
    return groups


def _spread(sets: Iterable[int], used: int, upward: bool) -> NDArray:
    """One bit for each subset of `used`, which is set if it lies below (or above) one of the sets."""
    programs = list(members(used))
    places = to_rows(list(sets), used.bit_length())[:, programs] @ (1 << np.arange(len(programs)))
    table = np.zeros(max(1, (1 << len(programs)) >> 6), np.uint64)
    np.bitwise_or.at(table, places >> 6, np.uint64(1) << (places & 63).astype(np.uint64))
    for program, lacking in enumerate(LACKING[: len(programs)]):
        shift = np.uint64(1 << program)
        table |= (table & lacking) << shift if upward else (table >> shift) & lacking
    for program in range(len(programs) - 6):
        halves = table.reshape(-1, 2, 1 << program)
        target, source = halves[:, int(upward)], halves[:, int(not upward)]
        np.bitwise_or(target, source, out=target, order="F" if program < 3 else "C")  # long inner loops
    return table
