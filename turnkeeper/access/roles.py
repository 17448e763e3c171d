"""Who holds a key, and what that lets them do."""

from datetime import datetime
from typing import Literal

from turnkeeper.base.records import Record

Role = Literal["monitor", "viewer", "designer", "operator", "admin"]

_INCLUDED: dict[Role, tuple[Role, ...]] = {
    "monitor": (),
    "viewer": ("monitor",),
    "designer": ("monitor", "viewer"),
    "operator": ("monitor", "viewer"),
    "admin": ("monitor", "viewer", "designer", "operator"),
}


class Holder(Record):
    name: str | None = None
    """None for the admin key itself."""
    role: Role
    created_at: datetime | None = None

    @property
    def acts_as(self) -> tuple[Role, ...]:
        return (*_INCLUDED[self.role], self.role)

    def may_act_as(self, *roles: Role) -> bool:
        return any(role in self.acts_as for role in roles)


OWNER = Holder(role="admin")
