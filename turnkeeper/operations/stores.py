"""What repairs, moves and takeovers read and change."""

from dataclasses import dataclass

from turnkeeper.analytics.engines.session_rows import SessionRows
from turnkeeper.conversations.storage.stores import ConversationStores
from turnkeeper.infra.temporal.client import Temporal
from turnkeeper.operations.operator_log import OperatorLog
from turnkeeper.operations.operator_tasks import OperatorTasks
from turnkeeper.subscriptions.outbox import Outbox


@dataclass(frozen=True)
class OperationStores:
    for_conversations: ConversationStores
    rows: SessionRows
    operator_log: OperatorLog
    operator_tasks: OperatorTasks
    temporal: Temporal
    outbox: Outbox
