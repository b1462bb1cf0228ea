"""Problems for a Hopfield network: a DIMACS file, or a description in TOML or as a dict."""

import os
import re
from collections.abc import Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from evobrain import limits
from evobrain.companions.hopfield import puzzles
from evobrain.companions.hopfield.clauses import HARD, Problem
from evobrain.companions.hopfield.dimacs import parse_dimacs
from evobrain.errors import InputError, listing, located, require_between, require_whole, unknown
from evobrain.files.disk import read_text, unpacked
from evobrain.files.toml import lower_keys, read_toml

STATEMENT = re.compile(
    r"(.+?) says[,:]? (?:that )?(.+?) (?:always )?(?:(is a liar|lies|is lying)|is a truth[- ]?teller|tells the truth)\.?",
    re.I,
)
# Words that change what is said, and would otherwise pass for part of a name
NO_NAME = re.compile(
    r"\b(says|and|or|not|is|if|you|he|she|they|(him|her|them)sel(f|ves)|never|always|sometimes|often|"
    r"(every|some|any|no)[- ]?(one|body))\b",
    re.I,
)

ProblemLike = str | os.PathLike[str] | Mapping[str, Any]


def load_problem(source: ProblemLike, **overrides: Any) -> tuple[Problem, dict[str, Any]]:
    """The problem, and the description that makes it again."""
    if isinstance(source, Mapping):
        return _build({"name": "problem"} | lower_keys(source) | overrides)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"problem: expected a path or a dict, got {type(source).__name__}")
    path = Path(source).expanduser()
    with located(path):
        if unpacked(path).suffix.lower() == ".toml":
            written = lower_keys(read_toml(path))
        else:
            written = parse_dimacs(
                read_text(path, limits.MODEL_FILE_BYTES), unpacked(path).suffix.lower() == ".wcnf"
            )
        return _build({"name": unpacked(path).stem} | written | overrides)


def _build(written: dict[str, Any]) -> tuple[Problem, dict[str, Any]]:
    kinds: dict[str, Any] = {"clauses": _clauses, "statements": _liars, "borders": _colouring}
    if len(given := written.keys() & kinds) != 1:
        raise InputError(f"expected exactly one of {listing(kinds)}, got: {listing(written)}")
    (kind,) = given
    options = list(kinds[kind].__kwdefaults__ or ())
    for key in sorted(written.keys() - {"name", "source", kind, *options}):
        raise unknown("key", key, ["name", "source", kind, *options])
    problem = kinds[kind](
        _list(kind, written[kind]), **{key: written[key] for key in options if key in written}
    )
    return problem, written | {key: str(written[key]) for key in ("name", "source") if key in written}


def _list(name: str, given: Any) -> list[Any]:
    if not isinstance(given, list | tuple | np.ndarray):
        raise InputError(f"{name}: expected a list, got {given!r:.60}")
    return list(given)


def _clauses(clauses: list[Any], *, weights: Any = None, variables: int | None = None) -> Problem:
    if variables is not None:
        require_whole("variables", variables, 0, limits.NODES)
    most = limits.NODES if variables is None else variables
    for number, clause in enumerate(clauses, 1):
        for literal in _list(f"clause {number}", clause):
            if type(literal) is not int or not 0 < abs(literal) <= most:
                require_whole(f"clause {number}", literal, -most, most)
                if not literal:
                    raise InputError(f"clause {number}: variables are numbered from 1, so 0 is no literal")
    weights = [1] * len(clauses) if weights is None else _list("weights", weights)
    if len(weights) != len(clauses):
        raise InputError(f"weights: expected one for each of {len(clauses):,} clauses, got {len(weights):,}")
    values = [_weight(number, weight) for number, weight in enumerate(weights, 1)]
    listed = tuple(tuple(map(int, clause)) for clause in clauses)
    variables = variables or max((abs(literal) for clause in listed for literal in clause), default=0)
    return Problem(tuple(map(str, range(1, variables + 1))), listed, np.array(values))


def _weight(number: int, weight: Any) -> float:
    if isinstance(weight, str) and weight.lower() == "hard":
        return HARD
    require_between(f"the weight of clause {number}", weight, 0, limits.TOTAL_WEIGHT)
    if 0 < weight < 1 / limits.TOTAL_WEIGHT:
        raise InputError(
            f"the weight of clause {number}: expected 0, or at least {1 / limits.TOTAL_WEIGHT:g}"
        )
    return float(weight)


def _liars(statements: list[Any]) -> Problem:
    spellings: dict[str, str] = {}
    read = []
    for number, text in enumerate(statements, 1):
        words = " ".join(str(text).split())
        limits.require_within(f"characters in statement {number}", len(words), limits.EXPRESSION_CHARACTERS)
        found = STATEMENT.fullmatch(words)
        if not found or not (_is_name(found[1]) and _is_name(found[2])):
            raise InputError(
                f"statement {number}: expected 'NAME says NAME is a liar' or 'NAME says NAME is a truth-teller', got {text!r:.80}"
            )
        read.append((_spelt(found[1], spellings), _spelt(found[2], spellings), not found[3]))
    return puzzles.liars(read)


def _is_name(text: str) -> bool:
    """In "Bob rarely lies", the small letter shows that the name has ended."""
    words = text.split()
    ends_early = words[0][0].isupper() and words[-1].islower() and len(words[-1]) > 1
    return not (ends_early or NO_NAME.search(text))


def _colouring(borders: list[Any], *, colours: int = 2, weighting: str = "proper") -> Problem:
    require_whole("colours", colours, 1, limits.NODES)
    weighting = str(weighting).lower()
    spellings: dict[str, str] = {}
    read: dict[frozenset[str], tuple[str, str, float]] = {}
    for number, border in enumerate(borders, 1):
        with located(f"border {number}"):
            if len(_list("regions", border)) not in ((3,) if weighting == "length" else (2, 3)):
                raise InputError(f"expected [region, region, length], got {border!r:.60}")
            one, other = (_spelt(name, spellings) for name in border[:2])
            length = border[2] if len(border) == 3 else 1
            require_between("length", length, 1 / limits.TOTAL_WEIGHT, limits.TOTAL_WEIGHT)
            if one == other:
                raise InputError(f"{one} cannot border itself")
            # Lists of neighbours name each border from both sides.
            if read.setdefault(frozenset((one, other)), (one, other, float(length)))[2] != length:
                raise InputError(f"{one} and {other} already have a border of another length")
    if not read:
        raise InputError("borders: expected at least one")
    return puzzles.colouring(list(read.values()), colours, weighting)


def _spelt(name: Any, spellings: dict[str, str]) -> str:
    """A name is the same in any letter case, and keeps its first spelling."""
    text = " ".join(str(name).split())
    if not text or isinstance(name, bool) or not isinstance(name, str | Integral):
        raise InputError(f"expected a name, got {name!r:.60}")
    return spellings.setdefault(text.casefold(), text)
