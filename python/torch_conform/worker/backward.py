"""The backward pass of calls whose inputs require gradients."""

from __future__ import annotations

from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from .arguments import seeded


class BackwardError(Exception):
    """The forward pass has returned, and the backward pass raised this error's cause."""


def incoming_gradient(result: torch.Tensor, layout: str) -> torch.Tensor:
    sizes = list(result.shape)
    values = seeded(2 * result.numel() + 1, 3, result.dtype).to(result.device)
    if layout == "expanded":
        return values[0].expand(sizes)
    if layout == "stepped":
        return values[1::2].view(sizes)
    dense = values[: result.numel()]
    if layout == "transposed":
        return dense.view(sizes[::-1]).permute(list(reversed(range(len(sizes)))))
    return dense.view(sizes)


def with_gradients(
    calls: list[tuple[Any, list[torch.Tensor], str]], change: Any = None
) -> list[Any]:
    """For each call's results, leaves and layout: the results, and then the leaves' gradients."""
    outputs, incoming = [], []
    for results, _, layout in calls:
        for x in tree_leaves(results):
            if torch.is_tensor(x) and x.requires_grad:
                outputs.append(x)
                incoming.append(incoming_gradient(x, layout))
    try:
        if outputs:
            torch.autograd.backward(outputs, list(map(change, incoming)) if change else incoming)
    except Exception as error:
        raise BackwardError(error) from error
    # It is a backward pass's own affair whether it gives None or zeros, and views or copies.
    return [
        [
            *tree_leaves(results),
            *(torch.zeros_like(x) if x.grad is None else x.grad.clone() for x in leaves),
        ]
        for results, leaves, _ in calls
    ]


def nudging(seed: int) -> Any:
    """Changes each element by the small step of harness/run/measured_truth.cpp."""
    generator = torch.Generator().manual_seed(seed)

    def nudged(x: torch.Tensor) -> torch.Tensor:
        signs = 2 * torch.randint(2, x.shape, generator=generator, dtype=torch.float64) - 1
        return (x * (1 + 2**-30 * signs.to(x.device))).to(x.dtype)

    return nudged


def claims_backward(op: Any) -> bool:
    """Without such a kernel, autograd only warns, and lets no gradient through."""
    keys = ("Autograd", "AutogradCPU", "CompositeImplicitAutograd")
    has_kernel = torch._C._dispatch_has_kernel_for_dispatch_key
    return op.namespace == "aten" or any(has_kernel(op.name(), key) for key in keys)


class MisplacedAutogradError(Exception):
    #: Why it may be no fault, if so.
    doubt = ""


def require_autograd_kernel(op: Any, args: Any, kwargs: Any) -> None:
    """Without one, what the kernel does shows to autograd in eager mode, and not once compiled."""
    if claims_backward(op):
        return
    usual = torch._C._get_autograd_fallback_mode()
    torch._C._set_autograd_fallback_mode("nothing")
    try:
        results = tree_leaves(op(*args, **kwargs))
    finally:
        torch._C._set_autograd_fallback_mode(usual)
    nodes = [x.grad_fn for x in results if torch.is_tensor(x) and x.grad_fn]
    functions = [x for x in nodes if isinstance(x, torch.autograd.function.BackwardCFunction)]
    if any("CompiledFunction" not in type(node).__name__ for node in functions):
        raise MisplacedAutogradError("its autograd Function belongs at the key Autograd")
    if nodes:
        error = MisplacedAutogradError(
            "it has no autograd kernel, yet a result requires a gradient"
        )
        error.doubt = "nothing says that the operator is meant to be differentiated"
        raise error
