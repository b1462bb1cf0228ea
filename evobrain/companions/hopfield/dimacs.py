"""DIMACS files: .cnf, and .wcnf with a `p` line or with `h` before each hard clause."""

import re
from dataclasses import dataclass
from typing import Any

from evobrain import limits
from evobrain.errors import InputError

HEADER = re.compile(
    r"p (?:cnf|(?P<w>w)cnf) (?P<variables>\d{1,18}) (?P<clauses>\d{1,18})(?(w)(?: (?P<top>\S+))?)"
)
LITERAL = re.compile(r"[-+]?[0-9]{1,18}")
WEIGHT = re.compile(r"[0-9]{1,30}(\.[0-9]*)?(e[-+]?[0-9]{1,2})?")


@dataclass(frozen=True)
class Header:
    weighted: bool = True
    variables: int | None = None
    clauses: int | None = None
    top: float = float("inf")  # a weight of at least this is hard


def parse_dimacs(text: str, weighted: bool) -> dict[str, Any]:
    """A problem's description. `weighted` says whether a file with no `p` line may be a .wcnf."""
    header: Header | None = None
    clauses: list[list[int]] = []
    weights: list[Any] = []
    clause: list[int] | None = None
    header_line = clause_line = 0
    try:  # not `located`, which would cost more than a line's work
        for number, line in enumerate(re.split(r"\r\n?|\n", text.lower()), 1):
            words = line.split()
            if not words or words[0].startswith("c"):
                continue
            if words[0] == "%" and header_line:  # SATLIB's trailer; the count below catches one that is early
                break
            if header is None:
                if words[0] == "p" or not weighted:
                    header, header_line = _header(words), number
                    continue
                header = Header()
            for word in words:
                if clause is None:
                    limits.require_within("clauses", len(clauses) + 1, limits.CLAUSES)
                    clause, clause_line = [], number
                    weights.append(_weight(word, header.top) if header.weighted else 1)
                    if header.weighted:
                        continue
                if word != "0" and (literal := _literal(word, header)):
                    clause.append(literal)
                else:
                    clauses.append(clause)
                    clause = None
            # With no count to check, the next weight would pass for a literal.
            if clause is not None and not header_line:
                raise InputError("expected 0 at the end of the clause")
    except InputError as error:
        raise InputError(f"line {number}: {error}") from None
    if clause is not None:
        raise InputError(f"line {clause_line}: expected 0 at the end of the clause")
    if header and header.clauses not in (None, len(clauses)):
        raise InputError(
            f"line {header_line}: it announces {header.clauses:,} clauses, but the file has {len(clauses):,}"
        )
    return {"clauses": clauses, "weights": weights, "variables": header and header.variables}


def _header(words: list[str]) -> Header:
    line = " ".join(words)
    if not (found := HEADER.fullmatch(line)):
        raise InputError(
            f"expected `p cnf VARIABLES CLAUSES` or `p wcnf VARIABLES CLAUSES TOP`, got {line!r:.60}"
        )
    variables, clauses = int(found["variables"]), int(found["clauses"])
    limits.require_within("variables", variables, limits.NODES)
    limits.require_within("clauses", clauses, limits.CLAUSES)
    return Header(bool(found["w"]), variables, clauses, _number(found["top"]) if found["top"] else Header.top)


def _weight(word: str, top: float) -> float | str:
    return "hard" if word == "h" or (weight := _number(word)) >= top else weight


def _number(word: str) -> float:
    if not WEIGHT.fullmatch(word):
        raise InputError(f"expected a weight of 0 or more, got {word!r:.40}")
    return int(word) if word.isdecimal() else float(word)


def _literal(word: str, header: Header) -> int:
    if not LITERAL.fullmatch(word):
        raise InputError(f"expected a literal, which is a whole number, got {word!r:.40}")
    literal = int(word)
    if header.variables is not None and abs(literal) > header.variables:
        raise InputError(f"literal {literal} is beyond the {header.variables:,} variables of the `p` line")
    limits.require_within("variables", abs(literal), limits.NODES)
    return literal
