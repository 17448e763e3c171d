"""A conversation's stream, for a role that may not see all of it.

A value can be split between tokens, and a message is known to be personal only once it has been
read. So text is not relayed: whenever there is more, the reader gets a masked snapshot.
"""

import json
from collections.abc import AsyncIterator

from api.sight import Sight
from turnkeeper.core import events
from turnkeeper.core.conversation import Conversation
from turnkeeper.core.events import Event
from turnkeeper.core.views import ConversationView
from turnkeeper.services import transcript
from turnkeeper.services.relay import Delivery

_WITHOUT_TEXT = (
    *("conversation", "team-start", "agent-invoked", "agent-invocation-message", "llm-analysing"),
    *("slots", "flow-step", "waiting", "resumed", "handoff", "team-done", "error", "closed"),
)


async def masked_event(sight: Sight, conversation: Conversation, event: Event) -> Event:
    return events.event(event.type, **await sight.shown(json.loads(event.data), conversation))


async def masked_batches(
    sight: Sight, conversation: Conversation, batches: AsyncIterator[list[Delivery]]
) -> AsyncIterator[list[Delivery]]:
    async for batch in batches:
        told = [event for _, event in batch if event.type in _WITHOUT_TEXT]
        if any(_changes_the_text(event) for _, event in batch):
            view = await _view(sight, conversation)
            ends = (_complete(view, event) for _, event in batch if event.type == "complete")
            told = [events.event("snapshot", **view.model_dump(mode="json")), *told, *ends]
        yield [
            Delivery(batch[-1].position, await masked_event(sight, conversation, e)) for e in told
        ]


def _changes_the_text(event: Event) -> bool:
    if event.type == "agent-message":
        return bool(json.loads(event.data)["isFinal"])
    is_progress = event.type in ("process-status", "reset")
    return event.type in ("error", "handoff") or not (is_progress or event.type in _WITHOUT_TEXT)


async def _view(sight: Sight, conversation: Conversation) -> ConversationView:
    state = await sight.backend.conversations.state(conversation)
    masker = await sight.masker(conversation)
    return await transcript.view(sight.backend, conversation.id, state, admin=True, masker=masker)


def _complete(view: ConversationView, event: Event) -> Event:
    turn = json.loads(event.data)["turn"]
    said = (m.content for m in view.messages if (m.turn, m.role) == (turn, "assistant"))
    return events.event("complete", _id=view.id, _output={"message": "\n\n".join(said)}, turn=turn)
