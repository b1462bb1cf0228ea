"""Learning as cognition: one long encounter whose sense data are many observations of its state."""

import math
from dataclasses import replace
from itertools import chain, combinations

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.model import Encounter
from evobrain.encounters.senses import Listed, Sense
from evobrain.errors import InputError, require_whole
from evobrain.foundations.channels import Channel


def counted_world(world: Encounter, observations: int) -> Encounter:
    """The order of independent observations tells nothing, so each sense becomes a count of each level."""
    require_whole("observations", observations, 0, limits.ARRAY_ENTRIES)
    if world.holdout is not None:
        raise InputError(f"{world.name}: held-out rows cannot be observed repeatedly; leave out holdout")
    senses = tuple(_counted(sense, int(observations)) for sense in world.senses)
    description = world.description | {"observations": int(observations)}
    return replace(world, senses=senses, description=description, recipe=None, rows=None)


def _counted(sense: Sense, observations: int) -> Listed:
    from scipy.special import gammaln, xlogy

    if not isinstance(sense, Listed):
        raise InputError(
            f"sense {sense.channels[0].name!r}: only a sense with levels can be counted; for a distribution, write that of the observations' sum or mean"
        )
    states, levels = sense.likelihood.shape
    limits.require_within("levels to count", levels, limits.SENSES)
    ways = min(math.comb(observations + levels - 1, levels - 1), 10**18)
    advice = "use fewer observations or levels"
    limits.require_within(
        "counts x levels or states", ways * max(levels, states), limits.ARRAY_ENTRIES // 10, advice
    )
    counts = _compositions(observations, levels, ways)
    arrangements = gammaln(observations + 1) - gammaln(counts + 1).sum(axis=1)
    likelihood = np.array([np.exp(arrangements + xlogy(counts, row).sum(axis=1)) for row in sense.likelihood])
    occurs = likelihood.any(axis=0)
    texts = [
        channel.name + "_" + channel.labels(column)
        for channel, column in zip(sense.channels, sense.data.T, strict=True)
    ]
    channels = tuple(Channel(" ".join(words)) for words in zip(*texts, strict=True))
    totals = np.maximum(
        likelihood.sum(axis=1, keepdims=True), 1e-300
    )  # a table may have a state with no rows
    return Listed(channels, counts[occurs], np.ascontiguousarray(likelihood[:, occurs] / totals))


def _compositions(total: int, parts: int, ways: int) -> NDArray:
    """Every way to share out the total, by placing dividers among its units."""
    places = combinations(range(total + parts - 1), parts - 1)
    dividers = np.fromiter(chain.from_iterable(places), float, ways * (parts - 1)).reshape(ways, parts - 1)
    return np.diff(dividers, axis=1, prepend=-1, append=total + parts - 1) - 1
