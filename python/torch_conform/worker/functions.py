"""A call as a function of its tensors alone, which is what tracers take."""

from __future__ import annotations

from typing import Any

import torch


def as_function(op: Any, args: Any, kwargs: Any) -> tuple[Any, list[torch.Tensor]]:
    """The function, which takes a sequence, and the call's own tensors, each once."""
    tensors: list[torch.Tensor] = []

    def without_tensors(x: Any) -> Any:
        if isinstance(x, list | tuple):
            return [without_tensors(item) for item in x]
        if not isinstance(x, torch.Tensor):
            return x
        if not any(x is tensor for tensor in tensors):
            tensors.append(x)
        return (next(place for place, tensor in enumerate(tensors) if tensor is x),)

    def filled(x: Any, given: Any) -> Any:
        if isinstance(x, list):
            return [filled(item, given) for item in x]
        return given[x[0]] if isinstance(x, tuple) else x

    blanks, named = without_tensors(args), {k: without_tensors(x) for k, x in kwargs.items()}

    def function(given: Any) -> Any:
        return op(*filled(blanks, given), **{k: filled(x, given) for k, x in named.items()})

    return function, tensors
