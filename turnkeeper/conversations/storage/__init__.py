"""A conversation's records in MongoDB."""
