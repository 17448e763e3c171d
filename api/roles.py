"""The least role that each route takes. A caller with less is a visitor there."""

from quart import request

from turnkeeper.core.access import Role

# These decrypt histories, or hand out access.
_SECRET = ("keys.", "histories.decode", "histories.download_history")
_ONLY_READING = ("session.", "designing.check", "designing.run_", "trials.try_reading")
_DESIGNING = (
    *("flows.", "designing.", "sandboxes.", "routing.", "experiments.", "indexing.", "aisvc."),
    *("conversations.", "turns.", "slots.", "turing.", "openai.", "ag_ui."),
    # For test chats. In a real conversation these take an admin.
    *("waits.", "handoffs.hand_back"),
)
# A model's address receives its key, and an MCP server's command runs on the workers.
_DESIGNED_KINDS = ("_agents", "_teams", "_personas", "_sites", "_experiments")


def least_role() -> Role:
    endpoint = request.endpoint or ""
    if endpoint.startswith(_SECRET):
        return "admin"
    if request.method in ("GET", "HEAD") or endpoint.startswith(_ONLY_READING):
        return "viewer"
    edits = endpoint.startswith("definitions.") and endpoint.endswith(_DESIGNED_KINDS)
    return "designer" if edits or endpoint.startswith(_DESIGNING) else "admin"
