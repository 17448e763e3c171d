"""Tokens that stand in for the admin key in a browser.

Only a keyed hash of each is stored, so changing the admin key ends them all.
"""

import hmac
import secrets
from datetime import UTC, datetime, timedelta
from typing import Literal

from turnkeeper.adapters.mongo.sign_ins import SignInStore

Kind = Literal["ticket", "session"]

LIFETIMES: dict[Kind, timedelta] = {"ticket": timedelta(hours=12), "session": timedelta(days=14)}


class SignIns:
    def __init__(self, store: SignInStore, admin_key: str) -> None:
        self._store = store
        self._key = admin_key.encode()

    def is_admin_key(self, presented: str) -> bool:
        return hmac.compare_digest(presented.encode(), self._key)

    async def issue(self, kind: Kind) -> str:
        token = secrets.token_urlsafe(24)
        await self._store.add(self._hash(kind, token), datetime.now(UTC) + LIFETIMES[kind])
        return token

    async def holds(self, kind: Kind, token: str) -> bool:
        return await self._store.holds(self._hash(kind, token))

    async def end(self, session: str) -> None:
        await self._store.remove(self._hash("session", session))

    def csrf_token(self, session: str) -> str:
        return self._hash("csrf", session)

    def _hash(self, purpose: str, token: str) -> str:
        return hmac.new(self._key, f"{purpose}:{token}".encode(), "sha256").hexdigest()
