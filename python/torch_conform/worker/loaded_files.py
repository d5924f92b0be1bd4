"""The files of code that this process has loaded. Results hold only while those are unchanged."""

from __future__ import annotations

import re
import sys
from pathlib import Path


def loaded_files() -> set[str]:
    modules = [getattr(module, "__dict__", {}) for module in list(sys.modules.values())]
    maps = Path("/proc/self/maps").read_text(errors="replace")
    libraries = re.findall(r"^\S+ ..x[^/\n]*(/.*)$", maps, re.MULTILINE)
    paths = [*(module.get("__file__") for module in modules), *libraries]
    return {path for path in paths if isinstance(path, str) and not path.endswith("(deleted)")}


class LateFiles:
    """Those that kernels load when they are first called."""

    def __init__(self) -> None:
        self._known = loaded_files()
        self._state: object = None

    def since_last_asked(self, op: str) -> list[str]:
        # To look takes milliseconds, so it is done after an import, and once for each operator.
        state, self._state = self._state, (op, len(sys.modules))
        new = loaded_files() - self._known if state != self._state else set()
        self._known |= new
        return sorted(new)
