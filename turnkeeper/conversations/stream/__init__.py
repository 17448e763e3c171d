"""A conversation's events, from the worker that writes them to their readers."""
