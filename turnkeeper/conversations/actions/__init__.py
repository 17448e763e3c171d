"""What can be done to a conversation other than writing to it."""
