"""Builds corpus/seeds/: a few valid calls of each ATen overload, for the harness to mutate."""
