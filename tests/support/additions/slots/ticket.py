"""A raffle ticket's number."""

import re
from typing import Literal

from turnkeeper.base.records import Name
from turnkeeper.flows.slots.base import ShapedSlot, Span, is_text


class TicketSlot(ShapedSlot):
    type: Literal["ticket"]
    series: Name

    def accepts(self, value):
        return is_text(value, rf"{re.escape(self.series)}-\d{{3}}")

    def example(self):
        return f"{self.series}-001"

    def expects(self, locale=None):
        return f"a ticket number, like {self.example()}"

    def find(self, text, country):
        for match in re.finditer(rf"(?i)\b{re.escape(self.series)}[- ]?(\d{{3}})\b", text):
            yield Span(f"{self.series}-{match[1]}", *match.span())
