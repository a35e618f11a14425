"""The files that users bring, and those that commands write."""
