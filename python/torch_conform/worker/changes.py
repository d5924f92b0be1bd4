"""Compares this build with the baseline's, for --changed (docs/pytorch.md)."""

from __future__ import annotations

import ast
import filecmp
import functools
import os
import re
import sys
import tokenize
from collections.abc import Callable
from types import FrameType, FunctionType
from typing import Any, TypedDict

import torch

from .catalog import find_operator, is_native
from .kernels import TORCH, Site, holds_kernels, short_path
from .loaded_files import libraries
from .reach import Reach, names_in
from .sources import Statement, differences, first_new_line
from .startup import IMPORTED


class Files(TypedDict):
    """Paths."""

    #: PyTorch's and the imports', by name.
    modules: dict[str, str]
    libraries: list[str]


#: Any fake call may run through these parts of PyTorch, and a compiled one through the others too.
SHARED = ("_subclasses", "fx/experimental", "_dispatch", "_library", "_ops.py", "library.py")
COMPILER = ("_dynamo", "_inductor", "_functorch", "_export", "export", "onnx", "fx")
MOST_NAMED = 8
#: For each statement that differs.
MOST_NEAR = 4


def files_of_build() -> Files:
    modules = {
        name: file
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] == "torch" or name in IMPORTED.modules
        if (file := str(getattr(module, "__dict__", {}).get("__file__"))).endswith(".py")
        if os.path.isfile(file) and (file.startswith(TORCH) or holds_kernels(file))
    }
    return {"modules": modules, "libraries": sorted(libraries())}


def is_pytorchs(library: str) -> bool:
    return bool(re.search(r"/lib(torch|c10)[^/]*$", library))


def is_same(old: str, new: str) -> bool:
    return os.path.samefile(old, new) or filecmp.cmp(old, new, shallow=False)


def counterpart(name: str, old: dict[str, str], new: dict[str, str]) -> str | None:
    """The other build may have a module that it has not loaded."""
    package = name.partition(".")[0]
    if name in old or package not in old or package not in new:
        return old.get(name)
    within = os.path.relpath(new[name], os.path.dirname(new[package]))
    file = os.path.join(os.path.dirname(old[package]), within)
    return file if os.path.isfile(file) else None


def differing(old: dict[str, str], new: dict[str, str]) -> list[tuple[str | None, str]]:
    pairs = ((counterpart(name, old, new), file) for name, file in sorted(new.items()))
    return [(before, now) for before, now in pairs if not (before and is_same(before, now))]


def rebuilt_libraries(old_libraries: list[str]) -> list[str]:
    """Those of this process that the other build does not have as they are."""

    def is_rebuilt(path: str) -> bool:
        # Many are called _C.
        namesakes = [x for x in old_libraries if os.path.basename(x) == os.path.basename(path)]
        # Another that the other build lacks was loaded for some earlier call.
        has_a_say = bool(namesakes) or path in IMPORTED.libraries or is_pytorchs(path)
        return has_a_say and not any(is_same(old, path) for old in namesakes)

    return sorted(filter(is_rebuilt, libraries()))


def has_same_kernel(op: str, old_libraries: list[str]) -> bool:
    """Whether eager runs the very same machine code for it as in the build that has those."""
    return is_native(find_operator(op).name()) and not rebuilt_libraries(old_libraries)


def text_of(file: str | None) -> str:
    with tokenize.open(file or os.devnull) as source:
        return source.read()


def is_within(function: FunctionType, file: str, statement: Statement, bound: set[str]) -> bool:
    code = function.__code__
    if code.co_filename != file:
        return False
    inside = 0 <= code.co_firstlineno - statement.first_line < len(statement.lines)
    return inside or bool(bound and bound & names_in(code))


def mentioned_in(statement: Statement) -> list[Any]:
    """The overloads for which it may register something."""
    parts = (node for node in statement.outside_its_body() if isinstance(node, ast.Attribute))
    names = {node.attr for node in parts if ast.unparse(node.value).endswith("aten")}
    packets = (getattr(torch.ops.aten, name, None) for name in names)
    return [getattr(one, name) for one in packets if one for name in one.overloads()]


def checkable(ops: list[Any]) -> list[str]:
    return [op.name() for op in ops if op.namespace == "aten" or op.name() in IMPORTED.ops]


def as_patterns(names: set[str]) -> list[str]:
    return [name if "." in name or name == "core" else f"{name}.default" for name in names]


def some_of(names: list[str]) -> str:
    more = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def has_untold_kernel(name: str) -> bool:
    """A Python function that was given to `Library.impl` is known to the dispatcher alone."""
    return name not in torch._library.custom_ops.OPDEFS and not is_native(name)


