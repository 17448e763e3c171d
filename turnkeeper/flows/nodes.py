"""The nodes of a flow."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from turnkeeper.base.records import Authored, Identifier, Name, VariableName, WebAddress
from turnkeeper.base.tool_names import ToolName
from turnkeeper.flows.canvas import OnCanvas
from turnkeeper.flows.fields import Duration, Expression, SlotName
from turnkeeper.languages.locales import Localized

Location = tuple[str, ...]


def _describe_to_canvas(schema: dict[str, Any], node: type["NodeBase"]) -> None:
    entry = node.canvas.schema_entry(schema["properties"], node.edge_keys, node.edge_maps)
    schema["x-canvas"] = entry


class NodeBase(Authored):
    """A node describes itself, so that checks, diagrams and the machine need no list of types."""

    model_config = ConfigDict(json_schema_extra=_describe_to_canvas)

    canvas: ClassVar[OnCanvas]
    edge_keys: ClassVar[tuple[str, ...]] = ("next",)
    """The keys that each name a node to go on to, the usual way first."""
    edge_maps: ClassVar[tuple[str, ...]] = ()
    """The keys that each map the designer's own labels to nodes."""
    waits: ClassVar[bool] = False

    def edges(self) -> dict[str, str]:
        """Where it can lead, by label. In the file, a label's dots separate nested keys."""
        written = self.model_dump()
        mapped = {
            f"{key}.{label}": node for key in self.edge_maps for label, node in written[key].items()
        }
        return mapped | {key: written[key] for key in self.edge_keys if written[key]}

    def expressions(self) -> dict[Location, str]:
        return {}

    def texts(self) -> dict[Location, dict[str, str]]:
        keys = ("ask", "say", "retry", "why", "holding", "instruction", "request")
        return {(key,): text for key in keys if (text := getattr(self, key, None))}

    def writes(self) -> dict[Location, str]:
        """The slots that it may set, by the key that names them."""
        return {(key,): name for key in ("slot", "into") if (name := getattr(self, key, None))}


class WebhookTarget(Authored):
    url: WebAddress | None = None
    url_env: VariableName | None = None
    """For an address that is itself a secret, or that differs between installations."""
    secret_env: VariableName | None = None
    body: dict[SlotName, Expression] | None = Field(None, max_length=100)
    """By default, every slot of the flow."""
    retries: int = Field(4, ge=0, le=10)
    timeout: Duration = Field(10, le=300)

    @model_validator(mode="after")
    def _check_address(self) -> Self:
        if bool(self.url) == bool(self.url_env):
            raise ValueError("needs either url or url_env. Give it one of them")
        return self


class Reminder(Authored):
    after: Duration
    say: Localized | None = None
    times: int = Field(1, ge=1, le=20)
    webhook: WebhookTarget | None = None


class Question(NodeBase):
    canvas = OnCanvas(
        icon="circle-question-mark",
        purpose="Ask, and keep the answer",
        summary=("ask",),
        summary_fallback=("instruction",),
        position=10,
        new_slot="text",
    )
    edge_keys = ("next", "on_exhausted")
    waits = True

    type: Literal["question"]
    slot: SlotName
    ask: Localized | None = None
    instruction: Localized | None = None
    """Has the model word the question. `ask` is then what is sent if the model fails."""
    quick_replies: tuple[Localized, ...] | None = Field(None, max_length=20)
    optional: bool = False
    confirm: bool = False
    """Asked again after any correction."""
    retry: Localized | None = None
    why: Localized | None = None
    """The answer to a visitor who asks why this is needed."""
    max_retries: int | None = Field(None, ge=0, le=100)
    remind: Reminder | None = None
    next: Identifier
    on_exhausted: Identifier | None = None

    @model_validator(mode="after")
    def _check_wording(self) -> Self:
        if not (self.ask or self.instruction):
            raise ValueError("has nothing to ask. Add 'ask' or 'instruction'")
        return self

    @property
    def retry_limit(self) -> int | None:
        return 2 if self.max_retries is None and self.on_exhausted else self.max_retries

    def expressions(self) -> dict[Location, str]:
        body = self.remind and self.remind.webhook and self.remind.webhook.body
        return {("remind", "webhook", "body", key): source for key, source in (body or {}).items()}

    def texts(self) -> dict[Location, dict[str, str]]:
        say = self.remind and self.remind.say
        return super().texts() | ({("remind", "say"): say} if say else {})


