"""From a model file's [states], [senses] and [actions] to numbers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from evobrain import limits
from evobrain.encounters.laws import Law
from evobrain.encounters.lotteries import Lotteries, Lottery
from evobrain.encounters.reading import distributions
from evobrain.encounters.senses import CorrelatedNormals, Listed, Numeric, Sense
from evobrain.errors import InputError, listing, located, unknown
from evobrain.files.expressions import NAME, Reader, infinity, number
from evobrain.files.places import Places
from evobrain.files.toml import lower_keys
from evobrain.foundations.channels import Channel
from evobrain.foundations.probability import normalised

Entry = TypeVar("Entry")


@dataclass(frozen=True)
class Resolver:
    parameters: Mapping[str, Any]
    read: Reader = number

    def numbers(self, path: str, written: Mapping[str, Any]) -> dict[str, Any]:
        values = {}
        for name, value in _undotted(written):
            with located(f"{path}.{name}"):
                if name in values:
                    raise InputError("it is given twice")
                values[name] = self.read(value, self.parameters)
        return values

    def chances(self, path: str, written: Mapping[str, Any]) -> dict[str, Any]:
        values = self.numbers(path, written)
        with located(path):
            chances = normalised(list(values.values()))
            if self.read is not number:  # checked as floats, but scaled exactly
                for total in accumulate(values.values()):
                    limits.require_within(
                        "bits in the exact sum", total.denominator.bit_length(), limits.EXACT_SUM_BITS
                    )
                chances = np.array(list(values.values())) / total
        return dict(zip(values, chances.tolist(), strict=True))

    def levels(self, name: str, written: Mapping[str, Any], states: Sequence[str]) -> NDArray | None:
        """The likelihood of a sense that lists its levels, or None for a distribution."""
        if any(map(_is_distribution, written.values())):
            return None
        return _listed(name, by_state(f"senses.{name}", written, states, self.chances)).likelihood

    def sense(
        self, name: str, written: Mapping[str, Any], states: Sequence[str]
    ) -> tuple[Sense, dict[str, Any]]:
        """The sense, and its section with every number resolved."""
        entries = by_state(f"senses.{name}", written, states, partial(self._sense_entry, len(states)))
        made = [entry for entry, _ in entries]
        with located(f"senses.{name}"):
            return _sense(name, made), dict(zip(states, (resolved for _, resolved in entries), strict=True))

    def lotteries(
        self, actions: Mapping[str, Mapping[str, Any]], outcomes: Mapping[str, Any], states: Sequence[str]
    ) -> Lotteries:
        limits.require_within("actions", len(actions), limits.ACTIONS)
        values = self.numbers("outcomes", outcomes)
        places = Places("outcome", list(values))

        def lottery(path: str, written: Any) -> Lottery:
            chances = self.chances(path, written) if isinstance(written, Mapping) else None
            with located(path):
                if chances is None:
                    return [(1.0, self._outcome(written, values, places))]
                return [
                    (chance, self._outcome(name, values, places, named=True))
                    for name, chance in chances.items()
                ]

        return Lotteries.of(
            [by_state(f"actions.{name}", entries, states, lottery) for name, entries in actions.items()]
        )

    def _outcome(
        self, written: Any, outcomes: Mapping[str, float], places: Places, named: bool = False
    ) -> float:
        if not isinstance(written, str):
            return number(written, self.parameters)
        name = written if written in self.parameters and not named else places.spelt(written)
        if name is not None and name in outcomes:
            if not named and self.parameters.get(written, outcomes[name]) != outcomes[name]:
                raise InputError(f"{written!r} is both an outcome and a parameter; rename one")
            return outcomes[name]
        if named or (NAME.fullmatch(written) and written not in self.parameters):
            raise unknown("outcome", written, outcomes if named else [*outcomes, *self.parameters])
        return number(written, self.parameters)

    def _sense_entry(self, states: int, path: str, written: Any) -> tuple[Any, dict[str, Any]]:
        if not isinstance(written, Mapping):
            raise InputError(
                f'{path}: expected {{ level = probability, ... }} or {{ distribution = "normal", ... }}, got {written!r}'
            )
        if not _is_distribution(written):
            levels = self.chances(path, written)
            return levels, levels
        with located(path):
            keys = lower_keys(written)
        name = str(keys.pop("distribution")).strip().lower().replace(" ", "_").replace("-", "_")
        if name == "truncnorm":  # an end that is infinite is left out
            keys = {
                key: value
                for key, value in keys.items()
                if (key, infinity(value)) not in (("a", -1), ("b", 1))
            }
        correlated = name == distributions.CORRELATED
        values = {key: self._nested(f"{path}.{key}", value, 2 * correlated) for key, value in keys.items()}
        with located(path):
            if isinstance(mean := values.get("mean"), list):
                limits.require_within("correlated senses", len(mean), limits.SENSES)
                limits.require_within("states x covariances", states * len(mean) ** 2, limits.ARRAY_ENTRIES)
            made = distributions.correlated_normal(values) if correlated else distributions.law(name, values)
        return made, {"distribution": name, **values}

    def _nested(self, path: str, written: Any, depth: int) -> Any:
        if depth and isinstance(written, list):
            return [self._nested(f"{path}[{i}]", item, depth - 1) for i, item in enumerate(written)]
        with located(path):
            return number(written, self.parameters)


def by_state(
    path: str, written: Mapping[str, Any], states: Sequence[str], resolve: Callable[[str, Any], Entry]
) -> list[Entry]:
    """Each state's entry, resolved, in the order of the states."""
    places, keys = Places("state", states), {}
    with located(path):
        for key in written:
            if (state := states[places.of(key)]) in keys:
                raise InputError(f"state {state!r} is given twice")
            keys[state] = key
        if missing := [state for state in states if state not in keys]:
            raise InputError(
                f"missing state {missing[0]!r}; expected an entry for each of: {listing(states)}"
            )
    return [resolve(f"{path}.{keys[state]}", written[keys[state]]) for state in states]


