"""One module or folder for each outside system."""
