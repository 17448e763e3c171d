"""What operators can find a conversation's workflow by."""

from temporalio import workflow
from temporalio.common import SearchAttributeKey

from turnkeeper.conversations.activity_types import SEARCH_ATTRIBUTES
from turnkeeper.flows.refs import NodeRef


class SearchAttributes:
    def __init__(self) -> None:
        self._known: dict[str, str] = {}

    def update(self, agent: str, place: NodeRef | None) -> None:
        """A finished flow's last step stays."""
        now = {"agent": agent, **({"flow": place.flow.id, "node": place.node} if place else {})}
        changed = {name: value for name, value in now.items() if value != self._known.get(name, "")}
        if changed:
            self._known |= changed
            keys = {name: SearchAttributeKey.for_keyword(SEARCH_ATTRIBUTES[name]) for name in now}
            workflow.upsert_search_attributes([keys[n].value_set(v) for n, v in changed.items()])
