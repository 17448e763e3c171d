"""What the API and the activities both need."""
