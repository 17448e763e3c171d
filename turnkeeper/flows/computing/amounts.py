"""Numbers and money. Sums are done in decimal, so that 0.1 + 0.2 is 0.3."""

import operator
from collections.abc import Callable, Iterable
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal
from functools import reduce
from typing import Any

from babel import numbers

from turnkeeper.flows.computing.errors import ExpressionError
from turnkeeper.flows.computing.scope import Scope

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
_ROUNDINGS = {"common": ROUND_HALF_UP, "floor": ROUND_FLOOR, "ceil": ROUND_CEILING}
_MOST_DIGITS = 12


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def exact(value: object) -> Decimal:
    """The number as it was written. Many services send an amount as text, so that is taken too."""
    if isinstance(value, dict) and "amount" in value:
        value = value["amount"]
    try:
        if (is_number(value) or isinstance(value, str)) and Decimal(str(value)).is_finite():
            return Decimal(str(value))
    except ArithmeticError:
        pass
    raise ExpressionError("it needs a number, and was given something else")


def calculate(sign: str, left: float, right: float) -> float:
    if isinstance(left, int) and isinstance(right, int) and sign != "/":
        return int(OPERATORS[sign](left, right))
    if sign == "/" and not right:
        raise ExpressionError("it divides by zero")
    return float(OPERATORS[sign](exact(left), exact(right)))


def total(_: Scope, items: Iterable[Any], attribute: str | None = None, start: float = 0) -> float:
    terms = (item[attribute] if attribute else item for item in items)
    amounts = (term if is_number(term) else float(exact(term)) for term in terms)
    return reduce(lambda so_far, term: calculate("+", so_far, term), amounts, start)


def rounded(_: Scope, value: object, precision: int = 0, method: str = "common") -> float:
    """Halves go up, as on a receipt."""
    result = _to_places(exact(value), precision, _ROUNDINGS[method])
    return int(result) if isinstance(value, int) else float(result)


def number(scope: Scope, value: object, digits: int | None = None) -> str:
    if digits is None:
        return numbers.format_decimal(exact(value), None, scope.conventions, False)
    shown = _to_places(exact(value), digits)
    pattern = f"#,##0.{'0' * digits}".rstrip(".")
    return numbers.format_decimal(shown, pattern, scope.conventions)


def percent(scope: Scope, value: object) -> str:
    return numbers.format_percent(_to_places(exact(value), 4), None, scope.conventions, False)


def money(scope: Scope, value: object, currency: str | None = None) -> str:
    """A `money` slot's own currency comes before the one that is given."""
    currency = (value.get("currency") if isinstance(value, dict) else None) or currency
    if not currency:
        return number(scope, value, 2)
    amount = _to_places(exact(value), numbers.get_currency_precision(currency))
    return numbers.format_currency(amount, currency, locale=scope.conventions)


def plural(scope: Scope, count: object, one: str, other: str) -> str:
    """`#` in either form stands for the count. A list is counted."""
    count = len(count) if isinstance(count, list) else count
    amount = exact(count).normalize()
    # Portuguese and French rules put zero with one, but people write "0 itens".
    is_one = amount != 0 and scope.conventions.plural_form(amount) == "one"
    return (one if is_one else other).replace("#", number(scope, count))


def _to_places(value: Decimal, digits: int, rounding: str = ROUND_HALF_UP) -> Decimal:
    if abs(digits) > _MOST_DIGITS:
        raise ExpressionError(f"it rounds to more than {_MOST_DIGITS} digits", certain=True)
    return value.quantize(Decimal(10) ** -digits, rounding)
