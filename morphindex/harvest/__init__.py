"""Search services and local collections as sources of snippets."""
