"""Brazil's numbers for people, companies and addresses."""

import re
from collections.abc import Iterator
from typing import Literal

from stdnum.br import cnpj, cpf

from turnkeeper.flows.slots.base import ShapedSlot, SlotValue, Span, is_text

_FORMS = {
    "cpf": r"\d{3}[. ]?\d{3}[. ]?\d{3}[-./ ]?\d\d",
    # Newer CNPJs have letters.
    "cnpj": r"[\dA-Z]{2}[. ]?[\dA-Z]{3}[. ]?[\dA-Z]{3}[/ ]?[\dA-Z]{4}[- ]?\d\d",
    "cep": r"\d\d\.?\d{3}[- ]?\d{3}",
}


class BrazilianIdSlot(ShapedSlot):
    """Stored without punctuation."""

    has_one_spelling = True

    type: Literal["cpf", "cnpj", "cep"]

    def accepts(self, value: object) -> bool:
        if self.type == "cep":
            return is_text(value, r"(?!00)[0-9]{8}")
        # Repeated digits pass the checksum, and are what people type to get past a form.
        plausible = is_text(value, r"[0-9A-Z]{11,14}") and len(set(str(value))) > 1
        return plausible and bool((cpf if self.type == "cpf" else cnpj).is_valid(str(value)))

    def example(self) -> SlotValue:
        return {"cpf": "39053344705", "cnpj": "16727230000197", "cep": "01310100"}[self.type]

    def find(self, text: str, country: str | None) -> Iterator[Span]:
        for match in re.finditer(rf"(?i)(?<![\w./-]){_FORMS[self.type]}(?![\w/-])", text):
            compact = re.sub(r"\W", "", match[0]).upper()
            if sum(map(str.isdigit, compact)) > 2:
                label = re.search(rf"(?i)\b{self.type}\W*(?:é\W+)?$", text[: match.start()])
                start = label.start() if label else match.start()
                yield Span(compact if self.accepts(compact) else None, start, match.end())
