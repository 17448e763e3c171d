"""What the workflows of drafting send and get back.

These are recorded in histories: a name never changes, and a new field needs a default.
"""

from turnkeeper.base.activity_refs import ActivityRef
from turnkeeper.base.errors import Failure
from turnkeeper.base.records import Record


class DraftRequest(Record):
    flow: str
    description: str
    source: str


class Drafted(Record):
    source: str = ""
    failure: Failure | None = None


DRAFT_FLOW = ActivityRef("draft_flow", DraftRequest, Drafted)
