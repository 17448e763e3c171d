"""The tools that every installation has. A model reads their docstrings."""

from turnkeeper.core.tools import as_tool
from turnkeeper.services.native_tools import clock, finance, interpreter, sites, weather, web

NATIVE_TOOLS = {
    tool.name: tool
    for module in (clock, finance, interpreter, sites, weather, web)
    for tool in filter(None, map(as_tool, vars(module).values()))
}
NATIVE_SIGNATURES = {name: tool.signature for name, tool in NATIVE_TOOLS.items()}
