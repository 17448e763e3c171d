"""Conversations: their state, their inbox, and committing a turn."""
