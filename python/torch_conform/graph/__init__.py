"""Checks FX graphs, and the passes that rewrite them, against what they really compute."""
