"""Language models and embeddings: choosing a vendor, asking, and failing."""
