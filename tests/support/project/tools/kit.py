"""Tools for agents under test. They talk to the test through files in a folder that it names."""

import time
from pathlib import Path

from turnkeeper import File, ToolContext, tool


@tool(safe_to_repeat=True)
def add(a: int, b: int = 1):
    """Add two whole numbers."""
    return {"sum": a + b}


@tool
def explode():
    raise LookupError("order 7 is unknown")


@tool(safe_to_repeat=True)
def repeat(text: str, times: int):
    return text * times


def _meet(folder, name, until, context):
    with (Path(folder) / name).open("a") as log:
        print(context.idempotency_key, file=log)
    while until and not (Path(folder) / until).exists():
        time.sleep(0.02)
    return f"{name} is done"


@tool(timeout=120)
def book(folder: str, context: ToolContext, name: str = "booking", until: str = ""):
    return _meet(folder, name, until, context)


@tool(timeout=120, safe_to_repeat=True)
def look(folder: str, context: ToolContext, name: str = "lookup", until: str = ""):
    return _meet(folder, name, until, context)


@tool(needs_approval=True)
def refund(folder: str, context: ToolContext):
    return _meet(folder, "refund", "", context)


@tool(safe_to_repeat=True)
def shout(source: File):
    return File(f"loud-{source.name}", source.content.upper())
