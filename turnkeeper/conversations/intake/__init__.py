"""Accepting a message, and making sure that a workflow takes it."""
