"""Takes a call from the CPU to another device."""

from __future__ import annotations

from typing import Any

import torch


def moved(x: torch.Tensor, device: str) -> torch.Tensor:
    """Keeps the strides and the offset, which Tensor.to would not."""
    length = x.untyped_storage().nbytes() // x.itemsize
    storage = torch.empty(length, dtype=x.dtype, device=device)
    if not storage.is_meta:
        storage.copy_(x.detach().as_strided([length], [1], 0))
    return storage.as_strided(x.shape, x.stride(), x.storage_offset()).detach()


def call_on(device: str, op: Any, args: Any, kwargs: Any) -> Any:
    """A constructor has no tensor to follow, so it is told the device."""
    args = [torch.device(device) if isinstance(x, torch.device) else x for x in args]
    if any(one.name == "device" and one.kwarg_only for one in op._schema.arguments):
        kwargs = kwargs | {"device": torch.device(device)}
    return op(*args, **kwargs)
