"""Telling a run that no worker can take further from one that is only waiting."""

import pytest
from temporalio.api.enums.v1 import WorkflowTaskFailedCause
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice import v1 as service

from turnkeeper.conversations.broken_runs import end_if_broken


@pytest.mark.parametrize("signals_between", [False, True])
def test_a_run_is_ended_after_two_failures_even_if_signals_keep_coming(api_alone, signals_between):
    chat = api_alone.chat()

    async def scene(backend):
        client, verdicts = backend.temporal.client, []
        api, namespace = client.workflow_service, client.namespace
        poll = service.PollWorkflowTaskQueueRequest(
            namespace=namespace, task_queue=TaskQueue(name=backend.temporal.task_queue)
        )
        await backend.workflows.wake(chat.id, 0)
        verdicts.append(await end_if_broken(backend.histories, chat.id))
        while not verdicts[-1] and len(verdicts) < 6:
            task = await api.poll_workflow_task_queue(poll)
            if chat.id not in task.workflow_execution.workflow_id:
                continue
            verdicts.append(await end_if_broken(backend.histories, chat.id))
            if verdicts[-1]:
                break
            if signals_between:
                await backend.workflows.wake(chat.id, 0)
            cause = WorkflowTaskFailedCause.WORKFLOW_TASK_FAILED_CAUSE_NON_DETERMINISTIC_ERROR
            await api.respond_workflow_task_failed(
                service.RespondWorkflowTaskFailedRequest(
                    namespace=namespace, task_token=task.task_token, cause=cause
                )
            )
        return verdicts

    assert api_alone.with_backend(scene) == [False, False, False, True]
