"""Nodes that have something done outside."""
