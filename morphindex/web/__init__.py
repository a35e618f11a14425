"""Pages about an index."""
