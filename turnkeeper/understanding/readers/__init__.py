"""One reader for each type of value. Each finds whole expressions, and judges nothing else."""
