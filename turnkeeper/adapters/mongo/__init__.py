"""MongoDB, the record."""
