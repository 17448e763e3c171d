"""The tutorial's files, saved as it says, give the output that it shows."""

import re

from tests.cli.test_design_commands import run
from tests.support.processes import ROOT, write_files

TUTORIAL = (ROOT / "docs/tutorial/first-flow.md").read_text()


def is_shown(result):
    return f"\n{result.output}```" in TUTORIAL


def test_the_commands_print_what_the_tutorial_shows(tmp_path):
    flow, offered, first_case, second_case = re.findall(r"```yaml\n(.*?)```", TUTORIAL, re.DOTALL)
    run("init", tmp_path)
    agent = (tmp_path / "agents/sales.yaml").read_text()
    assert "flows: [demo]\n" in agent
    write_files(tmp_path, {"agents/sales.yaml": agent.replace("flows: [demo]\n", offered)})

    write_files(tmp_path, {"flows/table.yaml": flow.replace("next: size", "next: sise")})
    assert is_shown(run("check", tmp_path))

    write_files(tmp_path, {"flows/table.yaml": flow})
    assert is_shown(run("check", tmp_path))

    write_files(tmp_path, {"tests/table.yaml": first_case})
    assert is_shown(run("test", tmp_path))

    write_files(tmp_path, {"tests/table.yaml": first_case + second_case})
    complete = run("test", tmp_path, "--min-coverage", 100)
    assert complete.exit_code == 0
    assert f"`{complete.output.splitlines()[-1]}`" in TUTORIAL
