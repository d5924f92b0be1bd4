"""The Python side of conform."""
