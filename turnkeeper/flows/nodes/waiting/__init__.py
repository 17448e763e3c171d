"""Nodes that wait, or leave something for later."""
