"""A backtest of many conversations."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Mapping

from turnkeeper.analytics import recording
from turnkeeper.analytics.engines.session_rows import SessionRows
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.records import Wire
from turnkeeper.conversations.privacy import personal_values
from turnkeeper.conversations.state import Conversation
from turnkeeper.conversations.storage.stores import ConversationStores
from turnkeeper.flows import machine
from turnkeeper.flows.definition import Flow
from turnkeeper.flows.personal_slots import personal_slots
from turnkeeper.flows.refs import FlowRef
from turnkeeper.projects.catalog import Catalog, Key, Version
from turnkeeper.studio.backtesting.record import Past
from turnkeeper.studio.backtesting.rerun import Difference, Rerun, Result, Verdict

_BATCH = 200
_EXAMPLES = 20


class Example(Wire):
    conversation_id: str
    turn: int | None
    version: int
    """That it ran on."""


class Parting(Wire):
    verdict: Verdict
    node: str
    """The last step that the record and the draft share."""
    instead: str | None
    """The draft's next step."""
    reason: str
    count: int
    examples: list[Example]


class OutcomeChange(Wire):
    """Null is a flow that has not ended: its visitor left, or the record has no further answer."""

    recorded: str | None
    draft: str | None
    count: int


class Guessing(Wire):
    """Replies to one question that the draft would not store without asking "Did you mean …?"."""

    node: str
    slot: str
    count: int
    examples: list[Example]


class Backtest(Wire):
    """How past conversations would have gone. The commonest differences come first."""

    flow: str
    conversations: int
    same: int
    diverged: int
    undetermined: int
    differences: list[Parting]
    outcomes: list[OutcomeChange]
    guesses: list[Guessing]


async def backtest(
    stores: ConversationStores,
    rows: SessionRows,
    id: str,
    draft: Flow,
    *,
    version: int | None,
    limit: int,
    may_probe: bool = True,
) -> Backtest:
    await recording.catch_up(stores, rows, most_batches=10)
    catalog = await stores.definitions.catalog()
    callees = catalog.with_version(Version(Key("flows", id), 0, draft)).pin(id).callees
    conversations = await stores.queries.that_ran(id, version, limit)
    results: list[tuple[Example, Result]] = []
    for first in range(0, len(conversations), _BATCH):
        pasts = await _load(stores, conversations[first : first + _BATCH])
        if not may_probe:
            _refuse_to_probe(draft, pasts, catalog.flows.get(id))
        reruns = [await _rerun(stores, catalog, past, id, draft, callees) for past in pasts]
        # In a thread, so that this process goes on relaying streams.
        done = await asyncio.to_thread(list, (rerun.run() for rerun in reruns))
        for past, result in zip(pasts, done, strict=True):
            ran_on = next(ref.version for ref in past.flows if ref.id == id)
            example = Example(
                conversation_id=past.conversation.id, turn=result.turn, version=ran_on
            )
            results.append((example, result))
    return _summary(id, results)


def _refuse_to_probe(draft: Flow, pasts: list[Past], published: Flow | None) -> None:
    """Trying one condition after another would give a masked value away."""
    ran = {ref: flow for past in pasts for ref, flow in past.flows.items()}.values()
    personal = personal_slots(ran)
    known = (
        personal_values.uses_of_personal_slots(f, personal) for f in filter(None, (*ran, published))
    )
    if personal_values.uses_of_personal_slots(draft, personal).difference(*known):
        detail = (
            "It takes the role admin to backtest a change to how a personal slot is read or used."
        )
        raise RefusedError(Code.ROLE_TOO_LOW, detail)


async def _load(stores: ConversationStores, conversations: list[Conversation]) -> list[Past]:
    ids = [conversation.id for conversation in conversations]
    transitions, entries = await asyncio.gather(
        stores.queries.flow_transitions(ids), stores.queries.inbox_entries(ids)
    )
    pasts = []
    # One that is being erased may have none left.
    for conversation in (c for c in conversations if transitions[c.id]):
        own = transitions[conversation.id]
        refs = dict.fromkeys(r for t in own for r in machine.flows_needed(t.state.flows, t.input))
        flows = await stores.definitions.flows(refs)
        pasts.append(Past(conversation, own, entries[conversation.id], flows))
    return pasts


async def _rerun(
    stores: ConversationStores,
    catalog: Catalog,
    past: Past,
    id: str,
    draft: Flow,
    callees: tuple[FlowRef, ...],
) -> Rerun:
    flows = {ref: catalog.flows[ref.id] for ref in callees} | dict(past.flows)
    for ref in (ref for ref in past.flows if ref.id == id):
        # An experiment's variant stays as it was, unless it varies a node of a flow that changed.
        stands_in = ref.variant and ref.variant.flow != id
        if not stands_in and draft != await stores.definitions.flow(ref.but(variant=None)):
            flows[ref] = draft
    return Rerun(past, id, flows, callees)


def _summary(id: str, results: list[tuple[Example, Result]]) -> Backtest:
    groups: dict[Difference, list[Example]] = defaultdict(list)
    guesses: dict[tuple[str, str], list[Example]] = defaultdict(list)
    for example, result in results:
        for node, slot, turn in result.guesses:
            guesses[node, slot].append(example.model_copy(update={"turn": turn}))
        if result.difference:
            groups[result.difference].append(example)
    verdicts: Mapping[str, int] = Counter(
        r.difference.verdict if r.difference else "same" for _, r in results
    )
    outcomes = Counter((result.recorded_outcome, result.draft_outcome) for _, result in results)
    return Backtest(
        flow=id,
        conversations=len(results),
        **{verdict: verdicts[verdict] for verdict in ("same", "diverged", "undetermined")},
        differences=[
            Parting(**difference._asdict(), count=len(found), examples=found[:_EXAMPLES])
            for difference, found in sorted(groups.items(), key=lambda group: -len(group[1]))
        ],
        outcomes=[
            OutcomeChange(recorded=was, draft=now, count=n)
            for (was, now), n in outcomes.most_common()
        ],
        guesses=[
            Guessing(node=node, slot=slot, count=len(found), examples=found[:_EXAMPLES])
            for (node, slot), found in sorted(guesses.items(), key=lambda group: -len(group[1]))
        ],
    )
