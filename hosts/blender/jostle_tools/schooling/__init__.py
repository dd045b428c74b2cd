"""Schools of fish."""
