"""The code interpreter."""

from collections.abc import Sequence
from typing import Any

from turnkeeper.base.errors import ToolError
from turnkeeper.documents.files import File
from turnkeeper.tools.code_sandbox import bubblewrap
from turnkeeper.tools.interface import tool
from turnkeeper.tools.native.context import NativeContext


# The timeout includes waiting for a free sandbox. The code's own limit is the sandbox's.
@tool(safe_to_repeat=True, timeout=300)
async def execute_python(
    context: NativeContext, code: str, files: Sequence[File] = ()
) -> dict[str, Any]:
    """Run a Python script, with pandas, NumPy and Matplotlib, for up to 30 seconds.

    Print what you need to know. There is no network, and nothing is kept between runs. `files`
    names attachments, or files from earlier runs, to put in the working directory. Files that the
    script writes there come back as links: give those to the user exactly as they are.
    """
    outcome = await context.sandbox.run(code, {file.name: file.content for file in files})
    if outcome.status is None:
        limit = f"The code was stopped after {bubblewrap.SECONDS} seconds."
        raise ToolError(f"{limit}\n{outcome.printed}".strip())
    if outcome.status:
        raise ToolError(f"The code failed (status {outcome.status}).\n{outcome.printed}".strip())
    made = [File(name, content) for name, content in outcome.files.items()]
    result: dict[str, Any] = {"output": outcome.printed, "files": made[: bubblewrap.FILE_COUNT]}
    if outcome.left_out:
        limits = f"{bubblewrap.FILE_COUNT} files and {bubblewrap.FILE_BYTES // 2**20} MB"
        result["note"] = f"{outcome.left_out} more files were dropped: the limit is {limits}."
    return result
