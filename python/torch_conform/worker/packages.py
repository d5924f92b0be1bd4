"""The packages that only some subjects need."""

from __future__ import annotations

import importlib.util
import shlex
import sys


def absent_packages(*names: str) -> str | None:
    absent = [name for name in names if importlib.util.find_spec(name) is None]
    install = shlex.join([sys.executable, "-m", "pip", "install", *names])
    return (
        f"this interpreter lacks {', '.join(absent)}; to get it, run: {install}" if absent else None
    )
