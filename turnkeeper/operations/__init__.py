"""What operators inspect, schedule and repair."""
