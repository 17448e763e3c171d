"""An amount of money."""

from typing import Annotated, Literal, cast

from pydantic import Field

from turnkeeper.flows.slots.base import Bounded, SlotValue, is_number, is_text
from turnkeeper.languages import language


class MoneySlot(Bounded):
    """Holds an `amount`, and a `currency` that is null unless the reply or the slot has one."""

    type: Literal["money"]
    currency: Annotated[str, Field(pattern=r"^[A-Z]{3}$")] | None = None
    """The only one that it takes, such as EUR. By default, any."""
    min: float | None = Field(None, allow_inf_nan=False)
    max: float | None = Field(None, allow_inf_nan=False)

    def accepts(self, value: object) -> bool:
        if not isinstance(value, dict) or value.keys() != {"amount", "currency"}:
            return False
        amount, currency = value["amount"], value["currency"]
        known = currency is None or is_text(currency, "[A-Z]{3}")
        fits = known and self.currency in (None, currency)
        return fits and is_number(amount) and self.within(amount)

    def example(self) -> SlotValue:
        return {"amount": self.max or self.min or 1.5, "currency": self.currency or "USD"}

    def expects(self, locale: str | None = None) -> str:
        currency = language.expected("in_currency", locale) if self.currency else ""
        amount = language.expected("money", locale) + currency.format(currency=self.currency)
        return amount + self._range(locale)

    def as_stored(self, value: SlotValue) -> SlotValue:
        """CEL does not mix integers and doubles, so the amount is always a double."""
        if not isinstance(value, dict):
            return value
        return {**value, "amount": float(cast("float", value["amount"]))}
