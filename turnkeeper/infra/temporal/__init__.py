"""The Temporal client, and how payloads are encrypted and stored."""
