"""docker-compose.yml, as Compose itself reads it. No container is started."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from cli.launcher import conda
from tests.support.processes import ROOT
from tests.support.waiting import run_async
from turnkeeper.infra.environment import Connections


@pytest.fixture
def checkout(tmp_path):
    for name in ("docker-compose.yml", "Makefile"):
        shutil.copy(ROOT / name, tmp_path)
    for name in ("deploy", "examples"):
        (tmp_path / name).symlink_to(ROOT / name)
    return tmp_path


def config(folder):
    (compose,) = run_async(conda.install("Compose", ["docker-compose 5.*"])).glob("docker-compose")
    command = [compose, "--profile=*", "config", "--format=json"]
    return subprocess.run(command, cwd=folder, env={}, capture_output=True, text=True, check=False)


def make_secrets(folder):
    environment = {"PATH": os.environ["PATH"]}
    make = [shutil.which("make"), ".env"]
    subprocess.run(make, cwd=folder, env=environment, capture_output=True, check=True)
    return dict(line.split("=", 1) for line in (folder / ".env").read_text().splitlines())


def test_it_refuses_to_start_without_secrets(checkout):
    refused = config(checkout)
    assert refused.returncode
    assert "run make .env" in refused.stderr


def test_secrets_are_private_and_made_once(checkout):
    secrets = make_secrets(checkout)
    assert len(set(secrets.values())) == len(secrets)
    assert (checkout / ".env").stat().st_mode & 0o077 == 0
    assert make_secrets(checkout) == secrets


def test_every_password_is_generated_and_only_the_proxy_is_public(checkout):
    secrets = make_secrets(checkout)
    services = json.loads(config(checkout).stdout)["services"]
    for name, service in services.items():
        for variable, value in service.get("environment", {}).items():
            if value and re.search("(PASSWORD|PWD|KEY|SECRET)$", variable):
                assert value in secrets.values(), variable
        for port in service.get("ports", ()):
            assert name == "proxy" or port["host_ip"] == "127.0.0.1"
        for volume in service.get("volumes", ()):
            assert volume["type"] == "volume" or Path(volume["source"]).exists()

    given = services["worker"]["environment"].items()
    fields = {name.removeprefix("TURNKEEPER_").lower(): value for name, value in given}
    assert fields.pop("tika_url")
    assert secrets["MONGODB_PASSWORD"] in Connections(**fields).mongodb_url
