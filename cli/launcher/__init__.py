"""Installing, starting and supervising everything that `turnkeeper up` runs."""
