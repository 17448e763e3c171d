"""Qdrant, which holds only what can be made again from MongoDB."""
