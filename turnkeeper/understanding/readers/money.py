"""An amount and its currency."""

from collections.abc import Iterator
from fractions import Fraction

from babel.numbers import get_currency_precision, get_territory_currencies

from turnkeeper.flows.slots.money import MoneySlot
from turnkeeper.understanding.readers.amounts import Amount, find_amounts
from turnkeeper.understanding.readers.numbers import change_beside, moments
from turnkeeper.understanding.readers.people import count_people
from turnkeeper.understanding.reply import Found, Reply, Target


def find_money(reply: Reply, target: Target, slot: MoneySlot) -> Iterator[Found]:
    for amount in find_amounts(reply, [*moments(reply), *count_people(reply)]):
        value, start, end, sure, _ = amount
        if not amount.currencies and reply.is_a(start, "one") and reply.is_unknown(end):
            continue
        if value is not None and not amount.currencies and reply.is_a(end, "cents"):
            value, end = value / 100, end + 1
        currency, is_certain = _currency(reply, slot, amount)
        direction, start, end = change_beside(reply, start, end)
        if direction and value is not None:
            held = target.held if isinstance(target.held, dict) else {}
            currency = currency if amount.currencies else held.get("currency")  # type: ignore[assignment]
            same = held and held["currency"] in (currency, None)
            value = Fraction(str(held["amount"])) + direction * value if same else None
        smallest = 10 ** get_currency_precision(currency or "USD")
        if value is None or (value * smallest).denominator > 1 or reply.is_a(end, "percent"):
            yield Found(None, start, end)
        else:
            money = {"amount": float(value), "currency": currency}
            yield Found(money, start, end, sure and is_certain, bool(amount.currencies))  # type: ignore[arg-type]


def _currency(reply: Reply, slot: MoneySlot, amount: Amount) -> tuple[str | None, bool]:
    if not (options := amount.currencies):
        return slot.currency, True
    for preferred in (slot.currency, *get_territory_currencies(reply.situation.country or "")):
        if preferred in options:
            return preferred, True
    # Abroad, a dollar is the American one, but a peso could be any.
    return options[0], len(options) == 1 or options[0] == "USD"
