"""Session rows, and the figures that are made from them."""
