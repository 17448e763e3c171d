"""What the code interpreter keeps out. It is tried only on files and servers made here."""

import pytest

from tests.support.waiting import run_async
from tests.support.website import Page, Website
from turnkeeper.base.errors import ToolError
from turnkeeper.tools.code_sandbox import bubblewrap
from turnkeeper.tools.code_sandbox.bubblewrap import CodeSandbox


@pytest.fixture
def run(services):
    async def in_sandbox(code, seconds):
        return await CodeSandbox(services.get("bwrap"), seconds).run(code, {})

    return lambda code, seconds=30: run_async(in_sandbox(code, seconds))


def test_there_is_no_network(run):
    with Website({"/": Page("reached")}) as site:
        outcome = run(f"import urllib.request as u; u.urlopen('{site.url}', timeout=5)")
    assert (outcome.status, site.requests) == (1, [])
    assert "URLError" in outcome.printed


def test_there_are_no_host_files_or_secrets(run, tmp_path, monkeypatch):
    (tmp_path / "secret.txt").write_text("marker")
    monkeypatch.setenv("SOME_API_KEY", "marker")
    code = f"""
import os, numpy
print(os.path.exists({str(tmp_path / "secret.txt")!r}), os.path.exists({__file__!r}))
print("marker" in str(os.environ), os.access(numpy.__path__[0], os.W_OK), os.getuid() == 0)
os.symlink({str(tmp_path / "secret.txt")!r}, "link.txt")
open("kept.txt", "w").write("made")
"""
    outcome = run(code)
    assert (outcome.printed.split(), outcome.files) == (["False"] * 5, {"kept.txt": b"made"})
    assert run("import os; print(os.listdir())").printed == "[]\n"


def test_time_is_capped_and_output_so_far_is_kept(run):
    outcome = run("print('begun')\nwhile True: pass", seconds=2)
    assert (outcome.status, outcome.printed) == (None, "begun\n")


def test_memory_is_capped_for_one_process_and_for_all_together(run):
    assert "MemoryError" in run("bytearray(2 * 2**30)").printed
    with pytest.raises(ToolError, match="limit on memory"):
        run("import os, time; os.fork(); os.fork(); held = b'x' * 400 * 2**20; time.sleep(20)")


def test_processes_are_capped(run):
    code = """
import os, time
for count in range(200):
    try:
        if not os.fork():
            time.sleep(20); os._exit(0)
    except BlockingIOError:
        break
print(count)
"""
    assert int(run(code).printed) < bubblewrap.PROCESSES


def test_output_and_files_are_capped(run):
    outcome = run("print('x' * 10**6, 'end')\nfor n in range(25): open(f'{n}.txt', 'w').write('a')")
    assert (len(outcome.printed) < 13_000, outcome.printed[-4:]) == (True, "end\n")
    assert (len(outcome.files), outcome.left_out) == (20, 5)


@pytest.mark.parametrize(
    ("program", "cause"), [("no-such-bwrap", "not installed"), ("false", "cannot make")]
)
def test_with_no_sandbox_nothing_runs(program, cause, tmp_path):
    async def attempt():
        await CodeSandbox(program).run(f"open({str(tmp_path / 'ran')!r}, 'w')", {})

    with pytest.raises(ToolError, match=f"interpreter is off, because .*{cause}"):
        run_async(attempt())
    assert not (tmp_path / "ran").exists()
