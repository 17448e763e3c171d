"""Importing the Python files in a project's `tools/` folder."""

import importlib
import sys
import traceback
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path

from turnkeeper.base.problems import ProjectError
from turnkeeper.base.tool_names import NATIVE_GROUPS
from turnkeeper.tools.interface import Tool, as_tool

# A package of its own, so that a file called `api.py` or `json.py` shadows nothing.
_PACKAGE = "turnkeeper_project_tools"
_TAKEN = {name for names in NATIVE_GROUPS.values() for name in names}


def tool_files(project: Path) -> list[Path]:
    return sorted(
        file for file in (project / "tools").glob("*.py") if not file.name.startswith(".")
    )


def load_tools(project: Path) -> dict[str, Tool]:
    """This runs the project's code. Its files can import each other relatively."""
    for name in [name for name in sys.modules if name.partition(".")[0] == _PACKAGE]:
        del sys.modules[name]
    spec = ModuleSpec(_PACKAGE, None, is_package=True)
    spec.submodule_search_locations = [str((project / "tools").resolve())]
    sys.modules[_PACKAGE] = module_from_spec(spec)
    importlib.invalidate_caches()
    tools: dict[str, Tool] = {}
    for file in tool_files(project):
        for tool in _tools_in(file):
            if tools.setdefault(tool.name, tool) is not tool or tool.name in _TAKEN:
                cause = f"There is another tool called {tool.name!r}."
                line = tool.function.__code__.co_firstlineno
                raise ProjectError.at(f"tools/{file.name}", line, cause, "Rename one of them.")
    return tools


def _tools_in(file: Path) -> list[Tool]:
    # Cached bytecode can outlive an edit made within the same second.
    caching, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        module = importlib.import_module(f"{_PACKAGE}.{file.stem}")
        tools = list(filter(None, map(as_tool, vars(module).values())))
        for tool in tools:
            _ = tool.signature
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame.lineno for frame in frames if Path(frame.filename) == file.resolve()]
        line = (own[-1] if own else getattr(error, "lineno", None)) or 1
        cause = f"Importing it raised {type(error).__name__}: {str(error).rstrip('.')}."
        raise ProjectError.at(f"tools/{file.name}", line, cause, "Correct the code.") from error
    finally:
        sys.dont_write_bytecode = caching
    return tools
