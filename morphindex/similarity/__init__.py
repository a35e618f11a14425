"""How alike two words are, and why."""
