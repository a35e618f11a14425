"""What a stemmer does to meaning, and its repair."""
