"""The team conversations and agent records of Twinit's AI service, under /aisvc/api/v1."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, Field, RootModel

from api.http import sse
from api.http.arguments.body import MaxBytes
from api.http.arguments.signature import From
from api.http.bodies import MAX_HISTORY_BYTES, Fields, IfMatch, check_text
from api.http.context import current_backend, current_masker, is_staff, reachable_conversation
from api.http.endpoint import Routes
from api.http.problems import NoAnswerError
from api.http.responses import Created, EventStream, Pending
from api.http.visitors import new_conversation
from api.protocols.shared.agent_records import AgentRecord, AgentRecords, as_record
from api.studio import definitions
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.records import Wire
from turnkeeper.conversations.intake import inbox
from turnkeeper.conversations.intake.sending import send
from turnkeeper.conversations.messages import failure_among, reply_text
from turnkeeper.conversations.starting import Address
from turnkeeper.conversations.state import Conversation
from turnkeeper.conversations.stream import events
from turnkeeper.projects import editing, publishing
from turnkeeper.projects.catalog import Catalog, Key

# What that service's sample requests hold in place of a namespace.
_PLACEHOLDER = ["{{nsfilter}}"]

routes = Routes("aisvc", prefix="/aisvc/api/v1")


class Text(BaseModel):
    message: str


class Prompt(BaseModel):
    message: Annotated[str, AfterValidator(check_text)]


class ConversationRequest(BaseModel):
    id: str | None = Field(None, alias="_id")
    input: Prompt = Field(alias="_input")
    team_id: str | None = Field(None, alias="_teamId")
    """By default the namespace's first team, else its first agent, else the default model."""


class ConversationRecord(Wire):
    """A conversation, as of its latest turn."""

    id: str = Field(alias="_id")
    team_id: str | None = Field(alias="_teamId")
    status: Literal["RUNNING", "COMPLETED", "ERROR"] = Field(alias="_status")
    input: Text = Field(alias="_input")
    output: Text | None = Field(alias="_output")
    error: Text | None = Field(alias="_error")


class Records(
    RootModel[Annotated[list[dict[str, Any]], Field(min_length=1, max_length=100)] | dict[str, Any]]
):
    pass


def _namespaces(nsfilter: list[str]) -> list[str]:
    named = (name.strip() for value in nsfilter for name in value.split(","))
    if not (namespaces := list(filter(None, named))):
        raise RefusedError(Code.INVALID_REQUEST, "nsfilter: is required. Try nsfilter=default.")
    return namespaces


Namespaces = Annotated[list[str], From(_namespaces)]


async def _agents_in(namespaces: Namespaces) -> dict[str, AgentRecord]:
    catalog = await current_backend().definitions.catalog()
    inside = (id for id in catalog.agents if _matches(catalog, Address(agent_id=id), namespaces))
    return {id: as_record(id, catalog.agents[id]) for id in inside}


async def _agent(id: str, namespaces: Namespaces) -> AgentRecord:
    if (record := (await _agents_in(namespaces)).get(id)) is None:
        raise editing.not_found(Key("agents", id))
    return record


NamedAgent = Annotated[AgentRecord, From(_agent)]


@routes.post("/conversations", "designer", visitors=True)
async def converse(
    *,
    namespaces: Namespaces,
    sync: bool = False,
    stream: bool = False,
    body: Annotated[ConversationRequest, MaxBytes(MAX_HISTORY_BYTES)],
) -> ConversationRecord | Pending[ConversationRecord] | EventStream:
    """Send a message. Answers 202 at once; with `sync`, waits; with `stream` too, streams."""
    backend = current_backend()
    catalog = await backend.definitions.catalog()
    inbox.check_message(body.input.message, (), (await backend.definitions.settings()).limits)
    conversation = await _conversation_for(body, catalog, namespaces)
    sent = await send(
        backend.for_conversations, catalog, conversation, body.input.message, admin=is_staff()
    )
    if sync and stream:
        return sse.respond(
            sent.batches(), events.event("conversation", id=conversation.id), events.event("close")
        )
    ended = sync and await sent.ends_within()
    record = await _record(conversation, sent.entry.turn)
    answers = await backend.messages.of_turn(conversation.id, sent.entry.turn) if ended else []
    if failure := failure_among(answers, admin=is_staff()):
        raise NoAnswerError(failure, _id=conversation.id)
    return record if ended else Pending(record)


@routes.get("/conversations/<id>", "viewer", visitors=True)
async def conversation_record(id: str, namespaces: Namespaces) -> ConversationRecord:
    """Read how the latest turn stands."""
    backend = current_backend()
    found = await _in_namespace(id, await backend.definitions.catalog(), namespaces)
    return await _record(found, await backend.messages.last_turn(id))


