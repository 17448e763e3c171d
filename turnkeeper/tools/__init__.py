"""Tools: the built-in ones, a project's own, and those of MCP servers."""
