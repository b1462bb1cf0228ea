"""What the senses share, as a hierarchy of abstraction factors."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import xarray as xr

from evobrain import limits
from evobrain.companions.factors.studies.sources import load_source
from evobrain.encounters.bases.symbols import BINS
from evobrain.errors import InputError, listing, located, require_between, require_whole, unknown
from evobrain.information import hierarchy
from evobrain.information.editing import bare, context
from evobrain.information.hierarchy import Estimate, Factor, shared_bits
from evobrain.information.latents import natural_latents
from evobrain.information.partitions import NOTHING, Rows, join, size, through
from evobrain.information.synergy import Synergy, pooled, synergies

KINDS = ("deterministic", "stochastic")
MOST_NOISE = 0.9
MOST_SYMBOLS = 4  # of a sense, in an example


def factors(
    model: Any,
    *,
    senses: Sequence[str] | None = None,
    noise: float | None = None,
    synergy: str | bool | None = None,
    largest: int | None = None,
    bins: int = BINS,
    **table: Any,
) -> xr.Dataset:
    """Find what each set of senses shares, and order it into abstraction factors.

    Parameters
    ----------
    model : table or model
        A path, a DataFrame, a mapping of columns, or an encounter.
    senses : list of str, optional
        The senses to use; by default all.
    noise : float, optional
        The share of a sense's readings that may be garbled; 0 is exact. By default the answer is exact
        unless noise is found to hide it.
    synergy : str or bool, optional
        Add "deterministic" or "stochastic" (or True) synergistic variables to the pool.
    largest : int, optional
        The most senses in one of those.
    bins : int
        The number of ranges into which a continuous measurement is cut.
    **table
        For a table: state (a column that is not a sense), weight, categorical, ignore_case, columns,
        encoding, decimal and sheet, as in [table].

    Returns
    -------
    xarray.Dataset
        The hierarchy, which `Abstraction` explores.
    """
    synergy = KINDS[1] if synergy is True else synergy or None
    if synergy not in (None, *KINDS):
        raise unknown("kind of synergy", synergy, KINDS)
    if noise is not None:
        require_between("noise", noise, 0, MOST_NOISE)
    if largest is not None:
        require_whole("largest", largest, 2, limits.FACTOR_SENSES)
        if not synergy:
            raise InputError("largest: it is for synergistic variables; ask for `synergy` too")
    source = load_source(model, senses, bins, **table)
    rows, alphabets, names = source.sensed.rows, source.sensed.alphabets, source.sensed.names
    total, symbols = rows.entropy(*rows.codes), [alphabet.labels() for alphabet in alphabets]
    variables: dict[str, Any] = {}
    axes: dict[str, Any] = {}
    with located(source.name):
        if synergy:
            found = synergies(rows, largest or len(names))
            axes["synergy"] = [f"synergy({', '.join(names[i] for i in each.senses)})" for each in found]
            variables = _synergy_variables(found)
            added = [i for i, each in enumerate(found) if getattr(each, f"{synergy}_bits") > NOTHING]
            rows = pooled(rows, [found[i] for i in added], synergy == "stochastic")
            symbols += [list(map(str, range(size(codes)))) for codes in rows.codes[len(names) :]]
            names = names + [axes["synergy"][i] for i in added]
        if noise is None:
            estimate = hierarchy.estimate(rows, any(alphabet.binned for alphabet in alphabets))
            estimate = estimate.for_a_known_distribution() if math.isinf(rows.samples) else estimate
        else:
            estimate = Estimate(hierarchy.hierarchy(rows, noise), noise, None)
        limits.require_within(
            "factors x symbols", len(estimate.factors) * sum(map(len, symbols)), limits.ARRAY_ENTRIES // 4
        )

    excess = sum(factor.bits for factor in estimate.factors) - total
    variables |= _hierarchy_variables(rows, estimate.factors) | {
        "entropy": total,
        "shared": shared_bits(estimate.factors),
        "overcount": excess if abs(excess) > NOTHING else 0.0,
        "exact": not estimate.noise,
        "noise": float(estimate.noise),
        "binned": ("sense", [i < len(alphabets) and alphabets[i].binned for i in range(len(names))]),
        "example": (
            "factor",
            np.array([_example(rows, f, estimate.factors, names, symbols) for f in estimate.factors], object),
        ),
        "symbol_sense": ("symbol", np.arange(len(names)).repeat(list(map(len, symbols)))),
        "symbol_label": ("symbol", np.array([label for labels in symbols for label in labels], object)),
    }
    axes |= {"sense": names, "factor": [_label(factor, names) for factor in estimate.factors]}
    settings = {"noise": noise, "synergy": synergy, "largest": largest}
    notes = _notes(rows, estimate, names, noise is None)
    return source.result("factors", settings, variables, notes, **axes, other=axes["factor"])


def _label(factor: Factor, names: list[str]) -> str:
    return ", ".join(
        f'"{names[i]}"' if ", " in names[i].partition("(")[0] else names[i] for i in factor.restored
    )


def _example(
    rows: Rows, factor: Factor, found: list[Factor], names: list[str], symbols: list[list[str]]
) -> str:
    """The rarest value that a shared factor adds to those above it, as each of its senses reads it."""
    if len(factor.restored) < 2:
        return ""
    sense, node = next(iter(factor.restored.items()))
    known = context(factor, found)
    divided = np.bincount(through(join([known, node], len(node)), known))[known] > 1
    chances = np.bincount(node[rows.codes[sense]], rows.chances).round(12)
    value = min(node[divided], key=chances.__getitem__)
    return "; ".join(
        f"{names[i]} = {listing((symbols[i][s] for s in np.flatnonzero(values == value)), MOST_SYMBOLS)}"
        for i, values in factor.restored.items()
    )


def _hierarchy_variables(rows: Rows, found: list[Factor]) -> dict[str, Any]:
    members = hierarchy.membership(found, len(rows.codes))
    above, parents = hierarchy.order(members)
    starts = np.cumsum([0, *map(size, rows.codes)])
    restored = np.full((len(found), starts[-1]), -1, np.int32)
    for values, factor in zip(restored, found, strict=True):
        for sense, node in factor.restored.items():
            values[starts[sense] : starts[sense + 1]] = node
    checks = natural_latents(rows, found, above, parents)
    figures = {
        "bits": [factor.bits for factor in found],
        "restored_bits": [rows.entropy(factor.values(rows)) for factor in found],
        "code_bits": [rows.entropy(bare(f, found)[rows.codes[min(f.restored)]]) for f in found],
        "agreement": [factor.agreement for factor in found],
        "mediation": [check[0] for check in checks],
        "redundancy": [check[1] for check in checks],
    }
    return {name: ("factor", np.array(values, float)) for name, values in figures.items()} | {
        "natural_latent": ("factor", np.array([check[2] for check in checks], object)),
        "shared_by": (("factor", "sense"), members),
        "parent": (("factor", "other"), parents),
        "restored": (("factor", "symbol"), restored),
        "symbol_chance": ("symbol", np.concatenate([rows.table(codes) for codes in rows.codes])),
        "sense_bits": ("sense", [rows.entropy(codes) for codes in rows.codes]),
    }


def _synergy_variables(found: list[Synergy]) -> dict[str, Any]:
    kinds = {"deterministic_bits": float, "equally_good": int, "stochastic_bits": float}
    return {
        name: ("synergy", np.array([getattr(s, name) for s in found], kind)) for name, kind in kinds.items()
    }


def _notes(rows: Rows, estimate: Estimate, names: list[str], by_default: bool) -> list[str]:
    notes, other = [], estimate.other
    if by_default and other is None:
        notes.append(
            "This is exact sharing only. The tolerant estimate is past its limits, so noise may hide more."
        )
    elif other is not None and estimate.noise:
        notes.append(
            f"These senses are noisy: exactly, they share {shared_bits(other):.3g} bits. This is the tolerant estimate, which lets up to {estimate.noise:.0%} of each sense's readings be garbled, and can miss factors whose symbols are on few rows. Set noise to 0 for the exact answer."
        )
    elif near := [factor for factor in other or () if factor.agreement < 1]:
        best = max(near, key=lambda factor: factor.bits * factor.agreement)
        notes.append(
            f"This is what the senses share exactly. {len(near)} sets also share something nearly, such as {_label(best, names)} ({best.bits:.2f} bits, agreeing on {best.agreement:.0%} of rows). Set noise to {hierarchy.NOISE} to see them."
        )
    if len(names) > 1 and not shared_bits(estimate.factors):
        notes.append(_nothing_shared(rows, names))
    return notes


def _nothing_shared(rows: Rows, names: list[str]) -> str:
    """Whether that is independence, too much noise or too few rows."""
    pairs, alone = list(combinations(range(len(names)), 2)), [rows.entropy(codes) for codes in rows.codes]
    bits = {(i, j): alone[i] + alone[j] - rows.entropy(rows.codes[i], rows.codes[j]) for i, j in pairs}
    freedom = [size(codes) - 1 for codes in rows.codes]
    beyond = {(i, j): bits[i, j] - rows.by_chance(freedom[i] * freedom[j], len(pairs)) for i, j in pairs}
    i, j = max(pairs, key=beyond.__getitem__)
    if beyond[i, j] > NOTHING:
        return f"No variable is found to be shared, yet the senses are not independent: {names[i]} and {names[j]} have {bits[i, j]:.3g} bits of mutual information. A larger noise, or more rows, may find it."
    if max(bits.values()) > NOTHING:
        return f"Nothing is found to be shared, and no two senses depend on each other more than {rows.samples:,.0f} rows could by chance. With few rows, noise can hide a factor."
    return "Nothing is shared: every two senses are independent."
