"""Turnkeeper: a chat platform in which no conversation is ever lost.

Only the names exported here are public. Every submodule may change between releases.
"""

__all__ = ["__version__"]

__version__ = "0.1.0"
