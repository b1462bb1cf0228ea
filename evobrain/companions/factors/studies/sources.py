"""The rows of symbols in a table or a model, and what a result records of where they came from."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.bases.symbols import FEW_FRACTIONS, Alphabet, is_measurement, symbolised, world_rows
from evobrain.encounters.model import Encounter
from evobrain.errors import InputError, listing, located, require_whole, unknown
from evobrain.files.columns import named
from evobrain.files.observations import Observations, frame_digest, read_observations
from evobrain.files.roles import is_distribution
from evobrain.files.schema import Reading, validated
from evobrain.information.partitions import Rows, dense
from evobrain.results import datasets

TABLE_OPTIONS = [name for name in Reading.model_fields if name != "senses"]


@dataclass(frozen=True, eq=False)
class Sensed:
    alphabets: tuple[Alphabet, ...]
    rows: Rows
    state: NDArray | None  # each row's
    notes: list[str]

    @property
    def names(self) -> list[str]:
        return [alphabet.channel.name for alphabet in self.alphabets]


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    sensed: Sensed
    model: Encounter | None
    settings: dict[str, Any]

    def result(
        self, study: str, settings: dict[str, Any], variables: dict[str, Any], notes: list[str], **axes: Any
    ) -> xr.Dataset:
        sensed = self.sensed
        given = {name: value for name, value in (self.settings | settings).items() if value is not None}
        asked = datasets.request(study, self.model, settings=given)
        if binned := [alphabet.channel.name for alphabet in sensed.alphabets if alphabet.binned]:
            notes = [
                f"Measurements are cut into up to {given['bins']} ranges of about equal chance, and the bits are those of the ranges: {listing(binned)}.",
                *notes,
            ]
        if sparse := [
            each.channel.name
            for each in sensed.alphabets
            if len(each.values) > max(FEW_FRACTIONS, sensed.rows.samples / 2)
        ]:
            notes = [
                f"Most rows have a symbol of their own in: {listing(sparse)}. If the rows are a sample, what that shares or tells is an accident of their fewness.",
                *notes,
            ]
        samples = {"samples": sensed.rows.samples} if math.isfinite(sensed.rows.samples) else {}
        attributes = datasets.attributes(self, asked, sensed.notes + notes)
        return datasets.dataset(variables | samples, {"sense": sensed.names} | axes, attributes)


def is_table(source: Any) -> bool:
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        return path.suffix.lower() not in (".toml", ".pomdp", ".nfg") and bool(
            path.suffix or os.path.isfile(path)
        )
    if isinstance(source, Mapping):
        return not any(isinstance(source.get(key), Mapping) for key in ("actions", "contest", "environment"))
    return isinstance(source, pd.DataFrame)


def load_source(
    source: Any, senses: Sequence[str] | None, bins: int, table: Any = None, sha256: str = "", **options: Any
) -> Source:
    """A replay gives the `table` again, with the `sha256` that it must still have."""
    for name in options.keys() - set(TABLE_OPTIONS):
        raise unknown("option", name, TABLE_OPTIONS)
    require_whole("bins", bins, 2, limits.BINS)
    source = table if source is None else source
    options = {name: value for name, value in options.items() if value is not None}
    settings: dict[str, Any] = {
        "senses": senses if senses is None or isinstance(senses, str) else list(senses),
        "bins": bins,
    }
    if not is_table(source):
        model, sensed = _of_model(source, senses, bins, options)
        return Source(model.name, sensed, model, settings)
    settings |= options
    path = Path(source).expanduser() if isinstance(source, str | os.PathLike) else None
    with located(source if path else "table"):
        observed = read_observations(path or source, validated(Reading, options | {"senses": senses}))
        digest = observed.digest or frame_digest(source)
        if sha256 not in ("", digest):
            raise InputError("it is not what it was when this result was made")
        sensed = _of_table(observed, bins)
    settings |= {"table": path.as_posix() if path else {"python": "DataFrame"}, "sha256": digest}
    return Source(path.stem if path else "table", sensed, None, settings)


def _of_table(observed: Observations, bins: int) -> Sensed:
    if not (count := len(observed.channels)):
        raise InputError("expected at least one column of senses")
    channels, data, notes = observed.channels, observed.data, list(observed.notes)
    if observed.state:
        channels, data = (*channels, observed.state[0]), np.c_[data, observed.state[1]]
    weights = np.ones(len(data)) if observed.weights is None else observed.weights
    chances = weights / weights.sum()
    if (weights % 1).any() and not is_distribution(weights):  # Kish's effective size
        samples, counts = float(1 / (chances**2).sum()), np.ones(len(data))
    else:
        samples, counts = math.inf if is_distribution(weights) else float(weights.sum()), weights
    measured = [i for i, channel in enumerate(channels) if is_measurement(channel, data[:, i], counts)]
    alphabets, codes = symbolised(channels, data, chances, measured, bins)
    if observed.state and alphabets[-1].binned:
        notes.append(f"The state is a measurement, and is cut into {bins} ranges of about equal chance.")
    return Sensed(
        alphabets[:count], Rows(codes[:count], chances, samples), codes[-1] if observed.state else None, notes
    )


def _of_model(
    source: Any, senses: Sequence[str] | None, bins: int, options: dict[str, Any]
) -> tuple[Encounter, Sensed]:
    from evobrain.encounters.reading import load_encounter

    model = load_encounter(source)
    for name in options:
        raise InputError(f"{name}: it is for a table, and {model.name} is a model")
    cells = model.reference[0]
    alphabets, rows, state = world_rows(model, cells, bins)
    names = [channel.name for channel in model.channels]
    notes = [] if model.holdout is None else ["The held-out rows are not counted."]
    notes += model.notes
    chosen = [names.index(name) for name in named("sense", names if senses is None else senses, names)]
    if not chosen:
        raise InputError(f"{model.name}: expected at least one sense")
    if cells is not model.cells:
        notes.append(
            f"These sense data cannot be listed, so the bits are estimates from {len(cells.data):,} points."
        )
    rows = replace(rows, codes=tuple(rows.codes[i] for i in chosen))
    return model, Sensed(tuple(alphabets[i] for i in chosen), rows, dense(state), notes)
