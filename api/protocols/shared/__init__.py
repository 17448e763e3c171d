"""What protocols have in common. Nothing here is a route."""