class Comparison:
    def __init__(self, compiles: bool) -> None:
        self.shared = tuple(TORCH + part for part in SHARED + (COMPILER if compiles else ()))
        #: The overloads that are nearest to a change or may be, and all that reach one.
        self.names: set[str] = set()
        self.reached: set[str] = set()
        self.functions: list[Site] = []
        self.untied: list[str] = []
        self._reach: Reach | None = None

    def widen(self, file: str) -> None:
        is_core = (file.startswith(TORCH) or is_pytorchs(file)) and file not in IMPORTED.libraries
        self.names |= {"core"} if is_core else IMPORTED.ops

    def reaching(self, is_meant: Callable[[FunctionType], bool], directly: bool) -> list[str]:
        if not self._reach:
            names = torch._C._dispatch_get_all_op_names()
            ours = [name for name in names if name.startswith("aten::") or name in IMPORTED.ops]
            self._reach = Reach(list(map(find_operator, ours)))
        return checkable(self._reach.overloads(is_meant, directly))

    def add_statement(self, file: str, statement: Statement) -> None:
        nodes = [] if statement.is_function else statement.outside_its_body()
        bound = {
            one.id for one in nodes if isinstance(one, ast.Name) and type(one.ctx) is ast.Store
        }
        is_meant = functools.partial(is_within, file=file, statement=statement, bound=bound)
        mentioned = checkable(mentioned_in(statement))
        ops = self.reaching(is_meant, directly=False) + mentioned
        self.reached.update(ops)
        self.names.update(self.reaching(is_meant, directly=True)[:MOST_NEAR] or ops[:MOST_NEAR])
        self.names.update(mentioned if file.startswith(TORCH) else ops)
        if not file.startswith(TORCH):
            self.names |= set(filter(has_untold_kernel, IMPORTED.ops))
        is_inert = isinstance(statement.node, ast.Import | ast.ImportFrom) or "__all__" in bound
        if not ops and not is_inert and (holds_kernels(file) or file.startswith(self.shared)):
            self.untied.append(f"{statement.name} ({short_path(file)})")
            self.widen(file)

    def add_file(self, old_file: str | None, file: str) -> None:
        old, new = differences(text_of(old_file), text_of(file))
        self.names |= {op.name() for gone in old for op in mentioned_in(gone)}
        for statement in new:
            self.add_statement(file, statement)
            last = statement.first_line + len(statement.lines) - 1
            site = {"file": short_path(file), "line": first_new_line(statement, old)}
            site |= {"function": statement.name, "path": file}
            self.functions.append(site | {"lines": [statement.first_line, last]})


def compare_with(baseline: Files, compiles: bool) -> dict[str, Any]:
    own, comparison = files_of_build(), Comparison(compiles)
    rebuilt = rebuilt_libraries(baseline["libraries"])
    compiled = [file for file in rebuilt if is_pytorchs(file) or file in IMPORTED.libraries]
    for file in compiled:
        comparison.widen(file)
    for old_file, file in differing(baseline["modules"], own["modules"]):
        # Between releases, hundreds differ that could only widen the check as it is already.
        if holds_kernels(file) or "core" not in comparison.names:
            comparison.add_file(old_file, file)
    is_wide = "core" in comparison.names
    wide = "Core ATen" if is_wide else "every imported operator"
    notes = []
    if names := [f"{one['function']} ({one['file']})" for one in comparison.functions]:
        notes.append(f"Python code that differs from the baseline: {some_of(names)}.")
    if compiled:
        changed = some_of([os.path.basename(file) for file in compiled])
        notes.append(f"Compiled code differs from the baseline ({changed}), so {wide} is checked.")
    elif comparison.untied:
        notes.append(f"Any call may reach {some_of(comparison.untied)}, so {wide} is checked.")
    return {
        "patterns": as_patterns(comparison.names | comparison.reached),
        "remote": as_patterns(set() if is_wide else comparison.reached - comparison.names),
        "functions": comparison.functions,
        "notes": notes,
        "only_python": not compiled,
    }


def changed_site(run: Callable[[], None], changed: list[Site], suspect: Site | None) -> Site | None:
    """Of those that the call enters: the one in which the suspect lies, else the last."""
    by_path: dict[str, list[Site]] = {}
    for site in changed:
        by_path.setdefault(site["path"], []).append(site)
    entered: list[Site] = []

    def on_event(frame: FrameType, event: str, argument: object) -> None:
        code = frame.f_code
        for site in by_path.get(code.co_filename, ()) if event == "call" else ():
            if site["lines"][0] <= code.co_firstlineno <= site["lines"][1]:
                entered.append(site)

    sys.setprofile(on_event)
    try:
        run()
    finally:
        sys.setprofile(None)
    holding = [
        site
        for site in entered
        if suspect and site["file"] == suspect["file"]
        if site["lines"][0] <= suspect["line"] <= site["lines"][1]
    ]
    sites = holding or entered
    return {key: sites[-1][key] for key in ("file", "line", "function")} if sites else None
