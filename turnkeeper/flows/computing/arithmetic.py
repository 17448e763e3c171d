"""Giving CEL decimal arithmetic, and sizes in characters.

The library's operators cannot be replaced, so `a * b` is rewritten as a call before it is compiled.
"""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer_NonRecursive

from turnkeeper.flows.computing import amounts
from turnkeeper.flows.computing.errors import ExpressionError

_LARGEST_INTEGER = 2**63 - 1
# The library has checked the syntax, so this needs to know only what binds more tightly than what.
_GRAMMAR = r"""
    start: sum (LOOSER sum)* COMMA?
    ?sum: product ((PLUS | MINUS) product)*
    ?product: unary (TIGHTER unary)*
    ?unary: member | (NOT | MINUS) unary
    ?member: atom | member DOT NAME | member group
    ?atom: DOT? NAME | NUMBER | TEXT | group
    group: OPEN start? CLOSE

    LOOSER: /\|\||&&|[=!<>]=|[<>?:]|in\b|,(?!\s*[)\]}])/
    COMMA: /,(?=\s*[)\]}])/
    PLUS: "+"
    MINUS: "-"
    NOT: /!(?!=)/
    DOT: /\.(?!\d)/
    TIGHTER: /[*%]|\/(?!\/)/
    OPEN: /[(\[{]/
    CLOSE: /[)\]}]/
    NAME: /(?!in\b)[A-Za-z_]\w*|`[^`]+`/
    NUMBER: /0[xX][0-9a-fA-F]+[uU]?|(\d+(\.\d+)?|\.\d+)([eE][+-]?\d+)?[uU]?/
    TEXT.2: /(?i:br|rb|r)(?:"{3}[\s\S]*?"{3}|'{3}[\s\S]*?'{3}|"[^"]*"|'[^']*')/
        | /(?i:b)?(?:"{3}(?:\\.|[^\\])*?"{3}|'{3}(?:\\.|[^\\])*?'{3})/
        | /(?i:b)?(?:"(?!"")(?:\\.|[^\\"])*"|'(?!'')(?:\\.|[^\\'])*')/
    %ignore /\s+|\/\/[^\n]*/
"""


class _Rewriter(Transformer_NonRecursive[Token, str]):
    def __default__(self, rule: str, parts: list[str], _: object) -> str:
        is_a_size = rule == "member" and parts[-1][0] == "(" and parts[0].split()[-1] == "size"
        if is_a_size:
            return f"{parts[0].removesuffix('size')}_size {parts[-1]}"
        return " ".join(parts)

    def sum(self, parts: list[str]) -> str:
        terms = (f"'{part}'" if place % 2 else part for place, part in enumerate(parts))
        return f"_calculate({', '.join(terms)})"

    product = sum


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", maybe_placeholders=False)


def rewritten(source: str) -> str:
    if "size" in source or any(sign in source for sign in amounts.OPERATORS):
        return _Rewriter().transform(_parser().parse(source))
    return source


def _calculate(result: Any, *rest: Any) -> Any:
    for sign, operand in zip(rest[::2], rest[1::2], strict=True):
        result = _apply(sign, result, operand)
    return result


def _apply(sign: str, left: Any, right: Any) -> Any:
    if sign == "%" and type(left) is type(right) is int:
        return left - right * _apply("/", left, right)
    if sign == "%":
        raise TypeError
    if amounts.is_number(left) and amounts.is_number(right):
        result = amounts.calculate(sign, left, right)
        if isinstance(left, int) and isinstance(right, int) and sign == "/":
            # CEL divides whole numbers toward zero.
            result = int(Fraction(left, right))
        if isinstance(result, int) and abs(result) > _LARGEST_INTEGER:
            raise ExpressionError("its result is too large")
        return result
    kinds = (str, list, bytes, datetime, timedelta) if sign == "+" else (datetime, timedelta)
    if sign not in "+-" or not (isinstance(left, kinds) and isinstance(right, kinds)):
        raise TypeError
    return amounts.OPERATORS[sign](*(_in_utc(side) for side in (left, right)))


def _in_utc(value: Any) -> Any:
    return value.astimezone(UTC) if isinstance(value, datetime) else value


REWRITTEN_CALLS: dict[str, Callable[..., Any]] = {"_calculate": _calculate, "_size": len}
