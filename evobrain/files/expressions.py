"""Numbers in model files: literals, or arithmetic over the parameters."""

import ast
import keyword
import math
import operator
import re
from collections.abc import Callable, Mapping
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from numbers import Real
from typing import Any

import numpy as np
from simpleeval import InvalidExpression, SimpleEval

from evobrain import limits
from evobrain.errors import InputError, listing, located, unknown
from evobrain.foundations.rationals import rational

NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")
PLAIN = re.compile(r"[-+]?\d+(\.\d*|/[1-9]\d*)?")  # read with all its digits
PYTHON_ONLY = re.compile(r"""[#'"]|[\d.](?![eE][-+]?\d)[a-zA-Z]""")  # comments, text, 0x1f
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sqrt": math.sqrt,
    "exp": math.exp,
    "log": math.log,
    "abs": abs,
    "min": min,
    "max": max,
}
OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: math.pow,  # overflows at once, where powers of integers would run for ever
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
GRAMMAR = (ast.Expression, ast.BinOp, ast.UnaryOp, ast.Call, ast.Name, ast.Load, ast.Constant, *OPERATORS)
MOST_BITS = 4096  # in a fraction; repeated powers would otherwise fill the memory

Reader = Callable[[Any, Mapping[str, Any]], Any]  # `number` or `fraction`


def number(written: Any, parameters: Mapping[str, float]) -> float:
    return float(_checked(_evaluate(written, parameters) if isinstance(written, str) else written, written))


def infinity(written: Any) -> int:
    """The sign of an infinity, as a number or a word, and otherwise 0. Few places allow one."""
    word = (
        str(written).strip().lower().replace("\N{MINUS SIGN}", "-")
        if isinstance(written, str | float)
        else ""
    )
    return (-1 if word.startswith("-") else 1) * bool(re.fullmatch(r"[-+]?inf(inity)?", word))


def fraction(written: Any, parameters: Mapping[str, Fraction]) -> Fraction:
    """Exact, except that roots, logarithms, exp and pi are rounded to float64."""
    value = written
    if isinstance(written, str):
        plain = PLAIN.fullmatch(written) and len(written) <= limits.EXPRESSION_CHARACTERS
        value = Fraction(written) if plain else _evaluate(written, parameters, exact=True)
    return _exact(_checked(value, written))


def _checked(value: Any, written: Any) -> Any:
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, bool) or not isinstance(value, Real):
        raise InputError(f"expected a number, or arithmetic in quotes, got {written!r}")
    if not abs(value) <= limits.MAGNITUDE:  # type: ignore[operator]
        raise InputError(f"expected a finite number of size up to {limits.MAGNITUDE:g}, got {written!r}")
    return value


def resolve_parameters(
    written: Mapping[str, Any], overrides: Mapping[str, Any], read: Reader = number
) -> dict[str, Any]:
    """Parameters may be arithmetic over one another, in any order."""
    for name in overrides.keys() - written.keys():
        raise unknown("parameter", name, written)
    for name in written:
        if not NAME.fullmatch(name):
            raise InputError(f"parameters.{name}: expected a name of letters, digits and underscores")
    given = {**written, **overrides}
    needs = {
        name: given.keys() & NAME.findall(value) if isinstance(value, str) else set()
        for name, value in given.items()
    }
    values: dict[str, Any] = {}
    try:
        for name in TopologicalSorter(needs).static_order():
            with located(f"parameters.{name}"):
                values[name] = read(given[name], values)
    except CycleError as error:
        raise InputError(
            f"parameters: these are defined by one another: {listing(error.args[1][1:])}"
        ) from None
    return {name: values[name] for name in given}


def _exact(value: Any) -> Fraction:
    exact = rational(value)
    return exact if _bits(exact) <= MOST_BITS else rational(float(exact))


def _bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def _exact_power(base: Fraction, exponent: Fraction) -> Any:
    small = exponent.denominator == 1 and abs(exponent) * _bits(base) <= MOST_BITS
    return base**exponent if small else math.pow(base, exponent)


def _exactly(operations: Mapping[Any, Callable[..., Any]]) -> dict[Any, Callable[..., Fraction]]:
    def on_fractions(operation: Callable[..., Any]) -> Callable[..., Fraction]:
        return lambda *operands: _exact(operation(*map(rational, operands)))

    return {key: on_fractions(operation) for key, operation in operations.items()}


EXACT = _exactly(OPERATORS | {ast.Pow: _exact_power}), _exactly(FUNCTIONS)


def _evaluate(text: str, parameters: Mapping[str, Any], exact: bool = False) -> Any:
    limits.require_within("characters in an expression", len(text), limits.EXPRESSION_CHARACTERS)
    names: dict[str, float] = {}

    def rename(match: re.Match[str]) -> str:
        """Parameters get plain names, since `lambda` and the like cannot be parsed."""
        name = match[0]
        if name in FUNCTIONS and text[match.end() :].lstrip().startswith("("):
            return name
        if name not in parameters and not keyword.iskeyword(name) and name != "pi":
            raise InputError(f"unknown name {name!r} in {text!r}; the parameters are: {listing(parameters)}")
        if name in parameters or name == "pi":
            names[plain := f"x{len(names)}"] = parameters.get(name, math.pi)
            return plain
        return name

    source = NAME.sub(rename, text).replace("^", "**").replace("\N{MINUS SIGN}", "-")
    source = " ".join(source.split())
    try:
        if PYTHON_ONLY.search(source):
            raise SyntaxError
        tree = ast.parse(source, mode="eval")
        for node in ast.walk(tree):
            if not isinstance(node, GRAMMAR) or (
                isinstance(node, ast.Constant) and type(node.value) not in (int, float)
            ):
                raise SyntaxError
        operators, functions = EXACT if exact else (OPERATORS, FUNCTIONS)
        return SimpleEval(operators, functions, names).eval(source, tree.body)
    except (SyntaxError, InvalidExpression, TypeError, RecursionError):
        raise InputError(
            f"cannot read {text!r}; expected arithmetic with + - * / ^ ( ) and {listing(FUNCTIONS)}"
        ) from None
    except ZeroDivisionError:
        raise InputError(f"cannot compute {text!r}: division by zero") from None
    except (ArithmeticError, ValueError) as error:
        raise InputError(f"cannot compute {text!r}: {error}") from None
