"""The base of subjects that build a program before they run it (docs/runtimes.md)."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from .functions import as_function


def flattened(function: Any, are_given: list[list[bool]]) -> torch.nn.Module:
    """Returns the results of some calls in one tuple, and notes which of them are not None. The
    note is no attribute, since an export would put that back as it was."""

    class Calls(torch.nn.Module):
        def forward(self, *tensors: torch.Tensor) -> tuple[Any, ...]:
            results = [tree_leaves(one) for one in function(*tensors)]
            are_given[:] = [[x is not None for x in leaves] for leaves in results]
            return tuple(x for leaves in results for x in leaves if x is not None)

    return Calls().eval()


def by_call(outputs: Sequence[Any], are_given: list[list[bool]]) -> list[Any]:
    wanted = sum(map(sum, are_given))
    if len(outputs) != wanted:
        raise RuntimeError(f"the runtime gives {len(outputs)} results, and not {wanted}")
    rest = iter(outputs)
    ends = [[next(rest) if given else None for given in call] for call in are_given]
    return [next((x for x in end if isinstance(x, Exception)), end) for end in ends]


class Runtime:
    """Derive from it, and write `build`. Many calls then share a module, and each module is run
    on many values."""

    running = contextlib.nullcontext

    def build(
        self, module: torch.nn.Module, inputs: tuple[torch.Tensor, ...]
    ) -> Callable[..., Sequence[Any]]:
        """Returns a function of such inputs that gives the module's results. In the place of one
        that the runtime has not computed itself, it may give a NotImplementedError."""
        raise TypeError(f"{type(self).__name__} has no method build(module, inputs)")

    @classmethod
    def capabilities(cls) -> dict[str, Any]:
        @functools.cache
        def graphs() -> Any:
            from .graphs import Graphs  # which would cost every import of the API a second

            runtime: Any = cls
            return Graphs(lambda mode: runtime())

        return {
            "compiles": True,
            "has_strides": False,
            "usual_cases": 150,
            "shares_graphs": True,
            "run_many": lambda *request: graphs().run_many(*request),
        }

    def compile(self, function: Any) -> Any:
        are_given: list[list[bool]] = []
        module = flattened(function, are_given)
        built = None

        def run(*inputs: torch.Tensor) -> list[Any]:
            nonlocal built
            if built is None:
                built = self.build(module, tuple(x.clone() for x in inputs))
            return by_call(built(*inputs), are_given)

        return run

    def __call__(self, op: Any, args: Any, kwargs: Any) -> Any:
        function, inputs = as_function(op, (args, kwargs))
        (end,) = self.compile(function)(*inputs)
        if isinstance(end, Exception):
            raise end
        return end
