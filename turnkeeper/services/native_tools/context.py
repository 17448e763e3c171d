"""What a native tool has that a project's tools do not."""

from dataclasses import dataclass

from turnkeeper.adapters.sandbox.bubblewrap import Sandbox
from turnkeeper.core.settings import ToolSettings
from turnkeeper.core.tools import ToolContext
from turnkeeper.services.search.library import Library


@dataclass(frozen=True, kw_only=True)
class NativeContext(ToolContext):
    settings: ToolSettings
    sandbox: Sandbox
    library: Library