@routes.get("/agents", "viewer")
async def agents(namespaces: Namespaces) -> AgentRecords:
    """List a namespace's agents, under `_list`. For admins."""
    records = tuple((await _agents_in(namespaces)).values())
    return AgentRecords(list=records, total=len(records))


@routes.post("/agents", "designer")
async def create_agents(
    body: Annotated[Records, MaxBytes(MAX_HISTORY_BYTES)], namespaces: Namespaces
) -> Created[AgentRecords]:
    """Create agents from a list of records, all or none. For admins."""
    given = body.root
    records = [
        _placed(record, namespaces) for record in (given if isinstance(given, list) else [given])
    ]
    keys, warnings = await definitions.save(
        "agents", [{"_namespaces": namespaces} | r for r in records], "create"
    )
    catalog = await current_backend().definitions.catalog()
    made = tuple(as_record(key.id, catalog.agents[key.id]) for key in keys)
    listed = AgentRecords(list=made, total=len(made), warnings=tuple(map(str, warnings)))
    return Created(listed)


@routes.get("/agents/<id>", "viewer")
async def agent(record: NamedAgent) -> AgentRecord:
    """Read an agent's record. For admins."""
    return record


@routes.put("/agents/<id>", "designer")
async def update_agent(
    record: NamedAgent, namespaces: Namespaces, body: Fields, etag: IfMatch
) -> AgentRecord:
    """Change the fields given. A blank or null `_invocationMessage` removes it. For admins."""
    await definitions.save("agents", [_placed(body.root, namespaces)], "merge", record.id, etag)
    return as_record(record.id, (await current_backend().definitions.catalog()).agents[record.id])


@routes.delete("/agents/<id>", "designer")
async def remove_agent(record: NamedAgent) -> None:
    """Remove an agent that no team has. For admins."""
    await publishing.remove(current_backend().for_projects, Key("agents", record.id))


def _matches(catalog: Catalog, address: Address, namespaces: list[str]) -> bool:
    party = next(iter(address.parties(catalog).values()), None)
    return party is not None and any(name in party.namespaces for name in namespaces)


async def _in_namespace(id: str, catalog: Catalog, namespaces: list[str]) -> Conversation:
    conversation = await reachable_conversation(id)
    if not _matches(catalog, Address.of(conversation), namespaces):
        raise RefusedError(Code.CONVERSATION_NOT_FOUND, "There is no conversation with that id.")
    return conversation


async def _conversation_for(
    body: ConversationRequest, catalog: Catalog, namespaces: list[str]
) -> Conversation:
    if body.id:
        conversation = await _in_namespace(body.id, catalog, namespaces)
        if body.team_id and body.team_id not in (conversation.team_id, conversation.agent_id):
            raise RefusedError(
                Code.INVALID_REQUEST, "_teamId: that conversation is with another team."
            )
        return conversation
    options = [
        Address.of_team(catalog, id)
        for id in ([body.team_id] if body.team_id else [*catalog.teams, *catalog.agents])
    ]
    if not body.team_id:
        options.append(Address(llm_id=catalog.default_llm_id))
    for address in (option for option in options if _matches(catalog, option, namespaces)):
        (party,) = address.parties(catalog).values()
        if party and (party.public or is_staff()) and (party.enabled or body.team_id):
            conversation = new_conversation(catalog, address)
            await current_backend().conversations.add(conversation)
            return conversation
    wanted = f"{'' if is_staff() else 'public '}team{f' {body.team_id!r}' if body.team_id else ''}"
    raise RefusedError(Code.DEFINITION_NOT_FOUND, f"There is no {wanted} in that namespace.")


async def _record(conversation: Conversation, turn: int) -> ConversationRecord:
    backend = current_backend()
    state = await backend.conversations.state(conversation)
    messages = [
        m
        for m in await backend.messages.of_turn(conversation.id, turn)
        if m.revision <= state.revision
    ]
    if masker := await current_masker(conversation):
        messages = list(map(masker.message, messages))
    failure, running = failure_among(messages, admin=is_staff()), state.cursor < turn
    return ConversationRecord(
        id=conversation.id,
        team_id=conversation.team_id or conversation.agent_id,
        status="RUNNING" if running else "ERROR" if failure else "COMPLETED",
        input=Text(message=messages[0].content if messages else ""),
        output=None if running or failure else Text(message=reply_text(messages)),
        error=Text(message=failure.message) if failure else None,
    )


def _placed(record: dict[str, Any], namespaces: list[str]) -> dict[str, Any]:
    return (
        record | {"_namespaces": namespaces}
        if record.get("_namespaces") == _PLACEHOLDER
        else record
    )