class Say(NodeBase):
    canvas = OnCanvas(
        icon="message-square",
        purpose="Send a message",
        summary=("say",),
        summary_fallback=("instruction",),
        position=20,
    )

    type: Literal["say"]
    say: Localized | None = None
    instruction: Localized | None = None
    next: Identifier

    @model_validator(mode="after")
    def _check_wording(self) -> Self:
        if not (self.say or self.instruction):
            raise ValueError("has nothing to say. Add 'say' or 'instruction'")
        return self


class Fallible(NodeBase):
    edge_keys: ClassVar[tuple[str, ...]] = ("next", "on_error")

    on_error: Identifier | None = None
    """Without it, a failure goes to the calling flow's, or else ends the flow with an error."""


class SetSlot(Fallible):
    canvas = OnCanvas(
        icon="variable", purpose="Work out a slot", summary=("slot", "value"), position=50
    )

    type: Literal["set"]
    slot: SlotName
    value: Expression
    next: Identifier

    def expressions(self) -> dict[Location, str]:
        return {("value",): self.value}


class Condition(Fallible):
    canvas = OnCanvas(
        icon="git-branch", purpose="Go one of two ways", summary=("when",), position=30
    )
    edge_keys = ("then", "else", "on_error")

    type: Literal["condition"]
    when: Expression
    then: Identifier
    otherwise: Identifier = Field(alias="else")

    def expressions(self) -> dict[Location, str]:
        return {("when",): self.when}


class Switch(Fallible):
    canvas = OnCanvas(icon="split", purpose="Go one of many ways", summary=("on",), position=40)
    edge_keys = ("default", "on_error")
    edge_maps = ("cases",)

    type: Literal["switch"]
    on: Expression
    cases: dict[Name, Identifier] = Field(min_length=1, max_length=200)
    default: Identifier | None = None

    def expressions(self) -> dict[Location, str]:
        return {("on",): self.on}


class ToolNode(Fallible):
    canvas = OnCanvas(
        icon="wrench",
        purpose="Run a tool",
        summary=("tool", "args", "into"),
        position=60,
        takes_stubs=True,
    )
    edge_keys = ("next", "on_error", "on_unknown")

    type: Literal["tool"]
    tool: Identifier
    args: dict[SlotName, Expression] = Field({}, max_length=50)
    sites: tuple[Identifier, ...] = Field((), max_length=50)
    """For a tool that searches. By default, the agent's."""
    into: SlotName | None = None
    next: Identifier
    on_unknown: Identifier | None = None
    """For a call that may or may not have had its effect. By default, `on_error`."""

    def expressions(self) -> dict[Location, str]:
        return {("args", name): source for name, source in self.args.items()}


class ModelStep(Fallible):
    canvas = OnCanvas(
        icon="sparkles",
        purpose="Have the model write or decide",
        summary=("instruction", "into"),
        position=80,
    )

    type: Literal["model"]
    instruction: Localized
    into: SlotName | None = None
    """Store the answer here rather than send it."""
    tools: tuple[ToolName, ...] = Field((), max_length=128)
    mcp_servers: tuple[Identifier, ...] = Field((), max_length=20)
    sites: tuple[Identifier, ...] = Field((), max_length=50)
    persona: Identifier | None = None
    """In place of the agent's."""
    next: Identifier


class Extract(Fallible):
    canvas = OnCanvas(
        icon="file-search", purpose="Fill slots from a file", summary=("from",), position=90
    )

    type: Literal["extract"]
    source: SlotName = Field(alias="from")
    """A file slot."""
    slots: tuple[SlotName, ...] = Field(min_length=1, max_length=50)
    """Those that are empty, and that the file gives, are filled. Their questions are skipped."""
    next: Identifier

    def expressions(self) -> dict[Location, str]:
        return {("from",): self.source}

    def writes(self) -> dict[Location, str]:
        return {("slots", name): name for name in self.slots}


