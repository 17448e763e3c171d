"""What a transition amounts to, in the terms that a subscription names."""
