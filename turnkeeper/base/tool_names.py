"""How tools are named in a project, and the groups that the native ones come in."""

from typing import Annotated

from pydantic import Field

ToolName = Annotated[str, Field(pattern=r"^\w[\w.-]{0,127}$")]

# The native tools, by the name of each group.
NATIVE_GROUPS = {
    "code_interpreter": ("execute_python",),
    "web_crawler": ("fetch_webpage", "extract_links"),
    "image_search": ("search_images",),
    "weather": ("get_weather",),
    "finance": ("get_stock_quote", "search_ticker"),
    "datetime": ("get_current_time",),
    "site_search": ("list_sites", "get_site_fields", "get_valid_filter_values", "search_site"),
    "knowledge_base": (
        "search_knowledge_base",
        "list_knowledge_base_files",
        "get_file_from_knowledge_base",
    ),
}
SITE_TOOLS = frozenset(NATIVE_GROUPS["site_search"] + NATIVE_GROUPS["knowledge_base"])


def ungrouped(names: tuple[str, ...]) -> list[str]:
    return list(dict.fromkeys(t for name in names for t in NATIVE_GROUPS.get(name, (name,))))
