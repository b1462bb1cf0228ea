"""The stack: each layer's policy gives the next layer its vocabulary (definition 8)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evobrain.companions.weakness.bits import members, union
from evobrain.companions.weakness.collectives import splintered
from evobrain.companions.weakness.search import Demands
from evobrain.companions.weakness.task import instantiated
from evobrain.companions.weakness.vocabulary import Statement, Vocabulary
from evobrain.errors import InputError, located


@dataclass(frozen=True)
class Layer:
    """An uninstantiated task, which is about states and so suits any vocabulary."""

    correct: frozenset[str]
    wrong: frozenset[str]
    policy: Statement | None = None  # a static layer keeps this one, and does not learn

    def is_child_of(self, parent: "Layer") -> bool:
        return self.correct | self.wrong < parent.correct | parent.wrong and self.correct <= parent.correct


@dataclass(frozen=True)
class Learned:
    vocabulary: Vocabulary
    kept: int  # the correct states that the policy serves
    discarded: int  # those that had to splinter off
    policy: int | None = None
    weakness: int | None = None
    utility: int | None = None
    proved: bool = True


def climb(vocabulary: Vocabulary, layers: Sequence[Layer], proxy: str, budget: int) -> Iterator[Learned]:
    """Learn each layer in turn, until one has no policy even after splintering."""
    for number, layer in enumerate(layers):
        with located(f"layer {number}"):
            learned = _learned(vocabulary, layer, proxy, budget)
        yield learned
        if learned.policy is None or number + 1 == len(layers):
            return
        with located(f"layer {number + 1}"):
            vocabulary = vocabulary.above(learned.policy)


def _learned(vocabulary: Vocabulary, layer: Layer, proxy: str, budget: int) -> Learned:
    # States that the layer below ruled out are gone.
    correct, wrong = (
        vocabulary.state_mask("states", states.intersection(vocabulary.states))
        for states in (layer.correct, layer.wrong)
    )
    kept, proved = correct, True
    if vocabulary.truth(vocabulary.shared(correct)) & wrong:
        states = list(members(correct))
        parts = [Demands(vocabulary.descriptions[state], 0, wrong) for state in states]
        largest = next(splintered(vocabulary, parts, budget), None)
        kept = union(1 << states[part] for part in largest.parts) if largest else 0
        proved = not largest or largest.bound == len(largest.parts)
    task = instantiated(vocabulary, kept, wrong) if kept else None
    weakest = task and task.best("weakest", budget)
    if not task or not weakest:
        return Learned(vocabulary, 0, correct)
    found = weakest if proxy == "weakest" else task.best(proxy, budget) or weakest
    policy = found.policy if layer.policy is None else vocabulary.mask(layer.policy)
    if not task.demands.met_by(vocabulary, policy):
        raise InputError(
            f"policy: {vocabulary.text(policy)} is not correct here; {vocabulary.text(found.policy)} is"
        )
    weakness, utility = vocabulary.count([policy]), weakest.value - task.correct_outputs
    proved &= weakest.proved and found.proved
    return Learned(vocabulary, kept, correct ^ kept, policy, weakness, utility, proved)
