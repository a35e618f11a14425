"""How words are used in the text."""
