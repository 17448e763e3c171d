"""From what an admin sends, to documents, to the index."""
