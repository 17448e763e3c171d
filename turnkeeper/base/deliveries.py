"""What came of posting to another system."""

from typing import NamedTuple

from turnkeeper.base.exchanges import Reply


class Delivery(NamedTuple):
    problem: str = ""
    transient: bool = False
    retry_after: float | None = None
    reply: Reply = Reply(204)
    """Of a success."""
