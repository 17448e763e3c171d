"""Nodes that speak to the visitor."""
