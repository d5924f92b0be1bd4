"""Programs of several calls: as operators, and with each step rounded a little otherwise."""

from __future__ import annotations

import contextlib
import functools
from typing import Any

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map, tree_map_only
from torch.utils.weak import WeakTensorKeyDictionary

#: These read storage as it lies, or must hand on the very tensor.
UNTOUCHED = ("as_strided", "resize", "sym_", "detach", "_unsafe_view", "set_", "empty")
#: A float beyond this has no defined image in an integer dtype.
LARGEST_CONVERTIBLE = 2.0**30


@functools.lru_cache(maxsize=512)
def as_operator(source: str) -> Any:
    """The source is what reports/program_text.h writes, and so what a repro holds."""
    names: dict[str, Any] = {"torch": torch}
    exec(source, names)
    program = names["calls"]
    program.name, program.source = lambda: "a program", source
    return program


class Jitter(TorchDispatchMode):
    """Moves the operands and results of each call by a few units in the last place, and puts random
    numbers where compilers need not agree. Seeds 1 and 2 move all of them the same way."""

    def __init__(self, seed: int) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.seed = seed
        self.generator = torch.Generator().manual_seed(seed)

    def moved(self, x: torch.Tensor, floor: float) -> torch.Tensor:
        if not (x.is_floating_point() or x.is_complex()) or x.layout != torch.strided:
            return x
        noise = 2 * torch.randint(2, x.shape, generator=self.generator, dtype=torch.float64) - 1
        noise = {1: noise.abs(), 2: -noise.abs()}.get(self.seed, noise)
        wide = x.to(torch.complex128 if x.is_complex() else torch.float64)
        # Nothing is wider than float64, whose library functions are then the less exact.
        step = max(2 * torch.finfo(x.dtype).eps, 2.0**-44)
        wide = wide + noise * step * (wide.abs() + floor)
        if x.is_complex():
            wide = wide + 1j * noise * step * (wide.abs() + floor)
        is_defined = wide.abs() < min(LARGEST_CONVERTIBLE, torch.finfo(x.dtype).max)
        wide = torch.where(is_defined, wide, noise * self.seed * 1000)
        return torch.empty_like(x).copy_(wide)

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if op.is_view or any(word in op.name() for word in UNTOUCHED):
            return op(*args, **(kwargs or {}))
        kept = int(op._schema.is_mutable)
        operands = tree_map_only(torch.Tensor, lambda x: self.moved(x, 0), args[kept:])
        results = op(*args[:kept], *operands, **(kwargs or {}))
        for x in tree_leaves(results):
            if isinstance(x, torch.Tensor) and (x.is_floating_point() or x.is_complex()):
                # Approximations such as of erf have an absolute error too.
                x.copy_(self.moved(x, 0.25))
        return results


class Unrounded(TorchDispatchMode):
    """Hands each result on with all the digits of float64, as fused code skips a rounding.

    That can make two numbers equal, as in `x == x.half()`, which no jitter does.
    """

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.exact: Any = WeakTensorKeyDictionary()

    def widened(self, x: Any) -> Any:
        if isinstance(x, torch.dtype) and x.is_floating_point:
            return torch.float64
        if isinstance(x, torch.Tensor) and x.is_floating_point():
            return self.exact.get(x, x).double()
        return x

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        results = op(*args, **(kwargs or {}))
        if op._schema.is_mutable:
            self.exact.clear()
        elif not any(word in op.name() for word in (*UNTOUCHED, "view.dtype")):
            with contextlib.suppress(RuntimeError):  # it may take no float64
                exact = op(*tree_map(self.widened, args), **tree_map(self.widened, kwargs or {}))
                for x, wide in zip(tree_leaves(results), tree_leaves(exact), strict=True):
                    if isinstance(x, torch.Tensor) and x.shape == wide.shape:
                        self.exact[x if op.is_view else x.copy_(wide)] = wide
        return results


def rounded_otherwise(seed: int) -> TorchDispatchMode:
    return Unrounded() if seed == 3 else Jitter(seed)
