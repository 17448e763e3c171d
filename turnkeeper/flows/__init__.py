"""Chat flows: their definition, their checks and the machine that runs them."""
