"""Project files: from YAML text to checked definitions."""
