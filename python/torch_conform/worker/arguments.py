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


def seeded(length: int, seed: int, dtype: torch.dtype) -> torch.Tensor:
    """Small positive values."""
    k = 1 + 12 * (torch.arange(length) + seed) % 31
    if dtype.is_complex:
        return torch.complex(k / 32, 1 - k / 32).to(dtype)
    if dtype.is_floating_point:
        return (k / 32).to(dtype)
    return (k % 2 if dtype == torch.bool else 1 + k % 3).to(dtype)


@functools.cache
def seeded_period(dtype: torch.dtype) -> bytes:
    """As `seeded_element` in core/tensor_spec.h."""
    return bytes_of(seeded(SEED_PERIOD, 0, dtype).untyped_storage(), SEED_PERIOD * dtype.itemsize)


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


def with_data(spec: Spec, data: bytes) -> torch.Tensor:
    tensor = without_data(spec, CPU)
    ctypes.memmove(tensor.untyped_storage().data_ptr(), data, len(data))
    return tensor


class Arguments:
    """The `args` and `kwargs` of a call, and its tensors by name."""

    def __init__(
        self,
        request: Spec,
        make_tensor: Callable[[Spec], torch.Tensor],
        make_symint: Callable[[Spec], object] = lambda spec: spec["symint"],
    ) -> None:
        self.tensors: dict[str, torch.Tensor] = {}
        self.specs: dict[str, Spec] = {}
        self._make_tensor = make_tensor
        self._make_symint = make_symint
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
            return torch.device(value["device"])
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
