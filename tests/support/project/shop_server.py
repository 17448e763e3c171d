"""A real MCP server: on stdio, or with a port, on streamable HTTP."""

import os
import sys

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

server = MCPServer("shop", log_level="WARNING")


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def stock(item: str) -> str:
    """How many of an item are in stock."""
    if item == "unicorn":
        raise ToolError("We have never sold those.")
    return f"12 of {item} in {os.environ.get('SHOP', 'the shop')}"


@server.tool()
def whoami(context: Context) -> str:
    request = context.request_context.request
    return request.headers["Authorization"] if request else " ".join(sorted(os.environ))


@server.tool(name="orders.crash")
def crash() -> str:
    os._exit(1)


@server.resource("brand://facts")
def facts() -> str:
    return "Acme was founded in 1887."


if __name__ == "__main__":
    if sys.argv[1:]:
        server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
    else:
        server.run()
