"""A world with some senses knocked out."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from evobrain.encounters.laws import Law
from evobrain.encounters.model import Encounter
from evobrain.encounters.observed import ranks
from evobrain.encounters.senses import CorrelatedNormals, Listed, Numeric, Sense
from evobrain.errors import unknown
from evobrain.foundations.channels import same_name


def sense_named(world: Encounter, name: object) -> str:
    known = [channel.name for channel in world.channels]
    if (found := same_name(str(name), known)) is None:
        raise unknown("sense", name, known)
    return found


def knocked_out(world: Encounter, names: Iterable[str]) -> Encounter:
    """Their readings are summed out, so the senses that remain keep their distribution."""
    lost = {sense_named(world, name) for name in names}
    if not lost:
        return world
    senses = []
    for sense in world.senses:
        kept = [i for i, channel in enumerate(sense.channels) if channel.name not in lost]
        if kept:
            senses.append(sense if len(kept) == len(sense.channels) else _part(sense, kept))
    description = world.description | {"without": sorted({*lost, *world.description.get("without", ())})}
    holdout = world.holdout and knocked_out(world.holdout, lost)
    return replace(world, senses=tuple(senses), description=description, recipe=None, holdout=holdout)


def _part(sense: Sense, kept: list[int]) -> Sense:
    channels = tuple(sense.channels[i] for i in kept)
    if isinstance(sense, Listed):
        data = sense.data[:, kept]
        _, first, datum = np.unique(ranks(data), return_index=True, return_inverse=True)
        return Listed(channels, data[first], np.array([np.bincount(datum, row) for row in sense.likelihood]))
    assert isinstance(sense, CorrelatedNormals)  # a Numeric has one channel
    means, rows = sense.means[:, kept], sense.factors[:, kept]
    factors = np.linalg.cholesky(rows @ rows.transpose(0, 2, 1))
    if len(kept) > 1:
        return CorrelatedNormals(channels, means, factors)
    laws = (
        Law("norm", {"loc": mean.item(), "scale": sd.item()}) for mean, sd in zip(means, factors, strict=True)
    )
    return Numeric((channels[0],), tuple(laws))
