"""Splintering: the largest collective of parts that still shares a policy (section 5)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evobrain.companions.weakness.search import Demands
from evobrain.companions.weakness.vocabulary import Vocabulary


@dataclass(frozen=True)
class Collective:
    parts: tuple[int, ...]
    demands: Demands
    bound: int  # no collective has more parts


def splintered(vocabulary: Vocabulary, parts: Sequence[Demands], budget: int) -> Iterator[Collective]:
    """The largest collective, then the largest of what is left, and so on. A part with no policy is in none."""
    left = [part for part, demands in enumerate(parts) if demands.witness(vocabulary) is not None]
    while left:
        yield (largest := _largest(vocabulary, parts, left, budget))
        left, budget = sorted(set(left) - set(largest.parts)), budget // 2


def _largest(vocabulary: Vocabulary, parts: Sequence[Demands], among: list[int], budget: int) -> Collective:
    """Branch and bound. Of equal collectives, the one with the earliest parts wins."""
    best: tuple[int, ...] = ()
    shared = nothing = Demands(vocabulary.everything, 0, 0)
    waiting, known = [(best, nothing, among)], dict[Demands, bool]()

    def possible(demands: Demands) -> bool:
        nonlocal budget
        budget -= 15
        if demands not in known:
            budget -= 30 + 3 * demands.allowed.bit_count() + len(vocabulary.states) // 2
            known[demands] = demands.witness(vocabulary) is not None
        return known[demands]

    while waiting and (budget > 0 or not best):
        kept, demands, rest = waiting.pop()
        if len(kept) + len(rest) <= len(best):
            continue
        if not rest:
            best, shared = kept, demands
            continue
        joined = demands & parts[rest[0]]
        if joined == demands:  # it asks for nothing new, so nothing is gained by leaving it out
            waiting.append(((*kept, rest[0]), demands, rest[1:]))
            continue
        waiting.append((kept, demands, rest[1:]))
        waiting.append(((*kept, rest[0]), joined, [p for p in rest[1:] if possible(joined & parts[p])]))
    return Collective(best, shared, max([len(best), *(len(kept) + len(rest) for kept, _, rest in waiting)]))
