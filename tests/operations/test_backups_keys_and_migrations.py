"""Backups, key rotation, migrations and `doctor`."""

import asyncio

import pytest

from tests.support.client import Chat
from tests.support.deployment import PAYLOAD_KEY
from tests.support.processes import Up, run
from tests.support.provider import Answer
from tests.support.waiting import run_async
from turnkeeper.base.errors import SetupError
from turnkeeper.infra.mongo.driver import open_database
from turnkeeper.infra.mongo.migrations import migrate

NEW_KEY = "another-payload-key-that-is-only-for-tests"


@pytest.mark.slow
@pytest.mark.usefixtures("services")
def test_a_restored_stack_goes_on_where_it_was_backed_up_even_under_a_new_key(tmp_path):
    data, copy, archive = tmp_path / "data", tmp_path / "copy", tmp_path / "backup.tar.gz"
    with Up(data) as up:
        chat = Chat.begin(up.ready().visitor, flow="demo")
        chat.say("ana@example.com")
        assert "already running" in run("backup", archive, "--data", data).stderr
    assert run("backup", archive, "--data", data).returncode == 0
    assert archive.stat().st_mode & 0o077 == 0
    assert "holds data" in run("restore", archive, "--data", data).stderr

    (tmp_path / "cut.tar.gz").write_bytes(archive.read_bytes()[:-20])
    assert "damaged" in run("restore", tmp_path / "cut.tar.gz", "--data", copy).stderr
    assert run("restore", archive, "--data", copy).returncode == 0
    assert run("rotate-key", "--data", copy).returncode == 0
    with Up(copy) as up:
        restored = Chat(up.ready().admin, chat.id)
        assert restored.say("3")["reply"] == "Thanks, we will write to ana@example.com."
        assert len(up.admin.get(f"{chat.path}/history").json()["runs"]) == 1


@pytest.mark.slow
def test_after_a_rotation_stored_api_keys_need_only_the_new_payload_key(own, provider):
    own.start(workers=0)
    model = {
        "vendor": "openai_compat",
        "url": f"{provider.url}/v1",
        "model": "m",
        "apiKey": "sk-kept",
    }
    own.admin.put("/llm-instances/main", json=model).raise_for_status()
    assert "not the one" in run("api", **own.variables | {"TURNKEEPER_PAYLOAD_KEY": NEW_KEY}).stderr
    own.start_api(TURNKEEPER_PAYLOAD_KEY=f"{NEW_KEY} {PAYLOAD_KEY}")

    own.variables["TURNKEEPER_PAYLOAD_KEY"] = NEW_KEY
    own.start_worker()
    Chat.begin(own.start_api().visitor).say(question := provider.script(Answer(["Hi."])))
    assert provider.calls_about(question)[0].key == "sk-kept"


def test_each_migration_runs_once_a_failed_one_again_and_newer_data_is_refused(own):
    ran = []

    async def slow(database):
        await asyncio.sleep(0.3)
        ran.append("slow")

    async def fails_at_first(database):
        ran.append("second")
        if ran.count("second") == 1:
            raise OSError("The disk is full")

    async def upgrade():
        database = open_database(own.settings["mongodb_url"], own.name)
        await migrate(database, [])
        both = (migrate(database, [slow, fails_at_first]) for _ in range(2))
        outcomes = await asyncio.gather(*both, return_exceptions=True)
        with pytest.raises(SetupError, match="has format 3 and this Turnkeeper reads up to 2"):
            await migrate(database, [slow])
        database.client.close()
        return sorted(map(str, outcomes))

    assert run_async(upgrade()) == ["None", "The disk is full"]
    assert ran == ["slow", "second", "second"]


@pytest.mark.slow
def test_doctor_names_what_is_missing_and_passes_once_it_is_there(own, tmp_path):
    assert "No services are known" in run("doctor", cwd=tmp_path).stdout
    own.start(workers=0)
    sick = run("doctor", cwd=tmp_path, **own.variables)
    assert (sick.returncode, "run `turnkeeper worker`" in sick.stdout) == (1, True)
    own.start_worker()
    own.chat().say("Hello")
    well = run("doctor", "--models", cwd=tmp_path, **own.variables)
    assert (well.returncode, "main: It answered" in well.stdout) == (0, True), well.stdout
