"""The files of code that this process has loaded. Results hold only while those are unchanged."""

from __future__ import annotations

import itertools
import re
import sys
from collections.abc import Iterable
from pathlib import Path


def files_of(modules: Iterable[object]) -> set[str]:
    paths = [getattr(module, "__dict__", {}).get("__file__") for module in modules]
    return {path for path in paths if isinstance(path, str)}


def libraries() -> set[str]:
    maps = Path("/proc/self/maps").read_text(errors="replace")
    paths = re.findall(r"^\S+ ..x[^/\n]*(/.*)$", maps, re.MULTILINE)
    return {path for path in paths if not path.endswith("(deleted)")}


def loaded_files() -> set[str]:
    return files_of(list(sys.modules.values())) | libraries()


def size_of_libraries() -> str:
    return Path("/proc/self/status").read_text().partition("VmLib")[2].partition("\n")[0]


class LateFiles:
    """Those that kernels load when they are first called.

    It looks at what is new alone, since a fork must copy each page whose objects it reads.
    """

    def __init__(self) -> None:
        self._modules = len(sys.modules)
        self._libraries = libraries()
        self._size = size_of_libraries()
        self._op = ""

    def since_last_asked(self, op: str) -> list[str]:
        if (op, len(sys.modules)) == (self._op, self._modules):
            return []
        self._op = op
        count = max(len(sys.modules) - self._modules, 0)
        self._modules = len(sys.modules)
        new = files_of(itertools.islice(reversed(sys.modules.values()), count))
        return sorted(new | self._new_libraries())

    def _new_libraries(self) -> set[str]:
        size, self._size = self._size, size_of_libraries()
        new = libraries() - self._libraries if size != self._size else set()
        self._libraries |= new
        return new
