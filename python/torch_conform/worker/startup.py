"""Loads PyTorch and the user's operators, and says what the interpreter has."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import importlib
import importlib.metadata
import importlib.util
import os
import pkgutil
import platform
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from . import preconditions, subject, subjects
from .loaded_files import libraries, loaded_files

Message = dict[str, Any]


class Loaded(NamedTuple):
    modules: set[str]
    libraries: set[str]
    ops: set[str]


#: What --import has added.
IMPORTED = Loaded(set(), set(), set())


def loaded_so_far() -> Loaded:
    import torch

    return Loaded(set(sys.modules), libraries(), set(torch._C._dispatch_get_all_op_names()))


def import_file(path: Path) -> None:
    """One that is part of a package is imported as such, after the package's own modules."""
    root = path.parent
    while (root / "__init__.py").exists():
        root = root.parent
    if root != path.parent:
        sys.path[:0] = [str(root)]
        sys.path.append(str(path.parent))
        parts = path.relative_to(root).with_suffix("").parts
        importlib.import_module(".".join(parts).removesuffix(".__init__"))
        return
    name = f"_imported_{path.stem}" if path.stem in sys.modules else path.stem
    spec: Any = importlib.util.spec_from_file_location(name, path)
    sys.path.insert(0, str(path.parent))
    sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[name])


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
        import_file(path.resolve())


def last_line(error: BaseException) -> str:
    return "".join(traceback.format_exception_only(error)).strip()


def stamp_of_loaded_files() -> str:
    """Changes when a kernel may have, so that no run resumes from another's results."""
    digest = hashlib.sha256()
    for path in sorted(loaded_files()):
        with contextlib.suppress(OSError):
            digest.update(f"{path} {os.stat(path).st_mtime_ns}".encode(errors="replace"))
    return digest.hexdigest()


@functools.cache
def warm_up(*subject_modules: str) -> None:
    """Loads the subjects, and pays before the fork for all that PyTorch does on first use."""
    import torch

    from . import gpu
    from .sides import answer

    for name in subject_modules or (one.name for one in pkgutil.iter_modules(subjects.__path__)):
        importlib.import_module(f"{subjects.__name__}.{name}")
    tensor = {"dtype": "float32", "sizes": [2, 3], "strides": [3, 1], "offset": 0, "length": 6}
    tensor |= {"device": "cpu", "seed": 0}
    call: Message = {"args": [tensor | {"name": "a"}, tensor | {"name": "b"}], "kwargs": {}}
    request = call | {"op": "aten::rsub.Tensor", "values": True, "alone": True, "resized": [call]}
    for one in subject.SUBJECTS.values():
        if not one.holds_data:
            mode = {"side": one.name, "mode": one.modes[0].name}
            with gpu.before_a_fork():
                list(answer([request | mode], lambda place: None))
    # NNPACK's operators refuse every call until this has run, which would make order matter.
    torch.ops.aten._nnpack_available()


def announce(one: subject.Subject, is_wanted: bool) -> Message:
    from . import gpu

    announcement = one.announcement() | {"note": None}
    if is_wanted and not announcement["obstacle"]:
        try:
            with gpu.before_a_fork():
                announcement["note"] = one.prepare()
        except Exception as error:
            announcement["obstacle"] = f"its set-up failed: {last_line(error)}"
    return announcement


def may_use_the_gpu(one: subject.Subject) -> bool:
    """A user's may, whatever it announces."""
    return one.devices == "cuda" or not getattr(one.run, "__module__", "").startswith(__package__)


def versions_of(sides: list[str]) -> Iterator[str]:
    used = (one for name, one in subject.SUBJECTS.items() if name in sides)
    for package in (package for one in used for package in one.packages):
        with contextlib.suppress(importlib.metadata.PackageNotFoundError):
            yield f"{package} version: {importlib.metadata.version(package)}"


def environment() -> list[str]:
    """The first lines of `torch.utils.collect_env`, all of which takes seconds."""
    import torch

    return [
        f"PyTorch version: {torch.__version__}",
        f"Git commit: {torch.version.git_version}",
        f"Is debug build: {torch.version.debug}",
        f"CUDA used to build PyTorch: {torch.version.cuda}",
        f"Python version: {platform.python_version()}",
        f"Python platform: {platform.platform()}",
        f"CPU capability: {torch.backends.cpu.get_cpu_capability()}",
    ]


def lend_the_api() -> None:
    """What an import announces must land in this copy of the worker. The interpreter of a baseline
    need not have another."""
    from . import runtime

    for module in (subject, preconditions, runtime):
        sys.modules.setdefault(f"torch_conform.worker.{module.__name__.rpartition('.')[2]}", module)
    if importlib.util.find_spec("torch_conform") is None:
        api = sys.modules["torch_conform"] = ModuleType("torch_conform")
        vars(api).update(
            subject=subject.subject,
            precondition=preconditions.precondition,
            Runtime=runtime.Runtime,
        )


def prepare(start: Message) -> Message:
    os.environ["CONFORM_SCRATCH"] = start["scratch"]
    if importlib.util.find_spec("torch") is None:
        return {"absent": True}
    try:
        import torch

        from . import catalog, gpu

        warm_up(*start["subject_modules"])
    except Exception as error:
        return {"error": f"its PyTorch cannot be used: {last_line(error)}"}
    # The bootstrap left the working folder out, and --import may name a module in it.
    sys.path.insert(0, "")
    lend_the_api()
    before = loaded_so_far() if start["imports"] else None
    for target in start["imports"]:
        try:
            import_operators(target)
        except (Exception, SystemExit) as error:
            return {"error": f"--import {target} failed: {last_line(error)}"}
    sides = []
    for name in start["sides"]:
        with contextlib.suppress(KeyError):
            sides.append(subject.SUBJECTS[name])  # that of a device is made when first asked for
    if before:
        for added, now, then in zip(IMPORTED, loaded_so_far(), before, strict=True):
            added |= now - then
    compiles_on_the_cpu = any(x.compiles for x in sides) and not any(map(may_use_the_gpu, sides))
    if gpu.is_in_sight() and (compiles_on_the_cpu or gpu.was_started_too_early()):
        gpu.hide_for_good()
    return {
        "torch": str(torch.__version__),
        "environment": [*environment(), *versions_of(start["sides"])],
        "subjects": [
            announce(one, name in start["sides"]) for name, one in subject.SUBJECTS.items()
        ],
        "operators": "\n".join(catalog.listing()),
        "stamp": stamp_of_loaded_files(),
    }
