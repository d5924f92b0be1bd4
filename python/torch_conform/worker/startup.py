"""Loads PyTorch and the user's operators, and says what the interpreter has."""

from __future__ import annotations

import contextlib
import hashlib
import importlib
import importlib.util
import os
import sys
import traceback
from pathlib import Path
from typing import Any

Message = dict[str, Any]


def import_operators(target: str) -> None:
    import torch

    path = Path(target)
    if path.suffix not in (".py", ".so"):
        importlib.import_module(target)
    elif not path.is_file():
        raise FileNotFoundError("there is no such file")
    elif path.suffix == ".so":
        torch.ops.load_library(str(path.resolve()))
    else:
        name = f"_imported_{path.stem}" if path.stem in sys.modules else path.stem
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.path.insert(0, str(path.resolve().parent))
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])


def last_line(error: BaseException) -> str:
    return "".join(traceback.format_exception_only(error)).strip()


def stamp_of_loaded_files() -> str:
    """Changes when a kernel may have, so that no run resumes from another's results."""
    paths = {
        getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())
    }
    digest = hashlib.sha256()
    for path in sorted({*filter(None, paths), *sys.modules["torch"].ops.loaded_libraries}):
        with contextlib.suppress(OSError):
            digest.update(f"{path} {os.stat(path).st_mtime_ns}".encode(errors="replace"))
    return digest.hexdigest()


def prepare(imports: list[str], wanted: list[str]) -> Message:
    if importlib.util.find_spec("torch") is None:
        return {"absent": True}
    try:
        import torch

        from . import catalog, sides

        sides.warm_up()
    except Exception as error:
        return {"error": f"its PyTorch cannot be used: {last_line(error)}"}
    # The bootstrap left the working folder out, and --import may name a module in it.
    sys.path.insert(0, "")
    for target in imports:
        try:
            import_operators(target)
        except (Exception, SystemExit) as error:
            return {"error": f"--import {target} failed: {last_line(error)}"}
    unavailable = sides.unavailable()
    if "onnx" in wanted and "onnx" not in unavailable:
        try:
            sides.load_onnx()
        except Exception as error:
            unavailable["onnx"] = f"a trial export failed: {last_line(error)}"
    return {
        "torch": str(torch.__version__),
        "unavailable": unavailable,
        "operators": "\n".join(catalog.listing()),
        "stamp": stamp_of_loaded_files(),
    }
