"""What a flow can have done outside: by a node, to undo a node, or to validate an answer."""
