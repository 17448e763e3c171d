"""The kinds of definition, and the catalogue of those that are published."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypeVar

from pydantic import Field

from turnkeeper.core.base import Authored, Identifier, Name
from turnkeeper.core.flows.definition import Flow, FlowRef
from turnkeeper.core.flows.inputs import Started
from turnkeeper.core.flows.linking import called_by
from turnkeeper.core.llm import LlmInstance
from turnkeeper.core.settings import Settings

Body = TypeVar("Body", bound=Authored)


class Agent(Authored):
    name: Name
    description: str = Field("", max_length=2000)
    system_prompt: str = Field("", max_length=100_000)
    llm: Identifier | None = None
    public: bool = False
    flows: tuple[Identifier, ...] = ()


# A kind is named after its folder in a project.
FOLDERS: dict[str, type[Authored]] = {"llms": LlmInstance, "agents": Agent, "flows": Flow}
KINDS: dict[str, type[Authored]] = {**FOLDERS, "settings": Settings}


class Key(NamedTuple):
    kind: str
    id: str

    @property
    def path(self) -> str:
        return "settings.yaml" if self == SETTINGS_KEY else f"{self.kind}/{self.id}.yaml"


SETTINGS_KEY = Key("settings", "settings")


@dataclass(frozen=True)
class Version:
    """One immutable state of a definition."""

    key: Key
    number: int
    body: Authored


@dataclass(frozen=True)
class Catalog:
    revision: int = 0
    published: Mapping[Key, Version] = field(default_factory=dict)
    drafts: Mapping[Key, Version] = field(default_factory=dict)

    @cached_property
    def llms(self) -> dict[str, LlmInstance]:
        return self._all(LlmInstance)

    @cached_property
    def agents(self) -> dict[str, Agent]:
        return self._all(Agent)

    @cached_property
    def flows(self) -> dict[str, Flow]:
        return self._all(Flow)

    @cached_property
    def settings(self) -> Settings:
        return self._all(Settings).get(SETTINGS_KEY.id, Settings())

    @cached_property
    def default_llm_id(self) -> str | None:
        """The instance marked `default`, or the only one there is."""
        marked = (id for id, llm in self.llms.items() if llm.default or len(self.llms) == 1)
        return next(marked, None)

    def pin(self, flow_id: str) -> Started:
        """The published versions of a flow and of every flow that it may call."""
        ids = (flow_id, *sorted(called_by(flow_id, self.flows)))
        flow, *callees = (
            FlowRef(id=id, version=self.published[Key("flows", id)].number) for id in ids
        )
        return Started(flow=flow, callees=tuple(callees))

    def _all(self, kind: type[Body]) -> dict[str, Body]:
        return {
            key.id: version.body
            for key, version in self.published.items()
            if isinstance(version.body, kind)
        }
