"""What visitors gave the flows that they finished."""

import csv
import io
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import quote

from quart import Blueprint, Response
from quart_schema import document_querystring, document_response

from api.http.bodies import query_limit, query_number
from api.http.context import current_backend, current_sight, wants_unmasked
from api.http.responses import json_response
from api.http.roles import allow
from api.operations.audit import UnmaskOption
from api.studio.flows import known_flow
from turnkeeper.base.records import Wire
from turnkeeper.base.references import reference_to
from turnkeeper.conversations.flow_records import Submission
from turnkeeper.conversations.privacy import personal_values
from turnkeeper.conversations.privacy.lookup import masked_submission
from turnkeeper.flows import templates
from turnkeeper.flows.slots.base import SlotValue

_FIXED_COLUMNS = ("submitted at", "conversation id", "flow version", "flow outcome")

blueprint = Blueprint("submissions", __name__)


@dataclass
class Page(UnmaskOption):
    offset: int = 0
    limit: int = 100


class SubmissionView(Wire):
    conversation_id: str
    version: int
    outcome: str
    submitted_at: datetime
    slots: dict[str, SlotValue]


class Submissions(Wire):
    """Newest first."""

    submissions: list[SubmissionView]


@blueprint.get("/flows/<id>/submissions")
@allow("viewer")
@document_querystring(Page)
@document_response(Submissions)
async def submissions(id: str) -> Response:
    """List a flow's submissions. `pii_` slots are masked unless `unmask=true`."""
    await known_flow(id)
    view = await _viewer()
    found = current_backend().submissions.of_flow(
        id, query_number("offset", default=0), query_limit()
    )
    return json_response(Submissions(submissions=[await view(one) async for one in found]))


@blueprint.get("/flows/<id>/submissions.csv")
@allow("viewer")
@document_querystring(UnmaskOption)
async def submissions_csv(id: str) -> Response:
    """All of a flow's submissions as CSV, with a column for each slot."""
    await known_flow(id)
    backend, view_of = current_backend(), await _viewer()
    flow = (await backend.definitions.catalog()).flows.get(id)
    stored = sorted(await backend.submissions.slot_names(id))
    columns = list(dict.fromkeys([*(flow.slots if flow else ()), *stored]))

    async def lines() -> AsyncIterator[bytes]:
        # The mark tells Excel that this is UTF-8.
        yield _line([*_FIXED_COLUMNS, *columns]).encode("utf-8-sig")
        async for submission in backend.submissions.of_flow(id):
            view = await view_of(submission)
            fixed = view.submitted_at.isoformat(), view.conversation_id, view.version, view.outcome
            yield _line([*fixed, *map(view.slots.get, columns)]).encode()

    response = Response(lines(), content_type="text/csv; charset=utf-8")
    response.headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{quote(id)}.csv"
    response.timeout = None
    return response


async def _viewer() -> Callable[[Submission], Awaitable[SubmissionView]]:
    """It needs no request, so a download can go on using it."""
    backend, unmask, staff_view = current_backend(), await wants_unmasked(), current_sight()
    catalog = await backend.definitions.catalog()

    async def view(submission: Submission) -> SubmissionView:
        slots = submission.slots if unmask else personal_values.masked(submission.slots)
        return SubmissionView(
            conversation_id=reference_to(submission.conversation)
            if staff_view
            else submission.conversation,
            version=submission.flow.version,
            outcome=submission.outcome,
            submitted_at=submission.at,
            slots=await masked_submission(backend.for_conversations, catalog, submission)
            if staff_view
            else slots,
        )

    return view


def _line(values: Iterable[SlotValue]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_cell, values))
    return line.getvalue()


def _cell(value: SlotValue) -> str:
    if isinstance(value, dict) and value.keys() == {"amount", "currency"}:
        value = templates.render("{{ money }}", {"money": value})
    if not isinstance(value, str):
        return "" if value is None else json.dumps(value, ensure_ascii=False)
    # A spreadsheet would run these as formulas.
    return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
