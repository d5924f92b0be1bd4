"""Python runs this as it starts. It begins to record once the program has imported torch."""

from __future__ import annotations

import importlib
import importlib.machinery
import importlib.util
import os
import sys
from types import ModuleType
from typing import Any


class AfterTorch:
    def find_spec(self, name: str, path: object = None, target: object = None) -> Any:
        if name != "torch":
            return None
        # Libraries ask whether torch is there before they import it, so this may come again.
        others = (finder.find_spec(name, None) for finder in sys.meta_path if finder is not self)
        spec: Any = next(filter(None, others), None)
        if spec is None:
            return None
        load = spec.loader.exec_module

        def load_and_record(module: ModuleType) -> None:
            load(module)
            importlib.import_module("_conform_recorder.recording.mode").start()

        spec.loader.exec_module = load_and_record
        return spec


def run_the_hidden_one() -> None:
    """This file stands before any sitecustomize of the user's."""
    others = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if "CONFORM_RECORD" in os.environ:
    sys.meta_path.insert(0, AfterTorch())
    run_the_hidden_one()
