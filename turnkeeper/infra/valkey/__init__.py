"""Valkey or Redis, whose contents may be lost at any time."""
