"""The one reader of observed rows, from a file or a DataFrame, for every command."""

import hashlib
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evobrain import limits
from evobrain.errors import InputError, listing
from evobrain.files import roles
from evobrain.files.columns import Column, named
from evobrain.files.schema import Reading
from evobrain.files.tables import TableFile
from evobrain.foundations.channels import NOT_A_NUMBER, Channel, same_name

UNNAMED = ("", "Unnamed: 0")  # the first column, in which R and pandas number the rows


@dataclass(frozen=True, eq=False)
class Observations:
    channels: tuple[Channel, ...]
    data: NDArray  # (rows, channels)
    state: tuple[Channel, NDArray] | None
    weights: NDArray | None
    lines: NDArray
    skipped: int  # rows with no state
    notes: list[str]
    digest: str  # of a file's text


def read_observations(source: Any, reading: Reading, states: Sequence[str] | None = None) -> Observations:
    """From a Path, or anything that makes a DataFrame. The state's column holds only those `states`, if they are given."""
    table = _Table(source, reading)
    state, weight = table.name_of(reading.state), table.name_of(reading.weight)
    senses = table.senses(besides=[state, weight])
    notes, places, skipped = [], np.arange(len(table.frame)), 0
    if state:
        known = ~np.isnan(table.state(state, states)[1])
        if skipped := int((~known).sum()):
            if not reading.skip_missing_state:
                raise InputError(
                    f"line {table.frame.index[known.argmin()]}, column {state!r}: the state is empty; set skip_missing_state = true to leave out such rows"
                )
            notes.append(f"Left out {skipped:,} row{'s' * (skipped > 1)} with no state.")
            places = table.keep(known)
    if reading.weight is None and (
        weight := roles.evident_weight(table.frame, table.unclaimed_numbers(), senses)
    ):
        senses = [name for name in senses if name != weight]
        notes.append(f"The column {weight} sums to 1, so it is taken for the rows' probabilities.")
    weights = _weights(*table.read(weight), table.frame.index) if weight else None
    if reading.senses is None:
        if naming := [
            name
            for name in senses
            if name not in table.declared
            and roles.names_rows(
                *table.read(name), places, weights, partial(table.others, name, senses, state)
            )
        ]:
            notes.append(
                f"Left out, since it only numbers or names the rows: {listing(naming)}. To keep it, list the senses."
            )
        senses = [name for name in senses if name not in naming]
    if weights is not None:
        weights = weights[table.keep(weights > 0)]
    channels, data = [], np.empty((len(table.frame), len(senses)), order="F")
    for place, name in enumerate(senses):
        channel, data[:, place] = table.read(name, again=False)
        channels.append(channel)
    found = table.state(state, states) if state else None
    return Observations(
        tuple(channels), data, found, weights, table.frame.index.to_numpy(), skipped, notes, table.digest
    )


