"""Describes what a call returned, and what it did to its arguments."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import torch

from .arguments import CPU, Arguments, Spec, bytes_of, widest
from .errors import Gap

MOST_VALUES = 1 << 22


def flatten(value: Any) -> Iterator[Any]:
    if isinstance(value, list | tuple):
        for item in value:
            yield from flatten(item)
    else:
        yield value


def storage_identity(tensor: torch.Tensor) -> int | None:
    return tensor.untyped_storage()._cdata if is_strided(tensor) else None


def is_strided(tensor: torch.Tensor) -> bool:
    return tensor.layout == torch.strided and not tensor.is_nested


def flags_of(x: torch.Tensor) -> list[str]:
    flags = {"conj": x.is_conj(), "neg": x.is_neg(), "requires_grad": x.requires_grad}
    return [flag for flag in flags if flags[flag]]


def encode_values(tensor: torch.Tensor) -> str:
    wide = tensor.detach().resolve_conj().resolve_neg().to("cpu", widest(tensor.dtype))
    dense = wide.clone(memory_format=torch.contiguous_format)
    return bytes_of(dense.untyped_storage(), dense.nbytes).hex()


def encode_number(number: bool | int | float | complex) -> object:
    if isinstance(number, complex):
        return {"complex": [encode_number(number.real), encode_number(number.imag)]}
    if isinstance(number, float):
        return number if math.isfinite(number) else {"float": repr(number)}
    return number - (1 << 64) if number >= 1 << 63 else number


class Describer:
    """For tensors and numbers that are concrete. Fake modes override what is not."""

    def __init__(self, arguments: Arguments, wants_values: bool = False) -> None:
        self.arguments = arguments
        self.wants_values = wants_values
        self.undescribed = ""

    def integer(self, value: Any) -> int:
        return int(value)

    def integers(self, values: Sequence[Any]) -> list[int]:
        return list(values)

    def device(self, tensor: torch.Tensor) -> torch.device:
        return tensor.device

    def open_sizes(self, sizes: Sequence[Any]) -> list[list[Any]]:
        return []

    def depends_on_data(self, value: Any) -> bool:
        return False

    def number(self, value: Any) -> object:
        return encode_number(value)

    def describe(self, returned: Any, changed: Collection[str] | None = None) -> Spec:
        """`changed` names the arguments to describe too, where that is known already."""
        # Reversed, so that the first of the arguments that share a storage names it.
        tensors = self.arguments.tensors
        owners = {storage_identity(tensors[name]): name for name in reversed(tensors)}
        leaves = [returned] if isinstance(returned, torch.Tensor) else list(flatten(returned))
        results = [self._result(leaf, f"result {i}", owners) for i, leaf in enumerate(leaves)]
        outcome: Spec = {"status": "returned", "results": results}
        if changed is None:
            given_back = set(map(id, leaves))
            changed = [
                name
                for name, tensor in tensors.items()
                if id(tensor) not in given_back and self._may_have_changed(name, tensor)
            ]
        if changed:
            outcome["after"] = {name: self._tensor(tensors[name], name, owners) for name in changed}
        if self.undescribed:
            outcome |= {"gap": Gap.UNDESCRIBABLE, "message": self.undescribed}
        return outcome

    def _may_have_changed(self, name: str, tensor: torch.Tensor) -> bool:
        spec = self.arguments.specs[name]
        return bool(
            "written" in spec
            or self.integers(tensor.shape) != spec["sizes"]
            or self.integers(tensor.stride()) != spec["strides"]
        )

    def _result(self, value: Any, name: str, owners: dict[int | None, str]) -> object:
        if value is None:
            return None
        if isinstance(value, torch.Tensor):
            return self._tensor(value, name, owners)
        if isinstance(value, int | float | complex | torch.SymInt | torch.SymFloat | torch.SymBool):
            return {"number": self.number(value)}
        if isinstance(value, str | torch.dtype | torch.device | torch.layout):
            return str(value)
        self.undescribed = f"{name} is a {type(value).__name__}"
        return type(value).__name__

    def _tensor(self, tensor: torch.Tensor, name: str, owners: dict[int | None, str]) -> Spec:
        sizes = () if tensor.is_nested else tensor.shape
        described: Spec = {"dtype": str(tensor.dtype), "sizes": self.integers(sizes)}
        if (device := self.device(tensor)) != CPU:
            described["device"] = str(device)
        if flags := flags_of(tensor):
            described["flags"] = flags
        if not is_strided(tensor):
            if tensor.is_nested:
                self.undescribed = f"{name} is a nested tensor"
            layout = "nested" if tensor.is_nested else str(tensor.layout).removeprefix("torch.")
            return described | {"layout": layout}
        described["strides"] = self.integers(tensor.stride())
        position = tensor.storage_offset()
        if self.depends_on_data(position):
            described["open_offset"] = True
        elif offset := self.integer(position):
            described["offset"] = offset
        if ranges := self.open_sizes(sizes):
            described["open"] = ranges
        identity = tensor.untyped_storage()._cdata
        if identity in owners:
            described["shares"] = owners[identity]
        owners.setdefault(identity, name)
        is_packed = tensor.is_quantized or str(tensor.dtype).startswith("torch.float4")
        has_values = self.wants_values and not (tensor.is_meta or is_packed)
        if has_values and tensor.numel() <= MOST_VALUES:
            described["values"] = encode_values(tensor)
        return described


class OwnDeviceDescriber(Describer):
    """The device of every result is the subject's, which a case may have no name for."""

    def device(self, tensor: torch.Tensor) -> torch.device:
        return CPU
