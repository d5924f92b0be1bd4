"""Checks meta kernels against real ones, from Python (docs/python.md)."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .api import assert_conforms, check
    from .drop_in import opcheck
    from .examples import Example
    from .generated_tests import tests_for
    from .graph.check import GraphFinding, GraphResult, check_graph
    from .graph.passes import PassResult, assert_pass_conforms, check_pass
    from .results import ConformError, Finding, Result
    from .worker.preconditions import precondition
    from .worker.runtime import Runtime
    from .worker.subject import subject

__all__ = [
    "ConformError",
    "Example",
    "Finding",
    "GraphFinding",
    "GraphResult",
    "PassResult",
    "Result",
    "Runtime",
    "assert_conforms",
    "assert_pass_conforms",
    "check",
    "check_graph",
    "check_pass",
    "opcheck",
    "precondition",
    "subject",
    "tests_for",
]


HOMES = {
    "worker.subject": ["subject"],
    "worker.preconditions": ["precondition"],
    "results": ["ConformError", "Finding", "Result"],
    "examples": ["Example"],
    "api": ["assert_conforms", "check"],
    "drop_in": ["opcheck"],
    "generated_tests": ["tests_for"],
    "graph.check": ["GraphFinding", "GraphResult", "check_graph"],
    "graph.passes": ["PassResult", "assert_pass_conforms", "check_pass"],
    "worker.runtime": ["Runtime"],
}


def __getattr__(name: str) -> object:
    # pytest imports this package for every run, and must not have to wait for torch.
    for home, names in HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
