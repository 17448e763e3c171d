"""From YAML files to checked, versioned and published definitions."""
