import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

# In seconds. It only turns a hang into a failure, so it allows for a slow and crowded machine.
PATIENCE = 180


def eventually(probe, seconds=PATIENCE):
    """The first truthy result."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, f"Still not true after {seconds} s"
        time.sleep(0.02)
    return result


def run_async(coroutine):
    """In a thread, since Playwright leaves a loop running in the main one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()
