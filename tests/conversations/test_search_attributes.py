"""A workflow cannot go on while Temporal does not know an attribute that it sets."""

from datetime import timedelta

import pytest
from temporalio.api.operatorservice.v1 import RemoveSearchAttributesRequest
from temporalio.api.workflowservice.v1 import RegisterNamespaceRequest

from tests.support.deployment import Deployment
from tests.support.waiting import eventually
from turnkeeper.conversations.activity_types import SEARCH_ATTRIBUTES
from turnkeeper.retention.activity_types import RETENTION_WORKFLOW


@pytest.fixture
def site(services, provider, api_alone):
    """In a namespace of its own, which it is free to spoil."""
    name = api_alone.name
    wanted = RegisterNamespaceRequest(
        namespace=name, workflow_execution_retention_period=timedelta(days=1)
    )
    api_alone.with_backend(lambda b: b.temporal.client.workflow_service.register_namespace(wanted))
    with Deployment(services | {"temporal_namespace": name}, provider) as deployment:
        yield deployment.start()


@pytest.mark.slow
def test_workers_register_the_attributes_again_whenever_they_are_lost(site):
    async def lose(backend):
        client = backend.temporal.client
        await client.operator_service.remove_search_attributes(
            RemoveSearchAttributesRequest(
                namespace=client.namespace, search_attributes=SEARCH_ATTRIBUTES.values()
            )
        )

    async def attributes(backend):
        run = await backend.histories.describe(chat.id)
        return [pair.value for pair in run.typed_search_attributes]

    # So that setting up the schedules is not what restores them.
    eventually(lambda: site.with_backend(lambda b: b.schedules.has_schedule(RETENTION_WORKFLOW)))
    chat = site.chat(flow="demo")
    eventually(lambda: "email" in site.with_backend(attributes))
    site.with_backend(lose)
    # The task that stores this step then fails, and Temporal forgets the update that began it.
    chat.say("ana@example.com")
    assert chat.post("compact").status_code == 200
    eventually(lambda: "seats" in site.with_backend(attributes))
