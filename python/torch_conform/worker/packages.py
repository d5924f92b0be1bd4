"""The packages that only some subjects need."""

from __future__ import annotations

import functools
import importlib.util
import shlex
import sys


def absent_packages(*names: str) -> str | None:
    absent = [name for name in names if importlib.util.find_spec(name) is None]
    install = shlex.join([sys.executable, "-m", "pip", "install", *names])
    return (
        f"this interpreter lacks {', '.join(absent)}; to get it, run: {install}" if absent else None
    )


def keep_export_tables() -> None:
    """Much of an export's time goes to a table of operators, which never changes here."""
    from torch._export import utils

    name = "_collect_all_valid_cia_ops_for_namespace"
    if hasattr(utils, name):
        setattr(utils, name, functools.cache(getattr(utils, name)))
