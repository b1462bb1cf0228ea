"""What a result says of the kind of brain that evolved: its senses, its percepts and its new genes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evobrain.encounters.cells import Intervals
from evobrain.encounters.evolving.brains import Brains
from evobrain.encounters.evolving.new_genes import NewGenes
from evobrain.encounters.evolving.percepts import Perception
from evobrain.encounters.evolving.pruning import Pruning
from evobrain.encounters.model import Encounter
from evobrain.errors import listing

Findings = tuple[dict[str, Any], list[str]]


def brain_findings(
    brains: Brains,
    world: Encounter,
    best: NDArray,
    genomes: NDArray,
    optima: Sequence[float],
    percept_optima: bool = True,
) -> Findings:
    """`optima` is the most that each body can earn in the world, net of its price.

    `percept_optima` says that brains are selected for this world's expected payoff, for which the best
    percepts are known.
    """
    variables: dict[str, Any] = {}
    notes: list[str] = []
    if brains.prices:
        variables, notes = _senses(brains, best, genomes, int(np.argmax(optima)))
    elif isinstance(brains.weighing, Perception) and world is brains.home:
        variables, notes = _best_percepts(brains.weighing) if percept_optima else ({}, [])
        variables["percept"] = "datum", brains.weighing.seen(brains.encoding.decode(best[None]))[0]
    if not isinstance(brains.weighing, Perception):
        variables["population"] = ("individual", "action", "function"), brains.weights(genomes)
    elif isinstance(world.cells, Intervals) and len(world.channels) > 1:
        notes.append(
            "Beside other senses, a boundary between percepts is placed to within one interval of the continuous sense."
        )
    if isinstance(brains.weighing, Pruning):
        variables |= brains.weighing.front(brains.encoding.decode(genomes))
    if isinstance(encoding := brains.encoding, NewGenes):
        carried, shares = encoding.carried(genomes), np.ones(len(brains.basis.labels()))
        shares[encoding.functions] = carried.mean(axis=0)
        variables |= {"new_genes": carried.sum() / len(genomes), "carriers": ("function", shares)}
    return variables, notes


def _senses(brains: Brains, best: NDArray, genomes: NDArray, optimal_body: int) -> Findings:
    def by_sense(values: Any, unpriced: Any) -> tuple[str, NDArray]:
        priced = dict(zip(brains.prices, values, strict=True))
        return "sense", np.array([priced.get(channel.name, unpriced) for channel in brains.home.channels])

    has = np.array([[name not in body.lost for name in brains.prices] for body in brains.bodies])
    kept, *others = has[brains.body_numbers(brains.encoding.decode(np.vstack([best, genomes])))]
    names = np.array(list(brains.prices))
    return {
        "price": by_sense(brains.prices.values(), 0.0),
        "kept": by_sense(kept, True),
        "optimal_kept": by_sense(has[optimal_body], True),
        "kept_share": by_sense(np.mean(others, axis=0), 1.0),
    }, [
        f"Values are net of prices. Of the priced senses, the best brain keeps: {listing(names[kept])}. The optimum keeps: {listing(names[has[optimal_body]])}."
    ]


def _best_percepts(perception: Perception) -> Findings:
    solution = perception.model.solution
    ordered, free = (
        solution.optimum - perception.least_regret(solution.loss, kind) for kind in (True, False)
    )
    notes = [
        f"The optimum is that of {perception.percepts} {'ordered' if perception.ordered else 'free'} percepts. The best that keep the order of the readings earn {ordered:.6g}, the best of all {free:.6g}, and the whole sense {solution.optimum:.6g}."
    ]
    if not perception.ordered and (needed := perception.boundaries_needed()) > perception.boundaries:
        notes.append(
            f"The best map has {needed:,} boundaries, and these brains only {perception.boundaries:,}."
        )
    return {"ordered_optimum": ordered, "free_optimum": free}, notes
