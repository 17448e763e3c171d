"""The model that `up` runs itself."""

from contextlib import ExitStack

import pytest

from tests.support.client import Chat, shown, types
from tests.support.processes import SMALLEST_MODEL, Up, alive, dead_port, write_files
from tests.support.waiting import eventually
from turnkeeper.core.llm import LocalModel

pytestmark = pytest.mark.usefixtures("services")


@pytest.mark.timeout(1800)
def test_a_chat_with_a_real_model(tmp_path):
    agent = "name: Sales\npublic: true\nsystem_prompt: Answer in one short sentence."
    project = write_files(tmp_path / "project", {"agents/sales.yaml": agent})
    with Up(tmp_path / "data", project, "--local-model", SMALLEST_MODEL) as up:
        up.wait_for("SmolLM2-135M-Instruct is ready", seconds=600)
        assert up.ready().visitor.get("/catalog").json()["agents"][0]["model"]["state"] == "ready"
        chat = Chat.begin(up.visitor)
        with chat.streaming("What is the capital of France?") as live:
            # So small a model may ramble on once it has answered.
            eventually(
                lambda: "Paris" in str(shown(live.events)) or "close" in types(live.events), 240
            )
            chat.post("stop")
            live.until("close")
        (answer,) = chat.answers()
        assert "Paris" in answer
        assert shown(live.events) == [answer]
        family = up.family()
    assert not any(map(alive, family))


def test_flows_work_without_the_model_and_a_failed_download_is_explained(tmp_path):
    with ExitStack() as held:
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{dead_port(held)}", "HF_HUB_OFFLINE": "1"}
        up = held.enter_context(Up(tmp_path / "data", "--local-model", "nobody/nothing", **hub))
        chat = Chat.begin(up.ready().visitor, flow="demo")
        assert chat.say("ana@example.com")["reply"] == "How many seats?"
        up.wait_for("nothing could not be set up: the download failed")
        failed = Chat.begin(up.visitor).post("messages", text="hi").json()
        assert "the download failed" in failed["detail"]
        assert "Traceback" not in up.output


def test_a_message_sent_during_the_download_is_told_how_far_it_is(own):
    own.start({"agents/sales.yaml": "name: Sales\npublic: true"})
    status = LocalModel(name="Tiny", state="downloading", done_bytes=10**9, total_bytes=4 * 10**9)
    own.with_backend(lambda backend: backend.meta.set_local_model(status))
    failed = own.chat().post("messages", text="hi").json()
    assert failed["code"] == "model_not_ready"
    assert "25% of 4.0 GB" in failed["detail"]
    assert own.visitor.get("/catalog").json()["agents"][0]["model"]["state"] == "preparing"
