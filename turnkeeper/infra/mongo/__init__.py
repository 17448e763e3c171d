"""MongoDB, the record. Each feature has its own stores on top of this."""
