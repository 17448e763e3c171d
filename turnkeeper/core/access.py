"""Who holds a key, what that lets them do, and how they name a conversation."""

import hashlib
import re
from datetime import datetime
from typing import Literal

from turnkeeper.core.base import Record

Role = Literal["monitor", "viewer", "designer", "operator", "admin"]

_INCLUDED: dict[Role, tuple[Role, ...]] = {
    "monitor": (),
    "viewer": ("monitor",),
    "designer": ("monitor", "viewer"),
    "operator": ("monitor", "viewer"),
    "admin": ("monitor", "viewer", "designer", "operator"),
}
_REFERENCE = re.compile("ref_[0-9a-f]{24}")
_ID = re.compile("(?<![0-9a-f])[0-9a-f]{32}(?![0-9a-f])")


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


def reference_to(conversation: str) -> str:
    """A conversation's id is its visitor's credential. This names it, and opens nothing."""
    if is_reference(conversation):
        return conversation
    return f"ref_{hashlib.sha256(f'reference {conversation}'.encode()).hexdigest()[:24]}"


def is_reference(name: str) -> bool:
    return bool(_REFERENCE.fullmatch(name))


def with_references(text: str) -> str:
    """For a log or a trace: whatever could be a conversation's id, or a file's, is replaced."""
    return _ID.sub(lambda found: reference_to(found[0]), text)
