"""The corpus formats. Each module here lists its own in FORMATS, and imports its library only when it reads."""