def _is_distribution(written: Mapping[str, Any]) -> bool:
    return any(str(key).lower() == "distribution" for key in written)


def _undotted(written: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """TOML reads the key in `0.5 = 1` as a table 0 that holds a key 5."""
    for key, value in written.items():
        if isinstance(value, Mapping) and value and str(key).lstrip("+-").isdecimal():
            yield from ((f"{key}.{decimals}", inner) for decimals, inner in value.items())
        else:
            yield str(key), value


def _sense(name: str, entries: list[Any]) -> Sense:
    laws, tables = [e for e in entries if isinstance(e, Law)], [e for e in entries if isinstance(e, dict)]
    if len(tables) == len(entries):
        return _listed(name, tables)
    if len(laws) == len(entries) and len({law.is_count for law in laws}) == 1:
        return Numeric((Channel(name),), tuple(laws))
    if not laws and not tables and len({len(mean) for mean, _ in entries}) == 1:
        means, factors = map(np.array, zip(*entries, strict=True))
        return CorrelatedNormals(
            tuple(Channel(f"{name}_{i + 1}") for i in range(means.shape[1])), means, factors
        )
    raise InputError(
        "expected the same kind in every state: levels, counts, continuous distributions, or correlated normals of one size"
    )


def _listed(name: str, tables: list[dict[str, float]]) -> Listed:
    # A level is the same in every state whether it is written 1 or 1.0.
    with suppress(ValueError):
        numeric = [{repr(float(level)): chance for level, chance in table.items()} for table in tables]
        if all(Channel.of_levels(name, list(table))[0].levels is None for table in tables):
            tables = numeric
    levels = list(dict.fromkeys(level for table in tables for level in table))
    if not any(len({level.casefold() for level in table}) < len(table) for table in tables) and len(
        {level.casefold() for level in levels}
    ) < len(levels):
        raise InputError(
            f"levels differ only in letter case: {listing(levels)}; spell each one way, or if they are distinct list them all in one state"
        )
    limits.require_within("levels x states", len(levels) * len(tables), limits.ARRAY_ENTRIES)
    channel, values = Channel.of_levels(name, levels)
    return Listed(
        (channel,),
        values[:, None],
        np.array([[table.get(level, 0) for level in levels] for table in tables]),
    )
