"""What designers compute with: CEL expressions, templates, and the functions that both have."""
