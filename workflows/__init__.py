"""Temporal workflows. A change to the commands they issue needs `workflow.patched`."""
