"""Running a model's Python in bubblewrap."""
