"""Bringing a database from the format that it has to the one that this code reads."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from datetime import UTC, datetime, timedelta

from turnkeeper.base.errors import SetupError
from turnkeeper.infra.mongo.driver import Database

log = logging.getLogger(__name__)

Migration = Callable[[Database], Awaitable[None]]

# The first takes format 1 to 2. Each must be safe to run again after it was cut short.
MIGRATIONS: tuple[Migration, ...] = ()

_LEASE = timedelta(seconds=15)
_FORMAT = {"_id": "format"}


async def migrate(database: Database, steps: Sequence[Migration] = MIGRATIONS) -> None:
    """One process does the work, and the others wait for it."""
    meta, latest = database.meta, len(steps) + 1
    await meta.update_one(_FORMAT, {"$setOnInsert": {"version": latest}}, upsert=True)
    while (version := await _format_of(database)) != latest:
        if version > latest:
            raise SetupError(
                f"The database has format {version} and this Turnkeeper reads up to {latest}: "
                "upgrade Turnkeeper."
            )
        now = datetime.now(UTC)
        free = _FORMAT | {"version": version, "leased_until": {"$not": {"$gt": now}}}
        if not (
            await meta.update_one(free, {"$set": {"leased_until": now + _LEASE}})
        ).matched_count:
            await asyncio.sleep(0.2)
            continue
        log.warning("Migrating the database from format %d to %d.", version, version + 1)
        step = asyncio.ensure_future(steps[version - 1](database))
        while not (await asyncio.wait([step], timeout=_LEASE.seconds / 3))[0]:
            await meta.update_one(_FORMAT, {"$set": {"leased_until": datetime.now(UTC) + _LEASE}})
        reached = version if step.exception() else version + 1
        await meta.update_one(
            _FORMAT, {"$max": {"version": reached}, "$unset": {"leased_until": ""}}
        )
        step.result()


async def require_current(database: Database) -> None:
    """For a process that only looks."""
    if (version := await _format_of(database)) != len(MIGRATIONS) + 1:
        detail = f"The database has format {version}, and this Turnkeeper has {len(MIGRATIONS) + 1}"
        raise SetupError(f"{detail}: start the API or a worker of the later one.")


async def _format_of(database: Database) -> int:
    return int((await database.meta.find_one(_FORMAT) or {"version": 0})["version"])