class _Table:
    def __init__(self, source: Any, reading: Reading) -> None:
        self.reading, self.digest = reading, ""
        self.missing = tuple(map(str.strip, reading.missing))
        self._file = None
        self._columns = dict[str, Column]()
        self._read = dict[str, tuple[Channel, NDArray]]()
        if isinstance(source, Path):
            wanted = [
                name
                for name in (reading.state, reading.weight, *(reading.senses or ()))
                if isinstance(name, str)
            ]
            self._file = TableFile(source, wanted, reading.columns, reading.encoding, reading.sheet)
            self.names, self.digest = self._file.names, self._file.digest
        else:
            self.frame = _frame(source)
            self.names = list(self.frame.columns)
        self.labels, self.numeric = (
            named("column", given, self.names) for given in (reading.categorical, reading.numeric)
        )
        self.declared = {*self.labels, *self.numeric, *named("column", reading.senses or (), self.names)}
        once = [name for name in self.names if self.names.count(name) == 1]
        for name in {
            *self.declared,
            self.name_of(reading.state),
            self.name_of(reading.weight),
            *(self.names if reading.senses is None else ()),
        } - {*once, None, ""}:
            raise InputError(f"{self.names.count(str(name))} columns are named {name!r}; expected one")
        if self._file:
            self.frame = self._file.read(once, as_text=[*self.labels, self.name_of(reading.state)])
        else:
            self.frame = self.frame[once]
            self.labels += list(self.frame.select_dtypes("category"))
        if self.frame.empty:
            raise InputError("expected at least one row of observations")
        # A workbook holds plain numbers, whatever it shows.
        in_text = not (self._file and self._file.in_workbook)
        self.commas = in_text and any(
            self.column(name).marks == "," for name in once if name not in self.labels
        )
        self.decimal = reading.decimal
        if self._file and in_text and (self.commas or self.decimal == ","):  # so 1.234 may be no fraction
            self.frame, self._columns = self._file.read(once, as_text=once), {}

    def name_of(self, written: Any) -> str | None:
        return named("column", written, self.names)[0] if isinstance(written, str) else None

    def senses(self, besides: Sequence[str | None]) -> list[str]:
        if self.reading.senses is not None:
            senses = named("column", self.reading.senses, self.names)
            if set(senses) & set(besides):
                raise InputError(
                    f"senses: expected each column once, and other than the state's or the weight's, got: {listing(senses)}"
                )
        elif "" in self.names[1:]:
            raise InputError(
                f"column {self.names.index('', 1) + 1} has no name; name it, or list the `senses`"
            )
        else:
            senses = [
                name
                for place, name in enumerate(self.names)
                if name not in besides and (place or name not in UNNAMED)
            ]
        limits.require_within("senses", len(senses), limits.SENSES)
        return senses

    def others(self, name: str, senses: Sequence[str], state: str | None) -> pd.DataFrame | None:
        """The state and the other senses, or None if there is no other sense."""
        rest = [other for other in senses if other != name]
        return self.frame[[*rest, *filter(None, [state])]] if rest else None

    def keep(self, rows: NDArray) -> NDArray:
        if not rows.any():
            raise InputError("expected at least one row of observations")
        if not rows.all():
            self.frame, self._columns, self._read = self.frame[rows], {}, {}
        return np.flatnonzero(rows)

    def column(self, name: str) -> Column:
        return self._columns.setdefault(name, Column(self.frame[name], self.missing))

    def read(self, name: str, again: bool = True) -> tuple[Channel, NDArray]:
        """`again` says that it will be asked for once more, and is worth the memory."""
        if name not in self._read:
            column = self.column(name)
            decimal = (
                "."
                if self._file
                and self._file.in_workbook
                and self.decimal == ","
                and not any("," in text for text in column.written)
                else self.decimal
            )
            numbers = (
                None if name in self.labels else column.numbers(decimal, self.commas, name in self.numeric)
            )
            self._read[name] = numbers or column.labels(self.reading.ignore_case)
        return self._read[name] if again else self._read.pop(name)

    def unclaimed_numbers(self) -> dict[str, NDArray]:
        """The columns of numbers whose part the user has not named."""
        found: dict[str, NDArray] = {}
        for name in self.frame:
            if name not in (*self.declared, self.name_of(self.reading.state)) and self.column(name).marks:
                with suppress(InputError):  # one that is not used may hold anything
                    channel, values = self.read(name)
                    found |= {name: values} if channel.levels is None else {}
        return found

    def state(self, name: str, states: Sequence[str] | None) -> tuple[Channel, NDArray]:
        if states is None:
            return self.read(name)
        column, place = self.column(name), {state: float(i) for i, state in enumerate(states)}
        # A spreadsheet may write the state 5 as 5.0.
        found = {
            text: place.get(same_name(text, place) or re.sub(r"(?<=\d)[.,]0+$", "", text), np.nan)
            for text in column.coded[1]
        }
        if strangers := {
            text for text, i in found.items() if np.isnan(i) and text.casefold() not in NOT_A_NUMBER
        }:
            line, text = column.first_line(strangers)
            raise InputError(
                f"line {line}, column {name!r}: the state {text!r} has no entry under [actions]; expected one of: {listing(states)}"
            )
        return Channel(name, tuple(states)), np.array([found[text] for text in column.coded[1]])[
            column.coded[0]
        ]


def frame_digest(source: Any) -> str:
    return hashlib.sha256(pd.util.hash_pandas_object(_frame(source), index=False).to_numpy()).hexdigest()


def _frame(columns: Any) -> pd.DataFrame:
    try:
        return pd.DataFrame(columns).rename(columns=str).reset_index(drop=True).dropna(how="all")
    except ValueError as error:
        raise InputError(f"expected columns of equal length: {error}") from None


def _weights(channel: Channel, values: NDArray, lines: pd.Index) -> NDArray:
    if channel.levels is not None or not values.any():
        raise InputError(f"column {channel.name!r}: expected weights, as numbers that are not all 0")
    if (bad := ~(values >= 0)).any():
        raise InputError(
            f"line {lines[bad.argmax()]}, column {channel.name!r}: expected a weight of 0 or more"
        )
    return np.where(values > 1e-200 * values.max(), values, 0)
