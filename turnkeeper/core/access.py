"""Who holds a key, and how much that lets them do."""

from datetime import datetime
from typing import Literal, get_args

from turnkeeper.core.base import Record

Role = Literal["viewer", "designer", "admin"]


class Holder(Record):
    name: str | None = None
    """None for the admin key itself."""
    role: Role
    created_at: datetime | None = None

    def is_at_least(self, role: Role) -> bool:
        return get_args(Role).index(self.role) >= get_args(Role).index(role)


OWNER = Holder(role="admin")
