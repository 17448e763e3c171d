"""Tools that are named but that no worker has."""

from collections.abc import Collection, Iterator

from turnkeeper.base.problems import Finding, Location, choose_from
from turnkeeper.base.tool_names import NATIVE_GROUPS


def check_tool_names(
    names: tuple[str, ...], tools: Collection[str], at: Location
) -> Iterator[Finding]:
    for index, name in enumerate(names):
        if name not in tools and name not in NATIVE_GROUPS:
            yield unavailable(name, [*NATIVE_GROUPS, *tools], (*at, index))


def unavailable(name: str, known: list[str], at: Location) -> Finding:
    remedy = "Define it with @tool in tools/, and start workers with --project."
    hint = f" {choose_from(name, known)}" if known else ""
    return Finding(at, f"The tool {name!r} is not available.", remedy + hint)
