"""Titles and summaries. They are written beside the turns, and change no state."""

from datetime import UTC, datetime

from temporalio import activity

from turnkeeper.adapters.models.streaming import complete
from turnkeeper.core import calls, context, events, titles
from turnkeeper.core.censor import censored
from turnkeeper.core.context import Line
from turnkeeper.core.conversation import Conversation
from turnkeeper.core.lines import plain_lines, plain_turns
from turnkeeper.core.masking import Placeholders
from turnkeeper.core.messages import Summary
from turnkeeper.core.model_errors import ModelError
from turnkeeper.core.views import SummaryView
from turnkeeper.services.asking import ask_with_retries
from turnkeeper.services.backend import Backend
from turnkeeper.services.model_choice import Chosen, model_for
from turnkeeper.services.personal import for_provider
from turnkeeper.services.roles import forbidden_terms

_TITLE_INSTRUCTIONS = (
    "You name conversations. Reply with a title of at most six words for the conversation you are "
    "given, in its own language, and nothing else."
)
_SUMMARY_INSTRUCTIONS = (
    "You summarise conversations so that an assistant can carry on without the original. Keep "
    "names, numbers, decisions, preferences and open questions. Be brief, use the conversation's "
    "own language, and reply with the summary alone."
)
_MESSAGES_PER_PASS = 500


class Digests:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    @activity.defn(name=calls.WRITE_TITLE)
    async def write_title(self, id: str) -> bool:
        conversation = await self._backend.conversations.get(id)
        if conversation.title:
            return False
        state = await self._backend.conversations.state(conversation)
        opening = await self._backend.messages.oldest(id, 0, state.cursor, limit=4)
        hiding = await self._hiding(conversation)
        try:
            model = await self._model(conversation)
            text = context.clip(
                context.as_text(plain_lines(map(hiding.message, opening))),
                min(model.llm.prompt_tokens // 2, 400),
            )
            prompt = [Line("system", _TITLE_INSTRUCTIONS), Line("user", f"{text}\n\nIts title:")]
            title = titles.from_model((await complete(*model, prompt, max_chars=100)).text)
        except ModelError:
            title = ""
        title = await self._in_voice(
            conversation, hiding.restored(title) or titles.shorten(opening[0].gist)
        )
        if written := await self._backend.conversations.set_title_once(id, title):
            await self._backend.streams.notify(id, "title", events.event("title", title=title))
        return written

    @activity.defn(name=calls.SUMMARISE)
    async def summarise(self, request: calls.SummaryRequest) -> calls.SummaryResult:
        conversation = await self._backend.conversations.get(request.conversation)
        first = summary = await self._backend.conversations.summary(conversation.id)
        after = summary.through if summary else 0
        through = (await self._backend.conversations.state(conversation)).cursor
        if request.keep_recent:
            through -= (through - after) // 3
        try:
            model = await self._model(conversation)
            while (summary.through if summary else 0) < through:
                longer = await self._extend(conversation, model, summary, through)
                summary = await self._backend.conversations.add_summary(
                    longer.but(automatic=request.keep_recent)
                )
        except ModelError as error:
            return calls.SummaryResult(failure=error.failure)
        if summary and summary is not first:
            notice = events.event("compacted", **SummaryView.of(summary).model_dump())
            await self._backend.streams.notify(conversation.id, f"summary {through}", notice)
        return calls.SummaryResult()

    async def _extend(
        self, conversation: Conversation, model: Chosen, so_far: Summary | None, through: int
    ) -> Summary:
        """Fold into the summary as many further turns as the model can read at once."""
        room = model.llm.prompt_tokens - context.estimate_tokens(_SUMMARY_INSTRUCTIONS)
        hiding = await self._hiding(conversation)
        earlier = f"Summary so far:\n{hiding.text(so_far.content)}" if so_far else ""
        earlier = context.clip(earlier, room // 3)
        room -= context.estimate_tokens(earlier) + 10
        id, after = conversation.id, so_far.through if so_far else 0
        # Whole turns only: the limit may cut the last one short.
        messages = await self._backend.messages.oldest(id, after, through, _MESSAGES_PER_PASS)
        turns = plain_turns(map(hiding.message, messages))
        if len(messages) == _MESSAGES_PER_PASS and len(turns) > 1:
            turns.popitem()
        lines, last_turn = context.leading_turns(turns, room)
        text = f"{earlier}\n\n{context.clip(context.as_text(lines), room)}\n\nThe summary:".strip()
        prompt = [Line("system", _SUMMARY_INSTRUCTIONS), Line("user", text)]
        content = await ask_with_retries(model, prompt, model.llm.prompt_tokens)
        content = await self._in_voice(conversation, hiding.restored(content))
        return Summary(conversation=id, through=last_turn, content=content, at=datetime.now(UTC))

    async def _hiding(self, conversation: Conversation) -> Placeholders:
        backend = self._backend
        flows = (await backend.conversations.state(conversation)).flows
        return await for_provider(backend, await backend.definitions.catalog(), conversation, flows)

    async def _model(self, conversation: Conversation) -> Chosen:
        catalog = await self._backend.definitions.catalog()
        return await model_for(self._backend, catalog, conversation)

    async def _in_voice(self, conversation: Conversation, text: str) -> str:
        return censored(
            text, forbidden_terms(await self._backend.definitions.catalog(), conversation)
        )
