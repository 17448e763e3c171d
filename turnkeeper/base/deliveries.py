"""What came of posting to another system."""

from typing import NamedTuple


class Delivery(NamedTuple):
    problem: str = ""
    transient: bool = False
    retry_after: float | None = None
    body: bytes = b""
