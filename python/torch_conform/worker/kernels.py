"""Which code is a kernel, of which operator, and where it lies."""

from __future__ import annotations

import functools
import inspect
import os
import re
import sysconfig
from pathlib import Path
from types import CodeType
from typing import Any

import sympy
import torch
from torch._decomp import global_decomposition_table
from torch._subclasses import fake_impls, fake_tensor

from .results import flatten

Site = dict[str, Any]
TORCH = os.path.dirname(torch.__file__) + os.sep
KERNELS = tuple(
    TORCH + part for part in ("_meta_reg", "_refs", "_decomp", "_prims", "_subclasses/fake_impls")
)
WORKER = os.path.dirname(flatten.__code__.co_filename) or f"<{__package__}"
LIBRARIES = (TORCH, WORKER, "<frozen")
SYMBOLIC = tuple(os.path.dirname(sympy.__path__[0]) + os.sep + name for name in ("sympy", "mpmath"))
STANDARD = sysconfig.get_path("stdlib")
#: In the order in which the dispatcher falls back on them.
COMPOSITE_KEYS = (
    "CompositeExplicitAutogradNonFunctional",
    "CompositeExplicitAutograd",
    "CompositeImplicitAutograd",
)
#: What runs a real kernel on zeros, for an operator that has no fake one.
FALLBACK = fake_tensor.run_fallback_kernel.__code__


@functools.cache
def holds_kernels(file: str) -> bool:
    """PyTorch's meta kernels and decompositions, and all that is the user's."""
    if file.startswith(STANDARD) and "-packages" not in file:
        return False
    return file.startswith(KERNELS) or not file.startswith(LIBRARIES + SYMBOLIC)


def is_users(file: str) -> bool:
    return holds_kernels(file) and not file.startswith((TORCH, "<"))


def is_utility(file: str) -> bool:
    """Such code is as a rule right about the wrong thing that a kernel has given it."""
    return file == TORCH + "_prims_common/__init__.py"


def code_of(function: Any) -> CodeType | None:
    """That of the function which its decorators were given."""
    function = inspect.unwrap(function)
    if isinstance(function, functools.partial):
        return code_of(function.func)
    return getattr(function, "__code__", None)


def registrations() -> list[tuple[Any, Any]]:
    """Overloads and their kernels. One that is chosen by a predicate has None."""
    entries: list[Any] = [
        pair for table in global_decomposition_table.values() for pair in table.items()
    ]
    entries += fake_impls.op_implementations_dict.items()
    entries += fake_impls.get_fast_op_impls().items()
    entries += [
        (None, kernel)
        for _, kernel in fake_impls.op_implementations_checks
        if kernel is not fake_impls.dispatch_to_op_implementations_dict
    ]
    return entries


@functools.cache
def registered_kernels() -> dict[CodeType, list[Any]]:
    """With the overloads of each."""
    kernels: dict[CodeType, list[Any]] = {}
    for op, kernel in registrations():
        if code := code_of(kernel):
            kernels.setdefault(code, []).extend([op] if hasattr(op, "_schema") else [])
    return kernels


def kernels_of(op: Any) -> list[CodeType | None]:
    """Those that the operator holds itself."""
    held = [*getattr(op, "py_kernels", {}).values(), getattr(op, "prim_meta_impl", None)]
    return list(map(code_of, held))


def short_path(file: str) -> str:
    """Without what is particular to the machine, where that can be told."""
    if file.startswith(TORCH):
        return "torch/" + file.removeprefix(TORCH)
    if in_package := re.search(r"-packages/(.+)", file):
        return in_package[1]
    here = Path.cwd()
    return str(Path(file).relative_to(here)) if Path(file).is_relative_to(here) else file


def site_in(code: CodeType, line: int | None = None) -> Site:
    name = getattr(code, "co_qualname", code.co_name).replace(".<locals>", "")
    return {
        "file": short_path(code.co_filename),
        "line": line or code.co_firstlineno,
        "function": name,
    }


def dispatch_entry(op: Any, key: str) -> Site:
    """Where the kernel for that key is registered, or else the schema that lacks one."""
    dump = torch._C._dispatch_dump(op.name())
    places = re.findall(r"^(\w+)(?:\[alias\])?: .*?registered at (.+?):(\d+)", dump, re.M)
    found = {name: (file, int(line)) for name, file, line in reversed(places)}
    key = next((one for one in (key, *COMPOSITE_KEYS) if one in found), key)
    file, line = found.get(key) or found.get("debug", ("", 0))
    in_pytorch = re.search(r"(build/)?aten/src/.+|torch/csrc/.+", file)
    file = in_pytorch[0] if in_pytorch else short_path(file)
    return {"file": file, "line": line, "function": f"{op.name()} [{key}]"}
