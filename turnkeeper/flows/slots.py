"""Slot types, and which values each accepts.

The machine calls `accepts` in workflow code, so it relies on nothing whose upgrade could change a
verdict on replay. Stricter checks, such as whether a phone number exists, are the reader's.
"""

import datetime
import re
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import Annotated, Any, Literal, Self, cast

import re2
from pydantic import AfterValidator, Field, JsonValue, model_validator
from stdnum.br import cnpj, cpf

from turnkeeper.base.json_values import MAX_INTEGER, check_json
from turnkeeper.base.records import Authored, Name
from turnkeeper.documents.files import FileInfo
from turnkeeper.flows.fields import Expression
from turnkeeper.languages.locales import Localized

EMAIL = re.compile(r"\w[\w.!#$%&'*+/=?^`{|}~-]*@[\w-]+(?:\.[\w-]+)+")
MAX_JSON_SLOT_BYTES = 16_384

SlotValue = JsonValue
_EXAMPLE_FILE = FileInfo(id="1", name="1.pdf", media_type="application/pdf", size=1).as_slot()


class SlotBase(Authored):
    label: Localized | None = None
    """What to call it when speaking to the visitor. By default, its name."""
    cues: tuple[Name, ...] = Field((), max_length=50)
    """Words, besides its name and label, that show a reply to be about this slot."""
    description: str = Field("", max_length=2000)
    """What a good answer is, for the model."""
    writable: bool = False
    """Visitors may set it over HTTP."""
    private: bool = False
    """Visitors never see the value."""
    given: bool = False
    """It is set from outside the flow, so `check` does not look for a node that sets it."""


def _is_text(value: object, pattern: str) -> bool:
    return isinstance(value, str) and len(value) <= 2000 and bool(re.fullmatch(pattern, value))


def _is_number(value: object) -> bool:
    is_numeric = isinstance(value, int | float) and not isinstance(value, bool)
    return is_numeric and abs(cast("float", value)) <= MAX_INTEGER


class TextSlot(SlotBase):
    type: Literal["text"]
    max_length: int = Field(2000, ge=1, le=8000)
    verbatim: bool = False
    """Take the whole reply, even if it looks like a question or holds other answers."""

    def accepts(self, value: object) -> bool:
        return isinstance(value, str) and bool(value.strip()) and len(value) <= self.max_length

    def example(self) -> SlotValue:
        return "1"


class NameSlot(SlotBase):
    """A person's name, without the words around it."""

    type: Literal["name"]

    def accepts(self, value: object) -> bool:
        return _is_text(value, r"\S[^\n]{0,199}")

    def example(self) -> SlotValue:
        return "Ana Lee"


class AddressSlot(SlotBase):
    """A postal address, as it was typed."""

    type: Literal["address"]

    def accepts(self, value: object) -> bool:
        return _is_text(value, r"(?s)\S.{0,499}")

    def example(self) -> SlotValue:
        return "1 Main Street"


class _Bounded(SlotBase):
    min: Any = None
    max: Any = None

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("has a min above its max. Swap them")
        return self

    def within(self, value: Any) -> bool:
        return (self.min is None or value >= self.min) and (self.max is None or value <= self.max)


class IntegerSlot(_Bounded):
    type: Literal["integer"]
    min: int | None = Field(None, ge=-MAX_INTEGER, le=MAX_INTEGER)
    max: int | None = Field(None, ge=-MAX_INTEGER, le=MAX_INTEGER)

    def accepts(self, value: object) -> bool:
        return type(value) is int and abs(value) <= MAX_INTEGER and self.within(value)

    def example(self) -> SlotValue:
        return self.max or self.min or 1


class NumberSlot(_Bounded):
    type: Literal["number"]
    min: float | None = Field(None, allow_inf_nan=False)
    max: float | None = Field(None, allow_inf_nan=False)

    def accepts(self, value: object) -> bool:
        return _is_number(value) and self.within(value)

    def example(self) -> SlotValue:
        return self.max or self.min or 1.5


