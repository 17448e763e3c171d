"""Other products' protocols. Each is a translation of the same turn."""
