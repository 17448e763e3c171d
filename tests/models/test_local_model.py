"""The model that `up` runs itself."""

import re
from contextlib import ExitStack

import pytest

from tests.models.gpt2 import write_gguf
from tests.support.client import Chat, shown, types
from tests.support.processes import Up, alive, dead_port, run, write_files
from tests.support.waiting import eventually
from turnkeeper.infra.environment import cache_folder
from turnkeeper.models.instances import LocalModel

pytestmark = pytest.mark.usefixtures("services")

DEFAULTS_SMALLEST_SIBLING = "HuggingFaceTB/SmolLM2-135M-Instruct"


def outcome(up):
    return up.wait_for(r"local model \S+ (is ready|could not be set up.*)", seconds=600)[1]


def chat_with(model, question, expected, folder):
    agent = "name: Sales\npublic: true\nsystem_prompt: Answer in one short sentence."
    project = write_files(folder / "project", {"agents/sales.yaml": agent})
    with Up(folder / "data", project, "--local-model", model) as up:
        if re.search(r"download failed \(Client error '40[34]", outcome(up)):
            pytest.skip(f"This mirror of the hub does not serve {model}")
        assert outcome(up) == "is ready"
        assert up.ready().visitor.get("/catalog").json()["agents"][0]["model"]["state"] == "ready"
        chat = Chat.begin(up.visitor)
        with chat.streaming(question) as live:
            # So small a model may ramble on once it has answered.
            eventually(lambda: expected in str(shown(live.events)) or "close" in types(live.events))
            chat.post("stop")
            live.until("close")
        (answer,) = chat.answers()
        assert expected in answer
        assert shown(live.events) == [answer]
        family = up.family()
    assert not any(map(alive, family))


@pytest.mark.slow
def test_a_chat_with_a_real_model_from_the_hub(tmp_path):
    chat_with(DEFAULTS_SMALLEST_SIBLING, "What is the capital of France?", "Paris", tmp_path)


@pytest.mark.slow
def test_a_real_model_that_ollama_cannot_import_is_explained_and_answers_as_a_gguf_file(tmp_path):
    with Up(tmp_path / "data", "--no-worker", "--local-model", "distilbert/distilgpt2") as up:
        assert "Ollama cannot import it (unsupported architecture" in outcome(up)
    (weights,) = cache_folder().glob("models/distilgpt2-*/weights")
    # Always at one path, or every run would leave another import in the cache.
    model = write_gguf(weights, weights.parent / "converted.gguf")
    chat_with(model, "Monday, Tuesday, Wednesday, Thursday,", "Friday", tmp_path)


def test_a_missing_file_is_not_taken_for_a_repository(tmp_path):
    refused = run("up", "--data", tmp_path / "data", "--local-model", "models/absent.gguf")
    assert refused.returncode == 1
    assert "'models/absent.gguf' is not a file" in refused.stderr


@pytest.mark.slow
def test_flows_work_without_the_model_and_a_failed_download_is_explained(tmp_path):
    with ExitStack() as held:
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{dead_port(held)}", "HF_HUB_OFFLINE": "1"}
        up = held.enter_context(Up(tmp_path / "data", "--local-model", "nobody/nothing", **hub))
        chat = Chat.begin(up.ready().visitor, flow="demo")
        assert chat.say("ana@example.com")["reply"] == "How many seats?"
        up.wait_for("nothing could not be set up: the download failed")
        failed = Chat.begin(up.admin).post("messages", text="hi").json()
        assert "the download failed" in failed["detail"]
        assert "Traceback" not in up.output


def test_a_message_sent_during_the_download_is_told_how_far_it_is(own):
    own.start({"agents/sales.yaml": "name: Sales\npublic: true"})
    status = LocalModel(name="Tiny", state="downloading", done_bytes=10**9, total_bytes=4 * 10**9)
    own.with_backend(lambda backend: backend.local_model.set(status))
    failed = Chat.begin(own.admin).post("messages", text="hi").json()
    assert failed["code"] == "model_not_ready"
    assert "25% of 4.0 GB" in failed["detail"]
    assert own.visitor.get("/catalog").json()["agents"][0]["model"]["state"] == "preparing"
