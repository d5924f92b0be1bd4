"""Compares a node's metadata with its result."""

from __future__ import annotations

from typing import Any

import torch

from .symbols import SYMBOLIC, Bindings, agrees, evaluate

#: The kind of finding, and what differs.
Difference = tuple[str, str]
KEYS = ("val", "example_value")


def claim_of(node: torch.fx.Node) -> Any:
    return next((node.meta[key] for key in KEYS if node.meta.get(key) is not None), None)


def holds_tensor(value: Any) -> bool:
    return any(isinstance(leaf, torch.Tensor) for leaf in torch.utils._pytree.tree_leaves(value))


def describe(claims: Any, bindings: Bindings) -> str:
    values = [evaluate(claim, bindings) for claim in claims]
    return str(values) if str(values) == str(list(claims)) else f"{list(claims)} = {values}"


def tensor_difference(
    claim: torch.Tensor, real: torch.Tensor, bindings: Bindings
) -> Difference | None:
    if real.is_nested or claim.is_nested:
        return None
    sizes = zip(claim.shape, real.shape, strict=False)
    if claim.dim() != real.dim() or not all(agrees(*pair, bindings) for pair in sizes):
        return "size", f"sizes {describe(claim.shape, bindings)}, but they are {list(real.shape)}"
    if claim.dtype != real.dtype:
        return "dtype", f"{claim.dtype}, but it is {real.dtype}"
    if claim.device != real.device:
        return "device", f"device {claim.device}, but it is {real.device}"
    if claim.layout != real.layout:
        return "stride", f"{claim.layout}, but it is {real.layout}"
    if real.layout != torch.strided or real.numel() == 0:
        return None
    strides = zip(claim.stride(), real.stride(), real.shape, strict=True)
    if not all(size == 1 or agrees(claimed, actual, bindings) for claimed, actual, size in strides):
        return (
            "stride",
            f"strides {describe(claim.stride(), bindings)}, but they are {list(real.stride())}",
        )
    return None


def difference(claim: Any, real: Any, bindings: Bindings) -> Difference | None:
    if isinstance(claim, torch.Tensor) and isinstance(real, torch.Tensor):
        return tensor_difference(claim, real, bindings)
    if isinstance(claim, list | tuple) and isinstance(real, list | tuple):
        if len(claim) != len(real):
            return "size", f"{len(claim)} results, but there are {len(real)}"
        for index, pair in enumerate(zip(claim, real, strict=True)):
            if found := difference(*pair, bindings):
                return found[0], f"for result {index} {found[1]}"
        return None
    if isinstance(claim, dict) and isinstance(real, dict) and claim.keys() == real.keys():
        return difference([claim[key] for key in real], list(real.values()), bindings)
    if isinstance(claim, (*SYMBOLIC, int, float)) and isinstance(real, int | float):
        is_right = isinstance(real, float) or agrees(claim, real, bindings)
        return (
            None if is_right else ("size", f"{describe([claim], bindings)[1:-1]}, but it is {real}")
        )
    if holds_tensor(claim) or holds_tensor(real):
        return "size", f"{type(claim).__name__}, but it is {type(real).__name__}"
    return None
