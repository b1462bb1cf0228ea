"""Factors and atoms, as tables for people and as JSON."""

from typing import Any

import numpy as np
import xarray as xr

from evobrain.results.description import MOST_ROWS, Parts, columns, heading, table

FACTOR = (
    "bits",
    "restored_bits",
    "code_bits",
    "agreement",
    "mediation",
    "redundancy",
    "natural_latent",
    "example",
)
SYNERGY = ("synergy", "deterministic_bits", "equally_good", "stochastic_bits")


def record(result: xr.Dataset) -> dict[str, Any]:
    if result.attrs["study"] == "atoms":
        sources = [result["sense"].values[among].tolist() for among in result["source_senses"].values]
        atoms = _records(result, ("atom", "kind", "bits"))
        for atom, tells in zip(atoms, result["told_by"].values, strict=True):
            telling = [sources[i] for i in np.flatnonzero(tells)]
            atom["sources"] = [one for one in telling if not any(set(two) < set(one) for two in telling)]
        return {"atoms": atoms}
    members = result["shared_by"].values
    senses = [result["sense"].values[among].tolist() for among in members]
    factors = [
        {"senses": senses[i], **figures}
        | {"parents": np.flatnonzero(result["parent"].values[i]).tolist()}
        | {"cone": np.flatnonzero(members[:, members[i]].all(axis=1)).tolist()}
        for i, figures in enumerate(_records(result, FACTOR))
    ]
    return {"factors": factors} | (
        {"synergies": _records(result, SYNERGY)} if "synergy" in result.dims else {}
    )


def summary(result: xr.Dataset) -> Parts:
    return _atoms(result) if result.attrs["study"] == "atoms" else _factors(result)


def _factors(result: xr.Dataset) -> Parts:
    exact, factors = bool(result["exact"]), record(result)["factors"]
    way = "exactly" if exact else f"allowing {float(result['noise']):.0%} noise"
    shared = [i for i, factor in enumerate(factors) if len(factor["senses"]) > 1]
    shared.sort(key=lambda i: -factors[i]["bits"])
    shown = sorted(shared[:MOST_ROWS])  # the largest, in their own order
    parts: Parts = [heading(f"{result.attrs['model']}: what the senses share, {way}"), ""]
    if shared:
        rows = (
            (
                i,
                result["factor"].values[i],
                *(f"{factors[i][name]:.4f}" for name in ("bits", "restored_bits")),
                ", ".join(map(str, factors[i]["parents"])),
                *[f"{factors[i]['agreement']:.1%}"] * (not exact),
                factors[i]["natural_latent"],
            )
            for i in shown + shared[MOST_ROWS:]
        )
        headings = ("factor", "shared by", "bits", "restored", "under", *["agree"] * (not exact), "natural")
        examples = [(i, factors[i]["example"]) for i in shown]
        parts += [table(headings, rows, range(2, 7)), ""]
        parts += [table(("factor", "its rarest value, as each sense reads it"), examples), ""]
    own = {factor["senses"][0]: factor["bits"] for factor in factors if len(factor["senses"]) == 1}
    senses = (
        (
            name,
            f"{bits:.4f}",
            f"{own.get(name, 0):.4f}",
            ", ".join(str(i) for i in shown if name in factors[i]["senses"]),
        )
        for name, bits in columns(result, "sense", "sense_bits")
    )
    parts += [table(("sense", "bits", "its own", "factors"), senses, (1, 2)), ""]
    if "synergy" in result.dims:
        found = [
            (name, f"{certain:.4f}", f"{chancy:.4f}")
            for name, certain, _, chancy in columns(result, *SYNERGY)
        ]
        variables = table(("synergistic variable", "deterministic bits", "stochastic bits"), found, (1, 2))
        parts += [variables if found else "No set of senses has a synergistic variable.", ""]
    return [
        *parts,
        f"The factors sum to {float(result['bits'].sum()):.4f} bits and the senses hold {float(result['entropy']):.4f}: an overcount of {float(result['overcount']):.4f}.",
    ]


def _atoms(result: xr.Dataset) -> Parts:
    atoms = columns(result, "atom", "kind", "bits")
    if len(atoms) > 4:
        atoms = sorted((atom for atom in atoms if atom[2]), key=lambda atom: -atom[2])
    return [
        heading(f"{result.attrs['model']}: information atoms, by {result['measure'].item()}"),
        "",
        table(("told by each of", "kind", "bits"), ((*words, f"{bits:.6f}") for *words, bits in atoms), [2]),
        "",
        f"Together the senses tell {float(result['information']):.6f} of the state's {float(result['state_bits']):.6f} bits.",
    ]


def _records(result: xr.Dataset, names: tuple[str, ...]) -> list[dict[str, Any]]:
    return [dict(zip(names, values, strict=True)) for values in columns(result, *names)]
