"""Turnkeeper: a chat platform in which no conversation is ever lost.

Only the names exported here are public. Every submodule may change between releases.
"""

from turnkeeper.base.errors import ToolError
from turnkeeper.base.version import __version__
from turnkeeper.documents.files import File
from turnkeeper.tools.interface import ToolContext, tool

__all__ = ["File", "ToolContext", "ToolError", "__version__", "tool"]