class MoneySlot(_Bounded):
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
        known = currency is None or _is_text(currency, "[A-Z]{3}")
        fits = known and self.currency in (None, currency)
        return fits and _is_number(amount) and self.within(amount)

    def example(self) -> SlotValue:
        return {"amount": self.max or self.min or 1.5, "currency": self.currency or "USD"}


class BooleanSlot(SlotBase):
    type: Literal["boolean"]

    def accepts(self, value: object) -> bool:
        return isinstance(value, bool)

    def example(self) -> SlotValue:
        return True


class ChoiceSlot(SlotBase):
    type: Literal["choice"]
    choices: tuple[Name, ...] = Field((), max_length=200)
    choices_from: Expression | None = None
    """Gives the list while the flow runs, such as from a tool's result."""
    multiple: bool = False
    synonyms: dict[Name, tuple[Name, ...]] = Field({}, max_length=200)
    display: dict[Name, Localized] = Field({}, max_length=200)
    """What a choice is called, where that differs from what is stored."""

    @model_validator(mode="after")
    def _check_choices(self) -> Self:
        if bool(self.choices) == bool(self.choices_from):
            raise ValueError("needs either choices or choices_from. Give it one of them")
        if len({choice.casefold() for choice in self.choices}) < len(self.choices):
            raise ValueError("lists a choice twice. Remove one")
        if self.choices and (unknown := {*self.synonyms, *self.display} - {*self.choices}):
            raise ValueError(f"describes {min(unknown)!r}, which is not a choice. Correct it")
        return self

    def accepts(self, value: object) -> bool:
        if not self.multiple:
            return value in self.choices
        if not isinstance(value, list) or not all(item in self.choices for item in value):
            return False
        return 0 < len(value) == len(set(value))

    def example(self) -> SlotValue:
        first = self.choices[0] if self.choices else "1"
        return [first] if self.multiple else first


class EmailSlot(SlotBase):
    type: Literal["email"]

    def accepts(self, value: object) -> bool:
        return _is_text(value, EMAIL.pattern) and len(str(value)) <= 254

    def example(self) -> SlotValue:
        return "name@example.com"


class PhoneSlot(SlotBase):
    type: Literal["phone"]
    region: Annotated[str, Field(pattern=r"^[A-Z]{2}$")] | None = None
    """The country of a number given without one. By default, that of the visitor's locale."""

    def accepts(self, value: object) -> bool:
        return _is_text(value, r"\+[1-9][0-9]{5,14}")

    def example(self) -> SlotValue:
        return "+12025550123"


class UrlSlot(SlotBase):
    type: Literal["url"]

    def accepts(self, value: object) -> bool:
        return _is_text(value, r"https?://[\w-]+(\.[\w-]+)+(:\d{1,5})?([/?#]\S*)?")

    def example(self) -> SlotValue:
        return "https://example.com"


def _is_date(value: object) -> bool:
    try:
        return datetime.date.fromisoformat(str(value)).isoformat() == value
    except ValueError:
        return False


def _is_time(value: object) -> bool:
    return _is_text(value, r"([01][0-9]|2[0-3]):[0-5][0-9]")


def _check_date(value: str) -> str:
    if not _is_date(value):
        raise ValueError("is not a date. Write it like 2027-03-01")
    return value


def _check_time(value: str) -> str:
    if not _is_time(value):
        raise ValueError("is not a time. Write it like 09:30")
    return value


class DateSlot(_Bounded):
    type: Literal["date"]
    min: Annotated[str, AfterValidator(_check_date)] | None = None
    max: Annotated[str, AfterValidator(_check_date)] | None = None
    prefer: Literal["future", "past"] = "future"
    """Which Friday, or which 3 March, is meant when the reply does not say."""

    def accepts(self, value: object) -> bool:
        return _is_date(value) and self.within(value)

    def example(self) -> SlotValue:
        return self.min or self.max or "2027-03-01"


class TimeSlot(_Bounded):
    type: Literal["time"]
    min: Annotated[str, AfterValidator(_check_time)] | None = None
    max: Annotated[str, AfterValidator(_check_time)] | None = None

    def accepts(self, value: object) -> bool:
        return _is_time(value) and self.within(value)

    def example(self) -> SlotValue:
        return self.min or self.max or "09:30"


