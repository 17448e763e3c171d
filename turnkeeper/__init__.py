"""Turnkeeper: a chat platform in which no conversation is ever lost.

Only the names exported here are public. Every submodule may change between releases.
"""

from turnkeeper.core.tools import File, ToolContext, ToolError, tool

__all__ = ["File", "ToolContext", "ToolError", "__version__", "tool"]

__version__ = "0.1.0"
