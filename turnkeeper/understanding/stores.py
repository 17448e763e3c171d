"""What understanding a message needs, besides the conversation's own stores."""

from dataclasses import dataclass

from turnkeeper.analytics.engines.session_rows import SessionRows
from turnkeeper.understanding.routing_store import RoutingStore


@dataclass(frozen=True)
class UnderstandingStores:
    routing: RoutingStore
    rows: SessionRows
    """For the results so far of an experiment on the flow that a message starts."""
