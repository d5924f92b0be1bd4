"""Run with `python -c`: imports the worker from the sources that the program sends first."""

# ruff: noqa: E402
import sys

# Lest a file in the working folder stand in for a module that we or PyTorch need.
sys.path = [entry for entry in sys.path if entry]

import importlib
import importlib.abc
import importlib.util
import json
import socket
from importlib.machinery import ModuleSpec
from types import ModuleType

CONTROL_DESCRIPTOR = 3
PACKAGE = "_conform_worker"
PACKAGES = (PACKAGE, f"{PACKAGE}.subjects")


class SentSources(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self, files: dict[str, str]) -> None:
        self.sources = {f"{PACKAGE}.{name.removesuffix('.py')}": files[name] for name in files}
        self.sources |= dict.fromkeys(PACKAGES, "")

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self.sources:
            return None
        return importlib.util.spec_from_loader(name, self, is_package=name in PACKAGES)

    def exec_module(self, module: ModuleType) -> None:
        exec(compile(self.sources[module.__name__], f"<{module.__name__}>", "exec"), vars(module))


def main() -> None:
    control = socket.socket(fileno=CONTROL_DESCRIPTOR)
    control.set_inheritable(False)
    with control.makefile("rb") as lines:
        start = json.loads(lines.readline())
    sys.meta_path.insert(0, SentSources(start["sources"]))
    importlib.import_module(f"{PACKAGE}.supervisor").supervise(control, start)


if __name__ == "__main__":
    main()