class SubFlow(Fallible):
    canvas = OnCanvas(
        icon="workflow",
        purpose="Run another flow",
        summary=("flow",),
        position=100,
        takes_stubs=True,
    )
    edge_maps = ("outcomes",)

    type: Literal["flow"]
    flow: Identifier
    outcomes: dict[Identifier, Identifier] = Field({}, max_length=50)
    next: Identifier


class Webhook(Fallible, WebhookTarget):
    canvas = OnCanvas(
        icon="webhook",
        purpose="Tell another system",
        summary=("url",),
        summary_fallback=("url_env",),
        position=70,
        takes_stubs=True,
    )

    type: Literal["webhook"]
    into: SlotName | None = None
    next: Identifier

    def expressions(self) -> dict[Location, str]:
        return {("body", key): source for key, source in (self.body or {}).items()}


class Parking(NodeBase):
    waits = True

    say: Localized | None = None
    holding: Localized | None = None
    """The reply to whatever the visitor sends meanwhile."""


class Expiring(Parking):
    timeout: Duration | None = None
    on_timeout: Identifier | None = None

    @model_validator(mode="after")
    def _check_timeout(self) -> Self:
        if bool(self.timeout) != bool(self.on_timeout):
            raise ValueError("has only one of timeout and on_timeout. Give it both, or neither")
        return self


class Approval(Expiring):
    canvas = OnCanvas(
        icon="badge-check",
        purpose="Wait for a yes or a no",
        summary=("request", "say"),
        position=110,
    )
    edge_keys = ("approved", "rejected", "on_timeout")

    type: Literal["approval"]
    request: Localized
    """What the approver is shown."""
    approved: Identifier
    rejected: Identifier


class Suspend(Expiring):
    canvas = OnCanvas(
        icon="pause", purpose="Wait for another system", summary=("say", "expects"), position=140
    )
    edge_keys = ("next", "on_timeout")

    type: Literal["suspend"]
    expects: tuple[SlotName, ...] = ()
    """Slots that the call to resume it must supply."""
    next: Identifier

    def writes(self) -> dict[Location, str]:
        return {("expects", name): name for name in self.expects}


class Handoff(Expiring):
    canvas = OnCanvas(
        icon="headset", purpose="Ask for a person", summary=("say", "request"), position=120
    )
    edge_keys = ("next", "on_timeout")

    type: Literal["handoff"]
    request: Localized | None = None
    """What the person is shown."""
    next: Identifier
    """Taken when the person hands the conversation back."""


class Wait(Parking):
    canvas = OnCanvas(
        icon="clock", purpose="Wait for a time", summary=("for", "until"), position=130
    )
    edge_keys = ("next", "on_error")

    type: Literal["wait"]
    duration: Duration | None = Field(None, alias="for")
    until: Expression | None = None
    """An ISO date, or date and time, in the visitor's time zone unless it has an offset."""
    next: Identifier
    on_error: Identifier | None = None

    @model_validator(mode="after")
    def _check_length(self) -> Self:
        if bool(self.duration) == bool(self.until):
            raise ValueError("needs either for or until. Give it one of them")
        return self

    def expressions(self) -> dict[Location, str]:
        return {("until",): self.until} if self.until else {}


class End(NodeBase):
    canvas = OnCanvas(
        icon="flag",
        purpose="Finish",
        summary=("say", "outcome"),
        summary_fallback=("instruction",),
        position=1000,
    )
    edge_keys = ()

    type: Literal["end"]
    say: Localized | None = None
    instruction: Localized | None = None
    outcome: Identifier = "completed"


Node = Annotated[
    Question
    | Say
    | SetSlot
    | Condition
    | Switch
    | ToolNode
    | ModelStep
    | Extract
    | SubFlow
    | Webhook
    | Approval
    | Wait
    | Suspend
    | Handoff
    | End,
    Field(discriminator="type"),
]
