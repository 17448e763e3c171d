import asyncio
import time
from concurrent.futures import ThreadPoolExecutor


def eventually(probe, seconds=60):
    """The first truthy result. The limit only turns a hang into a failure."""
    deadline = time.monotonic() + seconds
    while not (result := probe()):
        assert time.monotonic() < deadline, f"Still not true after {seconds} s"
        time.sleep(0.02)
    return result


def run_async(coroutine):
    """In a thread, since Playwright leaves a loop running in the main one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()
