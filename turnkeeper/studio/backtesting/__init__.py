"""Running past conversations through a changed flow, with no effect and no model."""
