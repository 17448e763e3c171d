"""The node types. Each is one module, found by its being here. `base.Node` says what it supplies.

Workflows import these, so none does I/O. An effect reaches the world through `Outside`.
"""
