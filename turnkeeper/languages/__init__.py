"""What Turnkeeper says and understands in each language."""
