"""Flow tests that are kept on the server: saving a conversation as one, and running them."""

import asyncio

from turnkeeper.base.records import Wire
from turnkeeper.conversations.state import Conversation
from turnkeeper.conversations.storage.stores import ConversationStores
from turnkeeper.projects import editing, publishing
from turnkeeper.projects.catalog import Key, Version
from turnkeeper.projects.loader import parse_as
from turnkeeper.projects.stores import ProjectStores
from turnkeeper.studio.flow_test_format import FlowTests
from turnkeeper.studio.flow_test_store import FlowTestStore
from turnkeeper.studio.flow_test_writing import as_flow_test
from turnkeeper.studio.flow_testing import run_case


class SavedTest(Wire):
    """A file for a project's `tests/` folder. `turnkeeper export` writes it there."""

    id: str
    source: str


class TestOutcome(SavedTest):
    name: str
    failure: str | None


async def save(
    stores: ConversationStores, tests: FlowTestStore, conversation: Conversation, name: str
) -> SavedTest:
    flow, source = await as_flow_test(stores, conversation, name)
    id = editing.free_id(f"{flow} {name}", await tests.sources())
    # A test chat is the designer's own work, which its expiry must not take with it.
    erased_with = "" if conversation.is_made_up else conversation.id
    await tests.add(id, flow, source, erased_with)
    return SavedTest(id=id, source=source)


async def run(
    stores: ProjectStores, tests: FlowTestStore, flow: str, flow_source: str, *, admin: bool
) -> list[TestOutcome]:
    """Against that text of the flow, which need not be saved."""
    draft, _ = await publishing.checked_flow(stores, flow, flow_source)
    catalog = (await stores.definitions.catalog()).with_version(
        Version(Key("flows", flow), 0, draft)
    )
    tools = await publishing.known_tools(stores.worker_tools)
    safe = {name for name, tool in tools.items() if tool.safe_to_repeat}
    outcomes = []
    for id, source in (await tests.sources(flow, for_admin=admin)).items():
        _, parsed = parse_as(FlowTests, id, source)
        case = parsed.cases[0]
        result = await asyncio.to_thread(run_case, catalog, safe, parsed, case)
        failure = (
            None if result.failed_step is None else f"Step {result.failed_step + 1}: {result.cause}"
        )
        outcomes.append(TestOutcome(id=id, source=source, name=case.name, failure=failure))
    return outcomes
