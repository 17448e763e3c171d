"""Connections to what is outside the process. Nothing here knows of conversations."""
