"""The calls of operators and kernels that a call is made of, as Python's profiler sees them."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any, NamedTuple

import torch
from torch._ops import OpOverload, OpOverloadPacket
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.utils._pytree import tree_leaves, tree_map

from .kernels import FALLBACK, code_of, holds_kernels, is_users, kernels_of, registered_kernels

#: The frames in which an operator's call begins, and their name for the operator.
ENTRANCES = {
    OpOverload.__call__.__code__: "self",
    OpOverloadPacket.__call__.__code__: "self",
    FakeTensorMode.dispatch.__code__: "func",
}


@dataclass(frozen=True)
class Layout:
    """A tensor without its data. A size that depends on data is None."""

    dtype: torch.dtype
    sizes: tuple[Any, ...]
    strides: tuple[Any, ...]
    offset: Any
    storage: int
    flags: tuple[bool, bool]


class Arguments(NamedTuple):
    args: Any
    kwargs: Any


def noted(x: Any) -> Any:
    if isinstance(x, torch.SymInt | torch.SymFloat | torch.SymBool):
        return x.node.hint if x.node.has_hint() else None
    if not isinstance(x, torch.Tensor) or x.layout != torch.strided:
        return x
    sizes, strides = tuple(map(noted, x.shape)), tuple(map(noted, x.stride()))
    storage, flags = x.untyped_storage()._cdata, (x.is_conj(), x.is_neg())
    return Layout(x.dtype, sizes, strides, noted(x.storage_offset()), storage, flags)


def layouts_of(returned: Any) -> list[Any]:
    return list(map(noted, tree_leaves(returned)))


class Helper(NamedTuple):
    """A function that a kernel has called, and how many of the kernel's calls it made."""

    code: CodeType
    results: list[Any]
    calls: int


@dataclass
class Node:
    #: The overloads that it may be a call of, the likeliest first.
    ops: list[Any]
    arguments: Arguments
    frame: FrameType | None = None
    #: None for a kernel in C++.
    kernel: CodeType | None = None
    kernel_frame: FrameType | None = None
    results: list[Any] = field(default_factory=list)
    #: What the kernel returned to its decorators.
    kernel_results: list[Any] | None = None
    children: list[Node] = field(default_factory=list)
    helpers: list[Helper] = field(default_factory=list)
    #: Tensors are kept, lest a later storage get the address of an earlier one.
    kept: list[Any] = field(default_factory=list)


def arguments_in(frame: FrameType) -> tuple[list[Any], dict[str, Any]]:
    names, more, keywords, values = inspect.getargvalues(frame)
    count = frame.f_code.co_argcount
    args = [values[name] for name in names[:count]] + list(values[more] if more else ())
    kwargs = {name: values[name] for name in names[count:]} | (values[keywords] if keywords else {})
    return args, {name: x for name, x in kwargs.items() if x is not None}


def kernel_behind(frame: FrameType) -> CodeType | None:
    """The registered kernel that the frame is, or that it is a decorator of."""
    code = frame.f_code
    wrapped = (frame.f_locals.get(name) for name in code.co_freevars)
    codes = [code, *(code_of(one) for one in wrapped if inspect.isfunction(one))]
    return next((one for one in codes if one in registered_kernels()), None)


def overloads_among(op: Any) -> list[Any]:
    if isinstance(op, OpOverload):
        return [op]
    return [getattr(op, name) for name in op.overloads()]


class CallTree:
    def __init__(self, watch: Callable[[Node, FrameType], None]) -> None:
        """`watch` hears of each frame, and of the innermost call that it is part of."""
        self._open: list[Node] = []
        self._watch = watch
        self._calls_before: dict[FrameType, int] = {}

    def grow(self, root: Node, run: Callable[[], None]) -> None:
        self._open = [root]
        sys.setprofile(self._on_event)
        try:
            run()
        finally:
            sys.setprofile(None)

    def _on_event(self, frame: FrameType, event: str, returned: Any) -> None:
        if event == "call":
            if frame.f_code in ENTRANCES:
                self._enter_operator(frame)
            elif frame.f_code is FALLBACK:
                node = self._open[-1]
                node.kernel, node.kernel_frame, node.children = FALLBACK, frame, []
            elif holds_kernels(frame.f_code.co_filename):
                self._enter_kernel(frame)
            self._watch(self._open[-1], frame)
        elif event == "return":
            self._leave(frame, returned)

    def _begin(self, ops: list[Any], args: Any, kwargs: Any, frame: FrameType) -> Node:
        node = Node(ops, tree_map(noted, Arguments(list(args), dict(kwargs or {}))), frame)
        node.kept.append((args, kwargs))
        self._open[-1].children.append(node)
        self._open.append(node)
        return node

    def _enter_operator(self, frame: FrameType) -> None:
        values, node = frame.f_locals, self._open[-1]
        ops = overloads_among(values[ENTRANCES[frame.f_code]])
        if len(ops) == 1 and ops[0] in node.ops and not node.kernel:
            node.ops = ops  # the same call, further down
        elif ops[0].namespace != "prim":
            self._begin(ops, values["args"], values["kwargs"], frame)

    def _enter_kernel(self, frame: FrameType) -> None:
        node, code = self._open[-1], frame.f_code
        kernel = kernel_behind(frame)
        ops = registered_kernels()[kernel] if kernel else []
        if not node.kernel:
            if kernel and (not ops or any(op in node.ops for op in ops)):
                node.kernel = kernel
            elif is_users(code.co_filename) or any(code in kernels_of(op) for op in node.ops):
                node.kernel = kernel = code
        if ops and (node.kernel is not kernel or node.kernel_frame):
            node = self._begin(
                sorted(ops, key=lambda op: op._schema.is_mutable), *arguments_in(frame), frame
            )
            node.kernel = kernel
        if code is node.kernel and not node.kernel_frame:
            node.kernel_frame = frame
        elif node.kernel_frame and not code.co_freevars:
            self._calls_before[frame] = len(node.children)

    def _leave(self, frame: FrameType, returned: Any) -> None:
        node = self._open[-1]
        if frame is node.kernel_frame and returned is NotImplemented:
            node.kernel = node.kernel_frame = None
        elif frame is node.kernel_frame:
            node.kernel_results = layouts_of(returned)
        if (before := self._calls_before.pop(frame, None)) is not None and node.children[before:]:
            helper = Helper(frame.f_code, layouts_of(returned), len(node.children) - before)
            node.helpers.append(helper)
        if frame is node.frame:
            node.results = layouts_of(returned)
            node.kept.append(returned)
            self._open.pop()
