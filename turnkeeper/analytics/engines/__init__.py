"""The places in which session rows can be kept."""
