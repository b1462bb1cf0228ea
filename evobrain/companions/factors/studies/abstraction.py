"""Using a hierarchy: a node's cone, and abstract editing."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr

from evobrain.errors import InputError, located, require_whole, unknown
from evobrain.files.columns import named
from evobrain.files.disk import PathLike
from evobrain.foundations.channels import MISSING, number_text, plain_text
from evobrain.information.editing import Code
from evobrain.information.hierarchy import Factor
from evobrain.information.partitions import NOTHING, entropy, join, size
from evobrain.results.saving import load_result


class Abstraction:
    """The hierarchy of abstraction factors, in which a factor goes by its label.

    Parameters
    ----------
    result : xarray.Dataset or path
        A result of `factors`, or a saved one.
    """

    def __init__(self, result: xr.Dataset | PathLike) -> None:
        result = load_result(result)
        if result.attrs.get("study") != "factors":
            raise InputError("expected a result of `factors`")
        self.senses: list[str] = result["sense"].values.tolist()
        self.factors: list[str] = result["factor"].values.tolist()
        own = [result["symbol_sense"].values == sense for sense in range(len(self.senses))]
        self._symbols = [result["symbol_label"].values[among].tolist() for among in own]
        self._chances = [result["symbol_chance"].values[among] for among in own]
        self._binned, self._exact = result["binned"].values, bool(result["exact"])
        pairs = zip(result["restored"].values, result["shared_by"].values, strict=True)
        self._code = Code(
            [Factor({i: node[own[i]] for i in np.flatnonzero(members).tolist()}) for node, members in pairs]
        )

    def cone(self, *nodes: str | Sequence[str]) -> list[str]:
        """The factors needed to model these nodes in full, from the top down.

        A node is a factor's label, a sense, or a list of senses, which stands for what they all share.
        """
        wanted, pairs = list(map(self._members, nodes)), zip(self.factors, self._code.factors, strict=True)
        return [label for label, factor in pairs if any(factor.senses >= senses for senses in wanted)]

    def shared(self, node: str | Sequence[str]) -> float:
        """The bits that all these senses hold: the entropy of their restored node."""
        members = self._members(node)
        first, chances = min(members), self._chances[min(members)]
        cone = (factor.restored[first] for factor in self._code.factors if factor.senses >= members)
        bits = entropy(np.bincount(join(cone, len(chances)), chances))
        return bits if bits > NOTHING else 0.0

    def decompose(self, sample: Mapping[str, Any]) -> dict[str, int]:
        """Each bare factor's value in one sample, {sense: reading}."""
        self._require_exact()
        keys = {str(key): key for key in sample.keys()}  # noqa: SIM118, since a Series iterates over its values
        with located("sample"):
            readings = [sample[keys[name]] for name in named("sense", self.senses, list(keys))]
        values = self._code.decompose([self._symbol(i, reading) for i, reading in enumerate(readings)])
        if values is None:
            raise InputError("sample: its senses disagree over a factor that they share")
        return dict(zip(self.factors, values, strict=True))

    def recompose(self, values: Mapping[str, int]) -> dict[str, str]:
        """The sample that has these factors, as the label of each sense's symbol."""
        self._require_exact()
        for label in values.keys() ^ set(self.factors):
            raise InputError(
                f"expected a value for each factor ({'; '.join(self.factors)}), but see {label!r}"
            )
        for label, ranks in zip(self.factors, self._code.ranks, strict=True):
            require_whole(f"factor {label}", values[label], 0, size(ranks) - 1)
        symbols = self._code.recompose(
            [values[label] for label in self.factors], list(map(len, self._symbols))
        )
        if symbols is None:
            raise InputError("no readings have these factors: a value does not go with those above it")
        return {name: labels[i] for name, labels, i in zip(self.senses, self._symbols, symbols, strict=True)}

    def edit(self, sample: Mapping[str, Any], changes: Mapping[str, int]) -> dict[str, str]:
        """The sample with these factors changed and all others kept."""
        return self.recompose(self.decompose(sample) | dict(changes))

    def _members(self, node: str | Sequence[str]) -> frozenset[int]:
        if isinstance(node, str) and node in self.factors:
            return self._code.factors[self.factors.index(node)].senses
        if not len(node):
            raise InputError("expected a factor, or at least one sense")
        return frozenset(map(self.senses.index, named("sense", node, self.senses)))

    def _require_exact(self) -> None:
        if not self._exact:
            raise InputError(
                "editing needs an exact hierarchy, since noise cannot be recomposed; set noise to 0"
            )

    def _symbol(self, sense: int, reading: Any) -> int:
        labels = self._symbols[sense]
        text = number_text(reading) if isinstance(reading, float) else plain_text(str(reading))
        if not text or (not isinstance(reading, str) and text in ("None", "nan", "<NA>")):
            text = MISSING
        if text in labels:
            return labels.index(text)
        try:
            number = float(text)
            if self._binned[sense]:
                lows = [float(label[1:].partition(",")[0]) for label in labels if label != MISSING]
                return int(np.searchsorted(lows, number, side="right")) - 1
            return labels.index(number_text(number))
        except ValueError:
            raise unknown(f"reading of {self.senses[sense]}", text, labels) from None
