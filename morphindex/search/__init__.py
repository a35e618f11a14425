"""Stems, synonyms and vectors for search engines and other tools."""
