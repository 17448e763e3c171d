"""The routes of the server itself: its pages, probes and metrics."""
