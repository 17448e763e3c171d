"""Keys, and the tokens that stand in for one in a browser.

A token is stored under a hash that is keyed by the admin key, so changing that ends them all.
"""

import hashlib
import hmac
import secrets
from datetime import UTC, datetime, timedelta
from typing import Literal

from turnkeeper.access.credential_store import CredentialStore
from turnkeeper.access.roles import OWNER, Holder, Role
from turnkeeper.base.errors import Code, RefusedError

Kind = Literal["ticket", "session"]

LIFETIMES: dict[Kind, timedelta] = {"ticket": timedelta(hours=12), "session": timedelta(days=14)}


class Credentials:
    def __init__(self, store: CredentialStore, admin_key: str) -> None:
        self._store = store
        self._admin_key = admin_key.encode()

    async def create_key(self, name: str, role: Role) -> str:
        key, holder = (
            f"tk_{secrets.token_urlsafe(24)}",
            Holder(name=name, role=role, created_at=datetime.now(UTC)),
        )
        if not await self._store.add_key(_digest(key), holder):
            raise RefusedError(
                Code.ALREADY_EXISTS, f"There is a key named {name!r}. Remove it first."
            )
        return key

    async def holder_of(self, key: str) -> Holder | None:
        return OWNER if self._is_admin_key(key) else await self._store.key_holder(_digest(key))

    async def issue(self, kind: Kind, key: str | None = None) -> str:
        """With no `key`, for the admin."""
        token, named = secrets.token_urlsafe(24), key and not self._is_admin_key(key)
        until = datetime.now(UTC) + LIFETIMES[kind]
        await self._store.add_sign_in(
            self.hashed(kind, token), until, _digest(str(key)) if named else None
        )
        return token

    async def redeem(self, kind: Kind, token: str) -> Holder | None:
        return await self._store.signed_in(self.hashed(kind, token))

    async def end(self, session: str) -> None:
        await self._store.remove_sign_in(self.hashed("session", session))

    def csrf_token(self, session: str) -> str:
        return self.hashed("csrf", session)

    def hashed(self, purpose: str, text: str) -> str:
        return hmac.new(self._admin_key, f"{purpose}:{text}".encode(), "sha256").hexdigest()

    def _is_admin_key(self, key: str) -> bool:
        return hmac.compare_digest(key.encode(), self._admin_key)


def _digest(key: str) -> str:
    """A key is 192 random bits, so a fast hash is enough."""
    return hashlib.sha256(key.encode()).hexdigest()
