"""Erasing what staff made from a conversation: persona examples and flow tests."""

from collections.abc import Callable
from datetime import datetime

from turnkeeper.base.references import reference_to
from turnkeeper.conversations.storage.stores import ConversationStores
from turnkeeper.flows.inputs import Started
from turnkeeper.projects.catalog import Key
from turnkeeper.projects.personas import Example, Persona
from turnkeeper.projects.publishing import with_fields
from turnkeeper.studio.flow_test_store import FlowTestStore

Origin = Callable[[Example, datetime], bool]
"""Whether an example, which was first stored at that time, came from the conversation."""


async def erase_derived(stores: ConversationStores, flow_tests: FlowTestStore, id: str) -> None:
    """Before its messages go, since what does not name its conversation is known only by them."""
    conversation = await stores.conversations.find(id, even_if_erased=True)
    if conversation and conversation.is_made_up:
        return
    reference, messages = reference_to(id), await stores.messages.all(id)
    asked = {message.content.strip(): message.at for message in messages if message.role == "user"}
    answers = {message.content.strip() for message in messages if message.role == "assistant"}

    def is_from_it(example: Example, stored_at: datetime) -> bool:
        if example.conversation:
            return example.conversation == reference
        # A model may repeat a designer's own example word for word, but only one that is older.
        asked_at = asked.get(example.question.strip())
        return bool(asked_at and asked_at <= stored_at and example.answer.strip() in answers)

    await _remove_examples(stores, is_from_it)
    await flow_tests.remove_of(id, await _signature(stores, id))


async def erase_returned(stores: ConversationStores) -> None:
    """A project's exported files can bring an erased conversation's example back."""
    personas = (await stores.definitions.catalog()).personas.values()
    named = [e.conversation for persona in personas for e in persona.examples if e.conversation]
    if named and (erased := await stores.erasures.erased_among(named)):
        await _remove_examples(stores, lambda example, _: example.conversation in erased)


async def _remove_examples(stores: ConversationStores, is_from_it: Origin) -> None:
    store = stores.definitions
    first_stored: dict[tuple[Key, Example], datetime] = {}
    rewritten = []
    for version, at in await store.personas_with_examples():
        persona = version.body
        assert isinstance(persona, Persona)
        since = {e: first_stored.setdefault((version.key, e), at) for e in persona.examples}
        kept = tuple(e for e in persona.examples if not is_from_it(e, since[e]))
        if kept != persona.examples:
            listed = [example.model_dump(exclude_defaults=True) for example in kept]
            source = with_fields(await store.source(version), {"examples": listed or None})
            rewritten.append((version, persona.but(examples=kept), source))
    if rewritten:
        await store.rewrite(rewritten)


async def _signature(stores: ConversationStores, id: str) -> tuple[str, str] | None:
    """Its first flow, and when that began, as a test of it says."""
    first = await stores.conversations.first_flow_transition(id)
    if first and isinstance(first.input, Started):
        return first.input.flow.id, first.at.isoformat(timespec="seconds")
    return None
