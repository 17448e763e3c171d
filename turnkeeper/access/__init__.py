"""Keys, and what the role of each allows."""
