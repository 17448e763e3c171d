"""The names and argument types of workflows and activities.

These are recorded in histories: a name never changes, and a new field needs a default. Text
travels by reference, so a turn adds the same few bytes to a history however long its messages are.
"""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, Self

from turnkeeper.core.base import Record
from turnkeeper.core.conversation import ConversationState
from turnkeeper.core.flows.inputs import Amended, Answered, FlowInput, Started
from turnkeeper.core.flows.state import Step
from turnkeeper.core.messages import Failure
from turnkeeper.core.people import PersonInput
from turnkeeper.core.settings import ConversationSettings
from turnkeeper.core.sites import Filters, Hit
from turnkeeper.core.turns import Turn
from turnkeeper.core.work import PendingCall

CONVERSATION_WORKFLOW = "conversation"
INDEXING_WORKFLOW = "indexing"
SEARCH_WORKFLOW = "search"
SCHEDULED_WORKFLOW = "scheduled"
ENRICHMENT_WORKFLOW = "enrichment"
RETENTION_WORKFLOW = "retention"
ERASURE_WORKFLOW = "erasure"
ERRAND_WORKFLOW = "errand"
WAKE_SIGNAL = "wake"
STOP_SIGNAL = "stop"
CLOSE_SIGNAL = "close"
COMPACT_UPDATE = "compact"
ACT_UPDATE = "act"
ATTEND_UPDATE = "attend"
# Temporal does not encrypt these, so they hold ids alone.
SEARCH_ATTRIBUTES = {"agent": "TurnkeeperAgent", "flow": "TurnkeeperFlow", "node": "TurnkeeperNode"}

LOAD_CONVERSATION = "load_conversation"
CLOSE_CONVERSATION = "close_conversation"
REPLY = "reply"
LOAD_FLOW = "load_flow"
READ_TYPED_ANSWER = "read_typed_answer"
READ_ANSWER = "read_answer"
COMMIT_FLOW_STEP = "commit_flow_step"
MAKE_CALL = "make_call"
RUN_TOOL = "run_tool"
SETTLE_APPROVAL = "settle_approval"
WRITE_TITLE = "write_title"
SUMMARISE = "summarise"
READ_INPUTS = "read_inputs"
INDEX_DOCUMENTS = "index_documents"
FINISH_JOB = "finish_job"
SEARCH = "search"
FIND_UNCLASSIFIED = "find_unclassified"
CLASSIFY = "classify"
REPORT_ENRICHMENT = "report_enrichment"
EXPIRE = "expire"
SWEEP = "sweep"
ATTEND = "attend"
TRY_MODEL = "try_model"
DRAFT_FLOW = "draft_flow"
REPEAT_CALL = "repeat_call"
GIVE_UP = "give_up"
FAIL_TURN = "fail_turn"
FAIL_JOB = "fail_job"

Classified = Literal["classified", "unclassified", "empty_transcript", "skipped", "error"]
Depth = Literal["content", "session", "everything"]
"""`content` leaves submissions and a row without text, and `session` only submissions."""


def conversation_workflow_id(conversation: str) -> str:
    return f"conversation-{conversation}"


def conversation_of(workflow_id: str) -> str | None:
    id = workflow_id.removeprefix(conversation_workflow_id(""))
    return id if id != workflow_id else None


def cycle_workflow_id(task_queue: str, workflow: str) -> str:
    return f"{task_queue}-{workflow}"


def index_queue(task_queue: str) -> str:
    return f"{task_queue}-index"


class Label(str):
    """A summary for Temporal's UI. It is not encrypted, so it holds ids and never content."""

    __slots__ = ()


class Start(Record):
    """What a run must be told. The rest is in the conversation's last transition."""

    conversation: str
    stops: tuple[int, ...] = ()
    close_after: int | None = None


class Loaded(Record):
    state: ConversationState
    last_turn: int
    settings: ConversationSettings
    llm_id: str
    searchable_as: str | None = None
    """Its agent's id, if the namespace has our search attributes."""


