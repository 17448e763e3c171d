"""Workflows in flight must go on under this code. If this fails, use `workflow.patched`."""

import json

import pytest
from temporalio.client import WorkflowHistory
from temporalio.worker import Replayer
from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner, SandboxRestrictions
from temporalio.workflow import NondeterminismError

from tests.record_histories import FOLDER
from tests.support.deployment import PAYLOAD_KEY
from tests.support.waiting import run_async
from turnkeeper.infra.temporal.codec import data_converter
from worker.main import WORKFLOWS

RUNNER = SandboxedWorkflowRunner(
    restrictions=SandboxRestrictions.default.with_passthrough_all_modules()
)
RECORDINGS = sorted(FOLDER.glob("*/*.json"))


def replay(text):
    replayer = Replayer(
        workflows=WORKFLOWS, workflow_runner=RUNNER, data_converter=data_converter(PAYLOAD_KEY)
    )
    history = WorkflowHistory.from_json("recorded", json.loads(text))
    return run_async(
        replayer.replay_workflow(history, raise_on_replay_failure=False)
    ).replay_failure


@pytest.mark.parametrize("file", RECORDINGS, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_a_recorded_history_replays(file):
    assert replay(file.read_text()) is None


def test_every_workflow_has_a_recording():
    first_events = [json.loads(file.read_text())["events"][0] for file in RECORDINGS]
    names = {
        e["workflowExecutionStartedEventAttributes"]["workflowType"]["name"] for e in first_events
    }
    assert len(names) == len(WORKFLOWS)


def test_a_history_that_this_code_would_not_produce_is_caught():
    recorded = next(f.read_text() for f in RECORDINGS if '"read_answer"' in f.read_text())
    assert isinstance(replay(recorded.replace('"read_answer"', '"reply"')), NondeterminismError)
