"""What `forking` imports once."""

import gc
from importlib import import_module

gc.disable()
for _name in (
    *("cli.commands.roles", "cli.commands.project", "api.http.server", "worker.main"),
    *("langchain_openai", "openai.resources", "fastembed", "qdrant_client", "mcp"),
):
    import_module(_name)
gc.freeze()
gc.enable()
