"""What a native tool has that a project's tools do not."""

from dataclasses import dataclass

from turnkeeper.base.settings import ToolSettings
from turnkeeper.search.site_search import SiteSearch
from turnkeeper.tools.code_sandbox.bubblewrap import CodeSandbox
from turnkeeper.tools.interface import ToolContext


@dataclass(frozen=True, kw_only=True)
class NativeContext(ToolContext):
    settings: ToolSettings
    sandbox: CodeSandbox
    site_search: SiteSearch
