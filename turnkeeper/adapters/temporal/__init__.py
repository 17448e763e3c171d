"""The Temporal client and its payload codec."""
