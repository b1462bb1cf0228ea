"""Grim's sentences: fuzzy truth values that refer to each other, revised in time.

Values are exact fractions. In binary floats a tent-like map loses a bit at each step, and soon collapses.
"""

import ast
from collections.abc import Callable, Collection, Mapping
from fractions import Fraction

from evobrain import limits
from evobrain.errors import InputError, unknown

Values = Mapping[str, Fraction]
Sentence = Callable[[Values], Fraction]


def parse(text: str, names: Collection[str]) -> Sentence:
    """`not` is 1 - x, `and` the least, `or` the greatest, and `==` ("as true as") is 1 - |x - y|."""
    limits.require_within("characters", len(text), limits.EXPRESSION_CHARACTERS)
    try:
        return _meaning(ast.parse(text.strip(), mode="eval").body, names)
    except InputError:
        raise
    except (SyntaxError, ValueError, RecursionError):
        raise InputError(
            f"cannot read {text!r}; after ==, put `not` in brackets, as in x == (not y)"
        ) from None


def _meaning(node: ast.expr, names: Collection[str]) -> Sentence:
    match node:
        case ast.Name(name):
            if name not in names:
                raise unknown("sentence or sense", name, names)
            return lambda values: values[name]
        case ast.Constant(int() | float() as number) if 0 <= number <= 1:
            constant = Fraction(str(float(number)))
            return lambda values: constant
        case ast.UnaryOp(ast.Not(), operand):
            denied = _meaning(operand, names)
            return lambda values: 1 - denied(values)
        case ast.BoolOp(operator, operands):
            parts = [_meaning(each, names) for each in operands]
            pick = min if isinstance(operator, ast.And) else max
            return lambda values: pick(part(values) for part in parts)
        case ast.Compare(left, [ast.Eq()], [right]):
            one, other = _meaning(left, names), _meaning(right, names)
            return lambda values: 1 - abs(one(values) - other(values))
    raise InputError(f"expected names, numbers from 0 to 1, not, and, or and ==, got {ast.unparse(node)!r}")


def revise(
    sentences: Mapping[str, Sentence], start: Values, senses: list[Values]
) -> list[tuple[Fraction, ...]]:
    """The start, and then all sentences revised at once for each reading of the senses."""
    path = [tuple(start[name] for name in sentences)]
    for sensed in senses:
        values = {**dict(zip(sentences, path[-1], strict=True)), **sensed}
        path.append(tuple(sentence(values) for sentence in sentences.values()))
    return path
