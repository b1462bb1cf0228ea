"""Gambit's .nfg files, which list either payoffs or outcomes. The first player's strategy changes fastest."""

import re
from fractions import Fraction
from typing import Any

import numpy as np

from evobrain import limits
from evobrain.errors import InputError
from evobrain.files.expressions import fraction
from evobrain.files.schema import ROLES

TOKEN = re.compile(r'"(?:\\.|[^"\\])*+"|[{}]|[^\s{},]+', re.S)
NUMBER = re.compile(r"[-+\u2212]?(\d+/\d+|(\d+(\.\d*)?|\.\d+)([eE][-+]?\d+)?)")


def read_nfg(text: str) -> dict[str, Any]:
    """The game, laid out like a model file."""
    match _nested(text):
        case [str(magic), "1", _, str(title), list(players), list(strategies), *body] if (
            magic.upper() == "NFG"
        ):
            pass
        case _:
            raise InputError('expected a Gambit game that begins NFG 1 R "title" { players } { strategies }')
    if len(players) != 2 or len(strategies) != 2:
        raise InputError(f"expected a game of 2 players, got {len(players)}")
    size, other = (len(own) if isinstance(own, list) else _whole(own) for own in strategies)
    if size != other:
        raise InputError(f"the game is asymmetric: the players have {size} and {other} strategies. {ROLES}")
    limits.require_within("payoffs", size * size, limits.CONTEST_PAYOFFS)
    if body and isinstance(body[0], str) and body[0].startswith('"'):  # a comment
        body = body[1:]
    cells = _outcomes(body[0], body[1:]) if body and isinstance(body[0], list) else body
    if len(cells) != 2 * size * size or not cells:
        raise InputError(f"expected payoffs for {size * size} pairs of strategies, got {len(cells) / 2:g}")
    if any(isinstance(cell, list) for cell in cells):
        raise InputError("expected a payoff, got a list in { }")
    values = {cell: _payoff(cell) for cell in dict.fromkeys(cells)}
    first, second = np.array([values[cell] for cell in cells]).reshape(size, size, 2).T
    actions = _names(strategies[0], size)
    if sorted(theirs := _names(strategies[1], size)) == sorted(actions):  # perhaps in another order
        order = [theirs.index(action) for action in actions]
        first, second = first[:, order], second[:, order]
    for i, j in np.argwhere(first != second.T):
        raise InputError(
            f"the game is asymmetric: {actions[i]!r} against {actions[j]!r} pays the first player {first[i, j]} and the second {second[j, i]}. {ROLES}"
        )
    return {"description": _unquoted(title), "contest": {"actions": actions, "payoff": first.tolist()}}


def _nested(text: str) -> list[Any]:
    groups: list[list[Any]] = [[]]
    for token in TOKEN.findall(text):
        if (token, len(groups)) in (("{", 3), ("}", 1)):
            raise InputError(f"there is a {token} too many")
        if token == "{":
            groups.append([])
        elif token == "}":
            groups[-2].append(groups.pop())
        else:
            groups[-1].append(token)
    if len(groups) > 1:
        raise InputError("expected every { to be closed")
    return groups[0]


def _outcomes(outcomes: list[Any], chosen: list[Any]) -> list[Any]:
    if not all(isinstance(outcome, list) and len(outcome) == 3 for outcome in outcomes):
        raise InputError('expected each outcome as { "name" payoff, payoff }')
    payoffs = [["0", "0"], *(outcome[1:] for outcome in outcomes)]  # outcome 0 pays nothing
    numbers = list(map(_whole, chosen))
    if max(numbers, default=0) > len(outcomes):
        raise InputError(f"expected outcomes from 0 to {len(outcomes)}, got {max(numbers)}")
    return [payoff for number in numbers for payoff in payoffs[number]]


def _names(strategies: Any, size: int) -> list[str]:
    """Gambit allows blank and repeated names; such strategies go by number."""
    names = [_unquoted(str(name)) for name in strategies] if isinstance(strategies, list) else []
    return names if len(set(names) - {""}) == size else [str(i + 1) for i in range(size)]


def _payoff(token: str) -> Fraction:
    """Arithmetic is refused, since 1-2 is two payoffs that lost their space."""
    if not NUMBER.fullmatch(token):
        raise InputError(f"expected a payoff, got {token!r:.60}")
    return fraction(token, {})


def _whole(token: Any) -> int:
    if not isinstance(token, str) or not re.fullmatch(r"\d{1,9}", token):
        raise InputError(f"expected a whole number, got {token!r:.60}")
    return int(token)


def _unquoted(token: str) -> str:
    return re.sub(r'\\(["\\])', r"\1", token.removeprefix('"').removesuffix('"'))
