import os
import sqlite3
from contextlib import closing

from turnkeeper import ToolContext, tool


@tool(safe_to_repeat=True)
def open_ticket(kind: str, details: str, email: str, context: ToolContext) -> int:
    """Store a ticket and return its number. The idempotency key makes a repeat harmless."""
    key = context.idempotency_key
    with closing(sqlite3.connect(os.environ.get("TICKETS_DB", "tickets.db"))) as database, database:
        database.execute("CREATE TABLE IF NOT EXISTS tickets (key UNIQUE, kind, details, email)")
        database.execute(
            "INSERT OR IGNORE INTO tickets VALUES (?, ?, ?, ?)", (key, kind, details, email)
        )
        return database.execute("SELECT rowid FROM tickets WHERE key = ?", (key,)).fetchone()[0]
