"""Readers of other memory tools' stores. Each has a `read(harvest, place)`, and none writes to what it reads."""
