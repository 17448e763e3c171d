"""Reading what visitors write. When in doubt, the answer is to ask again."""
