"""Where the arguments of a handler come from, as its signature says."""
