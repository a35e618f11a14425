"""Measures beside human ratings."""
