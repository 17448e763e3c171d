"""Erasing conversations, on request or when they expire."""
