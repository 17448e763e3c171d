"""Valkey or Redis, which carries live events and may lose them."""
