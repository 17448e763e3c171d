"""What an expression or a template can see."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, Self
from zoneinfo import ZoneInfo

from babel import Locale
from pydantic import Field, JsonValue

from turnkeeper.base.records import Record
from turnkeeper.flows.computing.opening_hours import OpeningHours
from turnkeeper.languages import language

BUILT_IN = frozenset({"now", "visitor"})
# For checks, and for what was stored before states had a clock.
_ANY_MOMENT = datetime(2027, 3, 1, 12, tzinfo=UTC)


class Visitor(Record):
    id: str | None = None
    """From a signed identity."""
    locale: str | None = None
    channel: str = "web"
    metadata: dict[str, JsonValue] = Field(default_factory=dict)


@dataclass(frozen=True)
class Scope:
    values: Mapping[str, Any] = field(default_factory=dict)
    declared: Collection[str] = ()
    """The flow's slots. One named `now` or `visitor` hides the built-in, even while it is empty."""
    at: datetime | None = None
    visitor: Visitor = field(default_factory=Visitor)
    timezone: str = "UTC"
    hours: Mapping[str, OpeningHours] = field(default_factory=dict)

    def get(self, name: str) -> Any:
        if name not in BUILT_IN or name in self.declared:
            return self.values.get(name)
        if name == "now":
            return self.now
        return self.visitor.model_dump() | {"timezone": self.timezone}

    def plus(self, values: Mapping[str, Any]) -> Self:
        declared = {*self.declared, *values}
        return replace(self, values={**self.values, **values}, declared=declared)

    def with_only(self, values: Mapping[str, Any]) -> Self:
        return replace(self, values=values)

    def in_locale(self, locale: str | None) -> Self:
        return replace(self, visitor=self.visitor.but(locale=locale))

    @property
    def locale(self) -> str | None:
        return self.visitor.locale

    @property
    def conventions(self) -> Locale:
        return language.conventions(self.locale)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def now(self) -> datetime:
        return (self.at or _ANY_MOMENT).astimezone(self.zone).replace(microsecond=0)
