"""Searching sites."""
