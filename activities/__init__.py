"""What workflows do to the world. Every activity is safe to run again."""
