"""The operators that a pass names, which are those that it is likely to look for."""

from __future__ import annotations

import contextlib
import dis
import functools
from collections.abc import Iterator
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import torch
from torch._ops import OpOverload, OpOverloadPacket

from ..examples import overloads_of
from ..worker.kernels import code_of, is_users
from ..worker.reach import named_by

MOST_OBJECTS = 20_000
ATTRIBUTE_LOADS = ("LOAD_ATTR", "LOAD_METHOD")


def dotted_names(code: CodeType) -> Iterator[list[str]]:
    """Each `a.b.c` of the code, and each string that may be an operator's name."""
    chain: list[str] = []
    for step in dis.get_instructions(code):
        if step.opname in ATTRIBUTE_LOADS:
            chain.append(step.argval)
        elif step.opname != "EXTENDED_ARG":
            yield chain
            chain = (
                [step.argval]
                if isinstance(step.argval, str) and "CONST" not in step.opname
                else [""]
            )
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from dotted_names(constant)


def operators_in(chain: list[str]) -> list[OpOverload]:
    """As in `aten.add.Tensor`, `torch.ops.mylib.op` and `torch.relu`."""
    if "ops" in chain[:-2]:
        chain = chain[chain.index("ops") + 1 :]
    elif chain[:1] in (["torch"], ["F"]):
        chain = ["aten", chain[-1]]
    elif chain[:1] != ["aten"]:
        return []
    return (
        overloads_of(".".join(chain[:3])) or overloads_of(".".join(chain[:2])) if chain[1:] else []
    )


def parts_of(thing: Any, home: str) -> Iterator[Any]:
    """`home` is the file of the pass. Of PyTorch's own code, no other is searched."""
    if isinstance(thing, FunctionType):
        file = thing.__code__.co_filename
        if file == home or is_users(file):
            yield from (*named_by(thing), *thing.__code__.co_consts, thing.__defaults__)
            yield from map(operators_in, dotted_names(thing.__code__))
        for cell in thing.__closure__ or ():
            with contextlib.suppress(ValueError):  # it is empty
                yield cell.cell_contents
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
    elif not isinstance(thing, ModuleType | torch.Tensor | torch._ops._Ops):
        yield from (type(thing), getattr(thing, "__dict__", None))


def named_operators(transform: Any) -> list[OpOverload]:
    home = getattr(code_of(transform), "co_filename", "")
    found, seen, waiting = [], set(), [transform]
    for thing in waiting:
        if id(thing) in seen or len(seen) > MOST_OBJECTS:
            continue
        seen.add(id(thing))
        if isinstance(thing, OpOverload):
            found.append(thing)
        else:
            waiting += parts_of(thing, home)
    return found
