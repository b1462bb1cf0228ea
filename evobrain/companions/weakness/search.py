"""The best correct policy by some proxy: branch and bound over the sets that rule out every forbidden state."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from operator import and_

from evobrain.companions.weakness.bits import members, within
from evobrain.companions.weakness.counting import Counter
from evobrain.companions.weakness.vocabulary import Vocabulary

BUDGET = 20_000_000  # steps, each of about a tenth of a microsecond

Cost = tuple[int, ...]


@dataclass(frozen=True)
class Demands:
    """A correct policy is a statement of `allowed` programs, with all the `forced`, true in no `forbidden` state."""

    allowed: int
    forced: int
    forbidden: int

    def __and__(self, other: "Demands") -> "Demands":
        return Demands(
            self.allowed & other.allowed, self.forced | other.forced, self.forbidden | other.forbidden
        )

    def met_by(self, vocabulary: Vocabulary, policy: int) -> bool:
        if not within(self.forced, policy) or not within(policy, self.allowed):
            return False
        truth = vocabulary.truth(policy)
        return bool(truth) and not truth & self.forbidden

    def witness(self, vocabulary: Vocabulary) -> int | None:
        """A correct policy, if there is any: all that is allowed and true in some state."""
        if not within(self.forced, self.allowed):
            return None
        if truth := vocabulary.truth(self.allowed):
            return None if truth & self.forbidden else self.allowed
        states = members(vocabulary.truth(self.forced) & ~self.forbidden)
        policies = (self.allowed & vocabulary.descriptions[state] for state in states)
        return next((policy for policy in policies if self.met_by(vocabulary, policy)), None)


IMPOSSIBLE = Demands(allowed=0, forced=1, forbidden=0)


class Shortest:
    """The fewest programs. A proxy's cost never falls as a policy grows."""

    steps = 0  # spent on costs

    def floor(self, length: int, states: int, more: int) -> Cost:
        """At most the cost of any policy with `more` programs beyond those `length`, true only in those states."""
        return (length + more,)

    def cost(self, policy: int, truth: int) -> Cost:
        return self.floor(policy.bit_count(), truth, 0)

    def price(self, lost: int) -> float:
        """Of a program that needlessly rules out these states. It decides only what is tried first."""
        return 1


class Widest(Shortest):
    """The weakest as Bennett's experiments count it: true in the most states."""

    def floor(self, length: int, states: int, more: int) -> Cost:
        return (-states.bit_count(),)

    def price(self, lost: int) -> float:
        return lost.bit_count() + 0.01


class Weakest(Shortest):
    """The most completions, and of those the fewest programs; or with `order` -1, the other way about."""

    def __init__(self, vocabulary: Vocabulary, order: int = 1) -> None:
        self.vocabulary, self.order = vocabulary, order
        self.by_size: dict[int, int] = defaultdict(int)  # one state for each description
        for description, state in {d: s for s, d in enumerate(vocabulary.descriptions)}.items():
            self.by_size[description.bit_count()] |= 1 << state

    def floor(self, length: int, states: int, more: int) -> Cost:
        # As if no two states shared a completion. Each further program at least halves the count.
        self.steps += 2 * len(self.by_size)
        most = sum([(states & some).bit_count() << size for size, some in self.by_size.items()])
        return (-(most >> length + more), length + more)[:: self.order]

    def cost(self, policy: int, truth: int) -> Cost:
        counter = Counter()
        weakness = self.vocabulary.count([policy], counter)
        self.steps += counter.steps
        return (-weakness, policy.bit_count())[:: self.order]


@dataclass(frozen=True)
class Found:
    policy: int
    value: int  # its weakness or its length
    bound: int  # no correct policy is weaker, or shorter

    @property
    def proved(self) -> bool:
        return self.value == self.bound


def search(
    vocabulary: Vocabulary, demands: Demands, proxy: Shortest, budget: int, ties: Sequence[int] | None = None
) -> Found | None:
    """None if no policy is correct. Among programs that look equally good, the lowest in `ties` is tried first."""
    witness = demands.witness(vocabulary)
    if witness is None:
        return None
    truths, forbidden, ties = vocabulary.truths, demands.forbidden, ties or range(len(vocabulary.programs))
    start, free, steps = vocabulary.truth(demands.forced), demands.allowed & ~demands.forced, 0
    best, lowest, permitted = witness, None, vocabulary.everywhere & ~forbidden
    per_program = 12 + len(vocabulary.states) // 200
    # A node: its floor, policy, truth, the programs still open, and for each state left those that rule it out
    edges = list({free & ~vocabulary.descriptions[state] for state in members(start & forbidden)})
    waiting = [
        (proxy.floor(demands.forced.bit_count(), start & permitted, 0), demands.forced, start, free, edges)
    ]
    # The first descent is always finished, unless dead ends use up the budget.
    while waiting and (
        steps + proxy.steps < budget or (lowest is None and vocabulary.truth(demands.allowed))
    ):
        floor, policy, truth, free, edges = waiting.pop()
        if lowest is not None and floor >= lowest:
            continue
        if not truth & forbidden:
            steps += per_program * policy.bit_count()
            policy = trimmed(vocabulary, demands, list(members(policy & ~demands.forced)))
            truth = vocabulary.truth(policy)
            if lowest is None or proxy.floor(policy.bit_count(), truth, 0) < lowest:
                cost = proxy.cost(policy, truth)
                if lowest is None or cost < lowest:
                    best, lowest = policy, cost
            continue
        steps += 20 + 2 * len(edges)
        edges = sorted([edge & free for edge in edges if not edge & policy], key=int.bit_count)
        length, more = policy.bit_count(), _disjoint(edges)
        floor = max(floor, proxy.floor(length, truth & permitted, more))
        if lowest is not None and floor >= lowest:
            continue
        options = []
        for program in members(edges[0]):
            steps += per_program
            if left := truth & truths[program]:
                lost = truth ^ left
                worth = proxy.price(lost & permitted) / (lost & forbidden).bit_count()
                options.append((worth, ties[program], program, left))
        children = []
        for _, _, program, left in sorted(options):
            free ^= 1 << program  # later branches do without it, so no policy is met twice
            below = proxy.floor(length + 1, left & permitted, max(more - 1, bool(left & forbidden)))
            children.append((max(floor, below), policy | 1 << program, left, free, edges))
        waiting += reversed(children)
    if lowest is None:
        best = trimmed(vocabulary, demands, list(members(witness & ~demands.forced)))
        lowest = proxy.cost(best, vocabulary.truth(best))
    return Found(best, abs(lowest[0]), abs(min([lowest, *(node[0] for node in waiting)])[0]))


def trimmed(vocabulary: Vocabulary, demands: Demands, programs: list[int]) -> int:
    """The forced programs and these, less each in turn that the policy can do without."""
    truths = [vocabulary.truths[program] for program in programs]
    later = list(accumulate(reversed(truths), and_, initial=demands.forbidden))[-2::-1]
    policy, truth = demands.forced, vocabulary.truth(demands.forced)
    for program, own, rest in zip(programs, truths, later, strict=True):
        if truth & rest:
            policy, truth = policy | 1 << program, truth & own
    return policy


def _disjoint(edges: list[int]) -> int:
    """States that no one program rules out together each need a program of their own."""
    taken = count = 0
    for edge in edges:
        if not edge & taken:
            taken, count = taken | edge, count + 1
    return count
