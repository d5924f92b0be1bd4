"""Calls as a function of their tensors alone, which is what tracers take."""

from __future__ import annotations

import keyword
import math
from typing import Any

import torch


def as_function(op: Any, *calls: Any) -> tuple[Any, list[torch.Tensor]]:
    """A function that returns a list with the result of each `(args, kwargs)`, and its inputs."""
    tensors: dict[int, tuple[str, torch.Tensor]] = {}

    def text(x: Any) -> str:
        if isinstance(x, torch.Tensor):
            return tensors.setdefault(id(x), (f"x{len(tensors)}", x))[0]
        if isinstance(x, list | tuple):
            return f"[{', '.join(map(text, x))}]"
        if isinstance(x, complex):
            return f"complex({text(x.real)}, {text(x.imag)})"
        if isinstance(x, float) and not math.isfinite(x):
            return f"float('{x}')"
        return f"torch.device('{x}')" if isinstance(x, torch.device) else repr(x)

    def named(name: str, x: Any) -> str:
        return f"**{{{name!r}: {text(x)}}}" if keyword.iskeyword(name) else f"{name}={text(x)}"

    ops = {f"op{number}": getattr(call, "op", op) for number, call in enumerate(calls)}
    results = [
        f"{name}({', '.join([*map(text, args), *map(named, kwargs, kwargs.values())])})"
        for name, (args, kwargs, *_) in zip(ops, calls, strict=True)
    ]
    names = ", ".join(name for name, _ in tensors.values())
    function = eval(f"lambda {names}: [{', '.join(results)}]", ops | {"torch": torch})
    return function, [tensor for _, tensor in tensors.values()]
