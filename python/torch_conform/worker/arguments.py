"""Turns the arguments of a request into Python objects."""

from __future__ import annotations

import ctypes
import functools
from collections.abc import Callable, Iterator
from typing import Any

import torch

Spec = dict[str, Any]
SEED_PERIOD = 31
CPU = torch.device("cpu")
META = torch.device("meta")


def widest(dtype: torch.dtype) -> torch.dtype:
    """The dtype in which values cross the pipe."""
    if dtype.is_complex:
        return torch.complex128
    return torch.float64 if dtype.is_floating_point else torch.int64


def bytes_of(storage: torch.UntypedStorage, count: int) -> bytes:
    on_cpu = storage if storage.device.type == "cpu" else storage.cpu()
    return ctypes.string_at(on_cpu.data_ptr(), count)


@functools.cache
def seeded_period(dtype: torch.dtype) -> bytes:
    """The formula of `seeded_element` in core/tensor_spec.h."""
    k = 1 + 12 * torch.arange(SEED_PERIOD) % SEED_PERIOD
    fraction = k.double() / 32
    if dtype.is_complex:
        period = torch.complex(fraction, 1 - fraction)
    elif dtype.is_floating_point:
        period = fraction
    else:
        period = k % 2 if dtype == torch.bool else 1 + k % 3
    return bytes_of(period.to(dtype).untyped_storage(), SEED_PERIOD * dtype.itemsize)


def data_of(spec: Spec) -> bytes:
    """The tensor's whole storage."""
    dtype, length = getattr(torch, spec["dtype"]), spec["length"]
    if length == 0:
        return b""
    if "seed" in spec:
        start = spec["seed"] % SEED_PERIOD
        periods = seeded_period(dtype) * ((start + length) // SEED_PERIOD + 1)
        return bytes(periods[start * dtype.itemsize : (start + length) * dtype.itemsize])
    cells = torch.frombuffer(bytearray.fromhex(spec["storage"]), dtype=widest(dtype)).to(dtype)
    data: bytes = bytes_of(cells.untyped_storage(), cells.nbytes) * (length // cells.numel())
    return data


def without_data(spec: Spec, device: torch.device) -> torch.Tensor:
    dtype = getattr(torch, spec["dtype"])
    if spec["offset"] == 0:
        return torch.empty_strided(spec["sizes"], spec["strides"], dtype=dtype, device=device)
    storage = torch.empty(spec["length"], dtype=dtype, device=device)
    return storage.as_strided(spec["sizes"], spec["strides"], spec["offset"]).detach()


def with_data(spec: Spec, data: bytes, device: torch.device = CPU) -> torch.Tensor:
    tensor = without_data(spec, CPU)
    ctypes.memmove(tensor.untyped_storage().data_ptr(), data, len(data))
    if device is CPU:
        return tensor
    moved = without_data(spec, device)
    moved.untyped_storage().copy_(tensor.untyped_storage())
    return moved


class Arguments:
    """The `args` and `kwargs` of a call, and its tensors by name."""

    def __init__(
        self,
        request: Spec,
        make_tensor: Callable[[Spec], torch.Tensor],
        make_symint: Callable[[Spec], object] = lambda spec: spec["symint"],
        device: str | None = None,
    ) -> None:
        self.tensors: dict[str, torch.Tensor] = {}
        self.specs: dict[str, Spec] = {}
        self._make_tensor = make_tensor
        self._make_symint = make_symint
        self._device = device
        self.args = [self._decode(value) for value in request["args"]]
        self.kwargs = {name: self._decode(value) for name, value in request["kwargs"].items()}

    def _decode(self, value: Any) -> Any:
        if type(value) is list:
            return [item if type(item) is int else self._decode(item) for item in value]
        if type(value) is not dict:
            return value
        if "sizes" in value:
            self.specs[value["name"]] = value
            tensor = self.tensors[value["name"]] = self._make_tensor(value)
            return tensor
        if "same_as" in value:
            return self.tensors[value["same_as"]]
        if "symint" in value:
            return self._make_symint(value)
        if "device" in value:
            return torch.device(self._device or value["device"])
        if "constant" in value:
            return getattr(torch, value["constant"])
        if "complex" in value:
            return complex(*map(self._decode, value["complex"]))
        return float(value["float"])


def integers_of(value: Any) -> Iterator[int]:
    """Each size, stride, offset and SymInt of encoded arguments, in the order of decoding."""
    if isinstance(value, list):
        for item in value:
            yield from integers_of(item)
    elif isinstance(value, dict) and "sizes" in value:
        yield from (*value["sizes"], *value["strides"], value["offset"])
    elif isinstance(value, dict) and "symint" in value:
        yield value["symint"]
