"""Session rows, the figures that are made from them, and experiments."""