@lru_cache(maxsize=1024)
def compile_pattern(pattern: str) -> Any:
    """RE2 runs in linear time, so no reply can make a designer's pattern hang a worker."""
    options = re2.Options()
    options.log_errors = False
    return re2.compile(pattern, options)


def _check_pattern(pattern: str) -> str:
    try:
        compile_pattern(pattern)
    except re2.error as error:
        raise ValueError("is not an RE2 pattern. Avoid lookarounds and backreferences") from error
    return pattern


class PatternSlot(SlotBase):
    type: Literal["pattern"]
    pattern: Annotated[Expression, AfterValidator(_check_pattern)]

    def accepts(self, value: object) -> bool:
        return _is_text(value, r"(?s).+") and bool(compile_pattern(self.pattern).fullmatch(value))

    def example(self) -> SlotValue:
        return "1"


class BrazilianIdSlot(SlotBase):
    """Stored without punctuation."""

    type: Literal["cpf", "cnpj", "cep"]

    def accepts(self, value: object) -> bool:
        if self.type == "cep":
            return _is_text(value, r"(?!00)[0-9]{8}")
        # Repeated digits pass the checksum, and are what people type to get past a form.
        plausible = _is_text(value, r"[0-9A-Z]{11,14}") and len(set(str(value))) > 1
        return plausible and bool((cpf if self.type == "cpf" else cnpj).is_valid(str(value)))

    def example(self) -> SlotValue:
        return {"cpf": "39053344705", "cnpj": "16727230000197", "cep": "01310100"}[self.type]


class JsonSlot(SlotBase):
    """For a tool's or a webhook's result. Wording may use it, but visitors are not sent it."""

    type: Literal["json"]

    def accepts(self, value: object) -> bool:
        try:
            check_json(value, max_bytes=MAX_JSON_SLOT_BYTES, max_depth=10)
        except ValueError:
            return False
        return value is not None

    def example(self) -> SlotValue:
        return {}


class FileSlot(SlotBase):
    """Holds a file's `id`, `name`, `mediaType`, `size` and `url`."""

    type: Literal["file"]
    accept: tuple[Annotated[str, Field(pattern=r"^(\.\w+|[a-z]+/(\*|[\w.+-]+))$")], ...] = ()
    """Extensions and media types, like .pdf or image/*. By default, any file."""

    @model_validator(mode="after")
    def _check_rights(self) -> Self:
        if self.writable:
            raise ValueError("is writable, but only an attachment can fill it. Remove 'writable'")
        return self

    def accepts(self, value: object) -> bool:
        if not isinstance(value, dict) or value.keys() != _EXAMPLE_FILE.keys():
            return False
        name, kind = str(value["name"]).lower(), str(value["mediaType"])
        matches = (
            name.endswith(wanted.lower()) if wanted[0] == "." else fnmatchcase(kind, wanted)
            for wanted in self.accept
        )
        return not self.accept or any(matches)

    def example(self) -> SlotValue:
        return _EXAMPLE_FILE


Slot = Annotated[
    TextSlot
    | NameSlot
    | AddressSlot
    | IntegerSlot
    | NumberSlot
    | MoneySlot
    | BooleanSlot
    | ChoiceSlot
    | EmailSlot
    | PhoneSlot
    | UrlSlot
    | DateSlot
    | TimeSlot
    | PatternSlot
    | BrazilianIdSlot
    | FileSlot
    | JsonSlot,
    Field(discriminator="type"),
]


def is_hidden(slot: Slot) -> bool:
    return slot.private or isinstance(slot, JsonSlot)


def as_stored(slot: Slot, value: SlotValue) -> SlotValue:
    """CEL does not mix integers and doubles, so a number slot always holds a double."""
    if isinstance(slot, MoneySlot) and isinstance(value, dict):
        return {**value, "amount": float(cast("float", value["amount"]))}
    return float(value) if isinstance(slot, NumberSlot) and isinstance(value, int) else value
