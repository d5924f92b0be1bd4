"""Checks meta kernels against real ones, from Python (docs/python.md)."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .api import assert_conforms, check, opcheck
    from .examples import Example
    from .graph.check import GraphFinding, GraphResult, check_graph
    from .results import ConformError, Finding, Result
    from .worker.subject import subject

__all__ = [
    "ConformError",
    "Example",
    "Finding",
    "GraphFinding",
    "GraphResult",
    "Result",
    "assert_conforms",
    "check",
    "check_graph",
    "opcheck",
    "subject",
]


def __getattr__(name: str) -> object:
    # pytest imports this package for every run, and must not have to wait for torch.
    if name in __all__:
        for home in ("worker.subject", "results", "examples", "api", "graph.check"):
            if found := getattr(importlib.import_module(f"{__name__}.{home}"), name, None):
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
