"""Nodes that work something out, or run other flows."""
