"""The operators that a pass names, which are those that it is likely to look for."""

from __future__ import annotations

import contextlib
import dis
import functools
from collections.abc import Iterator
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import torch
from torch._ops import OpOverload, OpOverloadPacket

from ..examples import overloads_of
from ..worker.kernels import code_of, is_users

MOST_OBJECTS = 20_000
ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD")


def dotted_names(code: CodeType) -> Iterator[list[str]]:
    """Each `a.b.c` of the code that starts from a global name or one of an enclosing function."""
    chain: list[str] = []
    for step in dis.get_instructions(code):
        if step.opname in ATTRIBUTE_LOADS and chain:
            chain.append(step.argval)
        elif step.opname != "EXTENDED_ARG":
            yield from [chain] if chain else []
            chain = [step.argval] if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF") else []
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from dotted_names(constant)


def named_in(function: FunctionType) -> Iterator[Any]:
    names = dict(function.__globals__)
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with contextlib.suppress(ValueError):  # it is empty
            names[name] = cell.cell_contents
    for first, *rest in dotted_names(function.__code__):
        thing: Any = names.get(first)
        for name in rest:
            if isinstance(thing, ModuleType | OpOverloadPacket | type):
                thing = getattr(thing, name, thing)
        # Patterns are also written with the public functions, such as torch.relu.
        is_public = first in ("torch", "F") and isinstance(
            thing, BuiltinFunctionType | FunctionType
        )
        yield overloads_of(f"aten.{thing.__name__}") if is_public else thing


def parts_of(thing: Any, home: str) -> Iterator[Any]:
    """`home` is the file of the pass. Of PyTorch's own code, no other is searched."""
    if isinstance(thing, FunctionType):
        file = thing.__code__.co_filename
        if file == home or is_users(file):
            yield from (*named_in(thing), thing.__code__.co_consts, thing.__defaults__)
        yield getattr(thing, "__wrapped__", None)
    elif isinstance(thing, functools.partial):
        yield from (thing.func, thing.args, thing.keywords)
    elif isinstance(thing, MethodType):
        yield from (thing.__func__, thing.__self__)
    elif isinstance(thing, dict):
        yield from (*thing, *thing.values())
    elif isinstance(thing, list | tuple | set | frozenset):
        yield from thing
    elif isinstance(thing, str):
        yield overloads_of(thing) if thing.startswith(("aten.", "aten::")) else None
    elif isinstance(thing, OpOverloadPacket):
        yield from (getattr(thing, name) for name in thing.overloads())
    elif isinstance(thing, type):
        is_pytorchs = thing.__module__.partition(".")[0] in ("torch", "builtins")
        yield from () if is_pytorchs else (*vars(thing).values(), *thing.__bases__)
    elif not isinstance(thing, ModuleType | torch.Tensor):
        yield from (type(thing), getattr(thing, "__dict__", None))


def named_operators(transform: Any) -> list[OpOverload]:
    home = getattr(code_of(transform), "co_filename", "")
    seen: set[int] = set()
    found, waiting = [], [transform]
    for thing in waiting:
        if id(thing) in seen or len(seen) > MOST_OBJECTS:
            continue
        seen.add(id(thing))
        if isinstance(thing, OpOverload):
            found.append(thing)
        else:
            waiting += parts_of(thing, home)
    return found
