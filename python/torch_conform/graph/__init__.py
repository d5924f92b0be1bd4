"""Checks the metadata on the nodes of an FX graph against what they really compute."""
