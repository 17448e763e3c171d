"""Workflows in flight must go on under this code, and flows must be decided as they were.

If a history does not replay, use `workflow.patched`. If a decision has changed on purpose, add it
to `MEANT_TO_DIFFER`.
"""

import json
import re

import pytest
from click.testing import CliRunner
from temporalio.client import WorkflowHistory
from temporalio.worker import Replayer
from temporalio.worker.workflow_sandbox import SandboxedWorkflowRunner, SandboxRestrictions
from temporalio.workflow import NondeterminismError

from cli.commands.replay import replay as replay_command
from tests.record_histories import FOLDER
from tests.support.deployment import PAYLOAD_KEY
from tests.support.processes import ROOT
from tests.support.waiting import run_async
from turnkeeper.flows import machine
from turnkeeper.flows.running.ledger import Ledger
from turnkeeper.flows.slots.email import EmailSlot
from turnkeeper.flows.steps import Step
from turnkeeper.infra.temporal.codec import data_converter
from worker.main import WORKFLOWS
from worker.replaying import Checker

RUNNER = SandboxedWorkflowRunner(
    restrictions=SandboxRestrictions.default.with_passthrough_all_modules()
)
RECORDINGS = sorted(FOLDER.glob("*/*.json"))
WITH_FLOWS = [file for file in RECORDINGS if "commit_flow_step" in file.read_text()]
# The turns of each recording, by its name, in which today's machine rightly decides otherwise.
MEANT_TO_DIFFER = {}


def name_of(file):
    return f"{file.parent.name}/{file.stem}"


def other_decisions(file):
    history = WorkflowHistory.from_json("recorded", json.loads(file.read_text()))
    verdict = run_async(Checker(data_converter(PAYLOAD_KEY)).check(history))
    assert verdict.divergence is None
    return verdict.other_decisions


def replay(text):
    replayer = Replayer(
        workflows=WORKFLOWS, workflow_runner=RUNNER, data_converter=data_converter(PAYLOAD_KEY)
    )
    history = WorkflowHistory.from_json("recorded", json.loads(text))
    return run_async(
        replayer.replay_workflow(history, raise_on_replay_failure=False)
    ).replay_failure


@pytest.mark.parametrize("file", RECORDINGS, ids=name_of)
def test_a_recorded_history_replays(file):
    assert replay(file.read_text()) is None


def test_every_workflow_has_a_recording():
    first_events = [json.loads(file.read_text())["events"][0] for file in RECORDINGS]
    names = {
        e["workflowExecutionStartedEventAttributes"]["workflowType"]["name"] for e in first_events
    }
    assert len(names) == len(WORKFLOWS)


def test_every_patch_has_a_recording():
    source = "".join(file.read_text() for file in (ROOT / "workflows").glob("*.py"))
    markers = (
        event.marker_recorded_event_attributes
        for file in RECORDINGS
        for event in WorkflowHistory.from_json("recorded", json.loads(file.read_text())).events
    )
    recorded = {
        json.loads(marker.details["patch-data"].payloads[0].data)["id"]
        for marker in markers
        if marker.marker_name == "core_patch"
    }
    assert recorded == set(re.findall(r'patched\("(.+?)"', source))


def test_a_history_that_this_code_would_not_produce_is_caught():
    recorded = next(f.read_text() for f in RECORDINGS if '"read_answer"' in f.read_text())
    assert isinstance(replay(recorded.replace('"read_answer"', '"reply"')), NondeterminismError)


@pytest.mark.parametrize("file", WITH_FLOWS, ids=name_of)
def test_the_machine_decides_as_it_was_recorded_to(file):
    found = other_decisions(file)
    assert [one.turn for one in found] == MEANT_TO_DIFFER.get(name_of(file), []), found


def test_a_machine_that_does_nothing_is_caught(monkeypatch):
    monkeypatch.setattr(machine, "advance", lambda flows, state, event, now: Step(state=state))
    caught = {name_of(file) for file in WITH_FLOWS if other_decisions(file)}
    assert caught == set(map(name_of, WITH_FLOWS))


def test_a_machine_that_stores_a_typed_answer_wrongly_is_caught(monkeypatch):
    monkeypatch.setattr(EmailSlot, "as_stored", lambda slot, value: value.upper())
    [found] = other_decisions(FOLDER / "0.1/flow_across_runs-1.json")
    assert str(found) == "turn 3: it stores something else in email"


def test_the_command_gives_both_verdicts(monkeypatch):
    monkeypatch.setattr(Ledger, "speak", lambda *arguments, **options: None)
    file = str(FOLDER / "0.1/flow_across_runs-1.json")
    runner = CliRunner(env={"TURNKEEPER_PAYLOAD_KEY": PAYLOAD_KEY})
    result = runner.invoke(replay_command, [file])
    first, *totals = result.output.splitlines()
    assert "would be decided otherwise at turn 1: it says nothing, and not the text of" in first
    assert totals == [
        "This code decides as recorded in 0 of 1 that run.",
        "1 of 1 histories replay.",
    ]
    assert (result.exit_code, runner.invoke(replay_command, [file, "--strict"]).exit_code) == (0, 1)
