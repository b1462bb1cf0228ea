"""Gathering the runs of a sweep into one Dataset, with means and intervals, and laying it out as rows."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from evobrain.errors import InputError
from evobrain.results.intervals import mean_and_interval, possible_range
from evobrain.results.saving import provenance
from evobrain.sweeps.grid import Grid, Place
from evobrain.sweeps.jobs import SMALL, Outcome

OWN_NAMES = ("replicate", "seed", "failed", "error")
SUMMARIES = ("mean", "low", "high")
BELOW_THE_OPTIMUM = (
    "best",
    "mean",
    "fitness",
    "basis_optimum",
    "basis_optimum_low_of_run",
    "basis_optimum_high_of_run",
)
MOST_NOTES = 8


class Gathering:
    def __init__(self, grid: Grid, parameters: set[str]) -> None:
        self.grid, self.parameters = grid, parameters
        self._divided = 0  # points of the grid whose runs ended by different equilibria
        self.errors = np.full(grid.shape, "", object)
        self.notes: Counter[str] = Counter()
        self._numbers: dict[str, NDArray] = {}
        self._kinds: dict[str, set[type]] = {}
        self._arrays: dict[str, dict[Place, Any]] = {}

    def add(self, outcome: Outcome) -> None:
        self.errors[outcome.place] = outcome.error
        self.notes.update(outcome.notes)
        for name in self.parameters & {
            *outcome.numbers,
            *outcome.arrays,
            *(d for labels, _ in outcome.arrays.values() for d in labels),
        }:
            raise InputError(f"vary {name}: the results have a {name} of their own; rename the parameter")
        for name, value in outcome.numbers.items():
            if name not in self._numbers:
                self._numbers[name] = (
                    np.full(self.grid.shape, "", object)
                    if isinstance(value, str)
                    else np.full(self.grid.shape, np.nan)
                )
            self._numbers[name][outcome.place] = value
            self._kinds.setdefault(name, set()).add(type(value))
        for name, array in outcome.arrays.items():
            self._arrays.setdefault(name, {})[outcome.place] = array

    def dataset(self) -> xr.Dataset:
        grid, failed = self.grid, self.errors != ""
        dimensions = (*grid.axes, "replicate")
        coordinates = {name: _labels(values) for name, values in grid.axes.items()} | {
            "replicate": np.arange(grid.replicates)
        }
        variables: dict[str, Any] = {}
        columns = {name: ((), values) for name, values in sorted(self._numbers.items())}
        for name, runs in sorted(self._arrays.items()):
            labels, values = _aligned(dict(sorted(runs.items())), grid.shape)
            columns[name] = tuple(labels), values  # type: ignore[assignment]
            coordinates |= {dimension: _labels(names) for dimension, names in labels.items()}
        for name, (more, values) in columns.items():
            if name in grid.axes or name in OWN_NAMES:  # a varied setting that the result only repeats
                continue
            kinds = self._kinds.get(name, {str if values.dtype == object else float})
            whole = kinds in ({bool}, {int}) and not np.isnan(values).any()
            stem, _, suffix = name.rpartition("_")
            if suffix in SUMMARIES and stem in columns:  # a run's own bound must not pass for an interval
                name += "_of_run"
            variables[name] = (
                (*dimensions, *more),
                values.astype(bool if bool in kinds else int) if whole else values,
                {"yes_or_no": 1} if kinds == {bool} else {},
            )
            if str in kinds:
                continue
            summaries = mean_and_interval(
                values, ~failed, kinds == {bool}, self._possible(name, values, columns)
            )
            if name in ("ess", "nearest"):  # the mean of different equilibria is none
                apart = _disagree(values, ~failed)
                summaries = tuple(np.where(apart[..., None, None], np.nan, figure) for figure in summaries)  # type: ignore[assignment]
                self._divided = max(self._divided, int(apart.sum()))
            for suffix, figure in zip(SUMMARIES, summaries, strict=True):
                variables[f"{name}_{suffix}"] = (*grid.axes, *more), figure
        seeds = np.reshape([grid.seed_at(place) for place in grid.places()], grid.shape)
        variables |= {
            "seed": (dimensions, seeds),
            "failed": (dimensions, failed),
            "error": (dimensions, self.errors),
        }
        return xr.Dataset(variables, coordinates)

    def _possible(self, name: str, values: NDArray, columns: dict[str, Any]) -> tuple[Any, Any]:
        """By the figure's name, unless its values show that a user's study means something else by it."""
        low, high = possible_range(name)
        if name in BELOW_THE_OPTIMUM and "optimum" in columns and values.shape == columns["optimum"][1].shape:
            high = np.fmax.reduce(np.fmax(columns["optimum"][1], values), axis=-1)
        elif ((values < low - 1e-9) | (values > high + 1e-9)).any():
            return -np.inf, np.inf
        return low, high

    def summary_notes(self) -> list[str]:
        total, failures = self.errors.size, self.errors[self.errors != ""]
        notes = (
            [
                f"{len(failures):,} of {total:,} runs failed and are left out of the means. The first: {failures[0]}"
            ]
            if len(failures)
            else []
        )
        if self._divided:
            notes.append(
                f"At {self._divided:,} of the grid's points, runs ended by different equilibria. There `ess_mean` is NaN, and `strategy_mean` is no population's strategy; see each run's `strategy`."
            )
        commonest = sorted(self.notes.items(), key=lambda item: (-item[1], item[0]))[:MOST_NOTES]
        return notes + [f"In {count:,} of {total:,} runs: {note}" for note, count in commonest]


def _disagree(strategies: NDArray, counted: NDArray) -> NDArray:
    """At each point of the grid, whether the replicates' strategies differ."""
    known = np.where(counted[..., None, None], strategies, np.nan)
    return (np.fmax.reduce(known, axis=-3) - np.fmin.reduce(known, axis=-3) > 1e-9).any(axis=(-2, -1))


