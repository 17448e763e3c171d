"""Ends the stack's processes if `turnkeeper up` dies without doing so itself.

`up` writes the process groups that it has running, one list to a line. However `up` ends, the pipe
closes. This runs as a script, and imports nothing of ours so that it stays small.
"""

import os
import signal
import sys
import time


def signal_group(group: int, number: int) -> bool:
    """False if the group is gone."""
    try:
        os.killpg(group, number)
    except (ProcessLookupError, PermissionError):
        return False
    return True


def main() -> None:
    groups: list[int] = []
    for line in sys.stdin:
        groups = [int(group) for group in line.split()]
    groups = [group for group in groups if signal_group(group, signal.SIGTERM)]
    deadline = time.monotonic() + 3
    while groups and time.monotonic() < deadline:
        time.sleep(0.05)
        groups = [group for group in groups if signal_group(group, 0)]
    for group in groups:
        signal_group(group, signal.SIGKILL)


if __name__ == "__main__":
    main()
