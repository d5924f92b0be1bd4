"""Which overloads' Python kernels name which functions, at any remove."""

from __future__ import annotations

import contextlib
import functools
from collections import defaultdict
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any

import torch
from torch._library.custom_ops import OPDEFS
from torch._library.simple_registry import singleton as registry
from torch._ops import OpOverload, OpOverloadPacket

from .kernels import holds_kernels, registrations


def names_in(code: CodeType) -> set[str]:
    inner = (one for one in code.co_consts if isinstance(one, CodeType))
    return set(code.co_names).union(*map(names_in, inner))


def named_by(function: FunctionType) -> Iterator[Any]:
    names = names_in(function.__code__)
    spaces, seen = [function.__globals__], set()
    for space in spaces:
        for value in (space[name] for name in names if name in space):
            if not isinstance(value, ModuleType):
                yield value
            elif id(value) not in seen:
                seen.add(id(value))
                spaces.append(vars(value))


def own_kernels(op: Any) -> list[Any]:
    held = [*op.py_kernels.values(), getattr(op, "prim_meta_impl", None)]
    if definition := OPDEFS.get(op.name()):
        held += [*vars(definition).values(), *definition._backend_fns.values()]
    entry: Any = registry._data.get(op.name())
    fake = getattr(entry, "fake_impl", None) and entry.fake_impl.kernel
    return [*held, fake and fake.func]


class Reach:
    def __init__(self, ops: list[Any]) -> None:
        self._registered = defaultdict(list)
        for op, kernel in registrations():
            self._registered[op].append(kernel)
        #: By id. The objects are kept, so that their ids stay theirs.
        self._objects = {id(op): op for op in ops}
        self._users: dict[int, list[Any]] = defaultdict(list)
        waiting = list(ops)
        for user in waiting:
            for used in self._used_by(user):
                if not callable(used):
                    continue
                self._users[id(used)].append(user)
                if id(used) not in self._objects:
                    self._objects[id(used)] = used
                    waiting.append(used)

    def _used_by(self, user: Any) -> Iterator[Any]:
        if isinstance(user, OpOverload):
            yield from (*self._registered[user], *own_kernels(user))
        elif isinstance(user, OpOverloadPacket):
            yield from (getattr(user, name) for name in user.overloads())
        elif isinstance(user, functools.partial):
            yield from (user.func, *user.args, *user.keywords.values())
        elif isinstance(user, FunctionType):
            for cell in user.__closure__ or ():
                with contextlib.suppress(ValueError):  # it is empty
                    yield cell.cell_contents
            if holds_kernels(user.__code__.co_filename):
                yield from named_by(user)
        elif isinstance(user, type) and not user.__module__.startswith(torch.__name__ + "."):
            yield from vars(user).values()
        else:
            yield getattr(user, "__dict__", {}).get("__wrapped__")

    def overloads(self, is_meant: Callable[[FunctionType], bool], directly: bool) -> list[Any]:
        """Those that reach a function which is meant, the nearest first. To do so `directly` is to
        call no other operator on the way."""
        found = [x for x in self._objects.values() if isinstance(x, FunctionType) and is_meant(x)]
        seen = set(map(id, found))
        for used in found:
            for user in () if directly and isinstance(used, OpOverload) else self._users[id(used)]:
                if id(user) not in seen:
                    seen.add(id(user))
                    found.append(user)
        return [one for one in found if isinstance(one, OpOverload)]