def _labels(values: list[Any]) -> NDArray:
    return np.array(values, object if isinstance(values[0], str) else None)


def _aligned(runs: dict[Place, Any], shape: tuple[int, ...]) -> tuple[dict[str, list[Any]], NDArray]:
    """Arrays whose labels may differ from run to run, on all the labels, with NaN where a run has none."""
    places: dict[str, dict[Any, int]] = {}
    for labels, _ in runs.values():
        for dimension, names in labels.items():
            known = places.setdefault(dimension, {})
            for name in names:
                known.setdefault(name, len(known))
    words = next(iter(runs.values()))[1].dtype == object
    table = np.full((*shape, *map(len, places.values())), "" if words else np.nan, object if words else float)
    for place, (labels, values) in runs.items():
        table[place][
            np.ix_(*([places[dimension][name] for name in names] for dimension, names in labels.items()))
        ] = values
    return {dimension: list(known) for dimension, known in places.items()}, table


def varied(result: xr.Dataset) -> list[str]:
    return list(provenance(result)["vary"])


def tidy_rows(result: xr.Dataset, by_run: bool) -> Iterator[list[Any]]:
    """A header, then a row for each run, or for each point of the grid. A strategy gets a column for each entry."""
    keys = [*varied(result), *["replicate"] * by_run]
    columns = {
        name: grid.ravel()
        for name, grid in zip(
            keys, np.meshgrid(*(result[key].values for key in keys), indexing="ij"), strict=True
        )
    }
    for name, array in result.data_vars.items():
        more = array.dims[len(keys) :]
        if (
            ("replicate" in array.dims) == by_run
            and set(more) <= {"equilibrium", "datum", "action"}
            and np.prod(array.shape[len(keys) :]) <= SMALL * array.sizes.get("equilibrium", 1)
        ):
            for entry in np.ndindex(array.shape[len(keys) :]):
                label = "".join(
                    f"[{result[dimension].values[i]}]" for dimension, i in zip(more, entry, strict=True)
                )
                columns[f"{name}{label}"] = array.values[(..., *entry)].ravel()
    yield list(columns)
    for row in zip(*(column.tolist() for column in columns.values()), strict=True):
        yield ["" if cell != cell else cell for cell in row]