class ReplyRequest(Turn):
    failures: int = 0
    """Provider errors so far. Worker crashes and store outages are not counted."""
    stopped: bool = False


class Replied(Record):
    state: ConversationState
    wants_title: bool = False
    wants_summary: bool = False


class RetryLater(Record):
    seconds: float
    code: str


class ReplyResult(Record):
    """Exactly one field is set."""

    replied: Replied | None = None
    retry: RetryLater | None = None
    started: Started | Amended | None = None


class ToolRequest(Record):
    """One of the calls that a stored message asks for."""

    conversation: str
    asked_at: tuple[int, int]
    index: int
    pending: PendingCall
    answering: int | None


class ApprovalNews(Turn):
    input: FlowInput | None = None
    """A decision or the deadline. None for a message that arrived meanwhile."""


class PersonNews(Turn):
    input: PersonInput | None = None
    """None for a visitor's message."""


class Attendance(Record):
    input: PersonInput


class Typed(Record):
    input: Answered | None


class Input(Record):
    input: FlowInput


class FlowCommit(Turn):
    input: FlowInput
    step: Step


class FailedTurn(Turn):
    cause: str


class SummaryRequest(Record):
    conversation: str
    keep_recent: bool
    """Leave the latest turns as they are, as when making room unasked."""


class SummaryResult(Record):
    failure: Failure | None = None


class Tried(Record):
    ok: bool
    detail: str


class DraftRequest(Record):
    flow: str
    description: str
    source: str


class Drafted(Record):
    source: str = ""
    failure: Failure | None = None


class RepeatRequest(Record):
    conversation: str
    number: int


class IndexRequest(Record):
    site: str
    job: str | None


class FailedJob(Record):
    site: str
    cause: str


class IndexStep(Record):
    job: str | None
    more: bool = False
    pause_seconds: float = 0


class SearchRequest(Record):
    query: str
    sites: dict[str, Filters]
    limit: int


class SearchResult(Record):
    hits: tuple[Hit, ...] = ()
    obstacle: str = ""


class Batch(Record):
    ids: tuple[str, ...] = ()
    at_once: int = 1
    obstacle: str = ""


class Enriched(Record):
    classified: int = 0
    unclassified: int = 0
    left: int = 0
    """For a later cycle, because the model failed."""
    elapsed_ms: int = 0
    obstacle: str = ""

    @property
    def processed(self) -> int:
        return self.classified + self.unclassified

    def plus(self, outcomes: Sequence[Classified], milliseconds: int) -> Self:
        junk = outcomes.count("unclassified") + outcomes.count("empty_transcript")
        return self.but(
            classified=self.classified + outcomes.count("classified"),
            unclassified=self.unclassified + junk,
            left=self.left + outcomes.count("error"),
            elapsed_ms=self.elapsed_ms + milliseconds,
        )

    def describe(self) -> str:
        counts = f"classified={self.classified} unclassified={self.unclassified}"
        rest = f" (any others are left for later: {self.obstacle})" * bool(self.obstacle)
        return f"processed={self.processed} {counts} elapsedMs={self.elapsed_ms}{rest}"


class Expired(Record):
    mark: str
    """Put on each tombstone of this cycle."""
    dry_run: bool = False
    before: datetime | None = None
    after: str | None = None
    """The last conversation looked at. None once there are no more."""
    sessions: int = 0
    submissions: int = 0

    def describe(self) -> str:
        verb = "would remove" if self.dry_run else "removed"
        since = (
            f" last active before {self.before:%Y-%m-%dT%H:%M:%SZ}"
            if self.before
            else " (retention.days is 0)"
        )
        return f"{verb} {self.sessions} session(s){since}, and {self.submissions} submission(s)"


class Cycle(Record):
    """With what earlier runs of the same cycle did."""

    dry_run: bool = False
    enriched: Enriched = Enriched()
    expired: Expired | None = None


class Erasure(Record):
    conversation: str
    depth: Depth
    last: bool = False
