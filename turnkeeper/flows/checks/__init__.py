"""The mistakes in a flow that can be found without running it."""
