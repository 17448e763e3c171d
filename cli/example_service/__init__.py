"""A made-up clinic and shop, for the examples to talk to."""
