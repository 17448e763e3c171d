import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

# In seconds. It only turns a hang into a failure, so it allows for a slow and crowded machine.
PATIENCE = 180


def eventually(probe, seconds=PATIENCE):
    """The first truthy result."""
    deadline = time.monotonic() + seconds
    while True:
        began = time.monotonic()
        if result := probe():
            return result
        assert time.monotonic() < deadline, f"Still not true after {seconds} s"
        # A costly probe is repeated less often, or it would starve what it is waiting for.
        time.sleep(min(max(0.02, 8 * (time.monotonic() - began)), 0.25))


def run_async(coroutine):
    """In a thread, since Playwright leaves a loop running in the main one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()
