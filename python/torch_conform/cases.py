"""Turns a live operator call into a case, the JSON form of a call."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

import torch
from torch._ops import OpOverload

Case = dict[str, Any]

TENSOR_DTYPES = frozenset(
    "bool uint8 int8 int16 int32 int64 uint16 uint32 uint64 float16 bfloat16 float32 float64 "
    "complex32 complex64 complex128 "
    "float8_e4m3fn float8_e5m2 float8_e4m3fnuz float8_e5m2fnuz".split()
)
#: A call may ask for these, but no case holds a tensor of them.
OPAQUE_DTYPES = frozenset({"qint8", "quint8", "qint32", "float8_e8m0fnu", "float4_e2m1fn_x2"})


class UnrepresentableError(ValueError):
    """The call has an argument that no case can hold."""


def operator_name(operator: OpOverload) -> str:
    schema = operator._schema
    return f"{schema.name}.{schema.overload_name or 'default'}"


def by_name(operator: OpOverload, args: Sequence[Any], kwargs: Mapping[str, Any]) -> dict[str, Any]:
    names = (parameter.name for parameter in operator._schema.arguments)
    return {**dict(zip(names, args, strict=False)), **kwargs}


def case_of(operator: OpOverload, arguments: Mapping[str, Any], max_values: int) -> Case:
    """Call this before the operator runs. Tensors above `max_values` elements lose their values."""
    args: dict[str, Any] = {}
    first_use: dict[int, str] = {}
    for parameter in operator._schema.arguments:
        if parameter.name not in arguments:
            continue
        value = arguments[parameter.name]
        if isinstance(value, torch.Tensor):
            earlier = first_use.setdefault(id(value), parameter.name)
            if earlier != parameter.name:
                args[parameter.name] = {"same_as": earlier}
                continue
        encoded = _encode(value, max_values)
        if not _is_default(parameter, encoded):
            args[parameter.name] = encoded
    return {"format": 1, "op": operator_name(operator), "args": args}


def to_line(case: Case) -> str:
    return json.dumps(case, separators=(",", ":"), allow_nan=False)


def copy_of(case: Case) -> Case:
    """A deep copy, in a fraction of the time that `copy.deepcopy` takes."""
    copied: Case = json.loads(to_line(case))
    return copied


def _is_default(parameter: torch.Argument, encoded: Any) -> bool:
    if not parameter.has_default_value():
        return False
    # True, 1 and 1.0 are equal in Python, yet three different scalars.
    default = parameter.default_value
    return type(default) is type(encoded) and bool(default == encoded)


def _encode(value: Any, max_values: int) -> Any:
    if isinstance(value, torch.Tensor):
        return _encode_tensor(value, max_values)
    if isinstance(value, list | tuple):
        return [_encode(item, max_values) for item in value]
    if isinstance(value, int | float | complex):
        return _encode_number(value)
    if value is None or isinstance(value, torch.Generator):
        return None
    if isinstance(value, torch.dtype) and _short_name(value) in TENSOR_DTYPES | OPAQUE_DTYPES:
        return _short_name(value)
    if isinstance(value, torch.layout | torch.memory_format | torch.device):
        return _short_name(value)
    if isinstance(value, str):
        return value
    raise UnrepresentableError(f"a case cannot hold this {type(value).__name__}")


def _short_name(value: object) -> str:
    return str(value).removeprefix("torch.")


def _encode_number(number: complex) -> Any:
    if isinstance(number, complex):
        return {"complex": [_encode_number(number.real), _encode_number(number.imag)]}
    if isinstance(number, float):
        return float(number) if math.isfinite(number) else {"float": str(number)}
    if not -(2**63) <= number < 2**63:
        raise UnrepresentableError(f"{number} does not fit in int64")
    return number


def _encode_tensor(tensor: torch.Tensor, max_values: int) -> dict[str, Any]:
    dtype = _short_name(tensor.dtype)
    if tensor.layout != torch.strided or tensor.is_nested or dtype not in TENSOR_DTYPES:
        raise UnrepresentableError("a case holds only dense tensors of the ordinary dtypes")
    spec: dict[str, Any] = {"dtype": dtype, "sizes": list(tensor.shape)}
    if list(tensor.stride()) != row_major_strides(tensor.shape):
        spec["strides"] = list(tensor.stride())
    if tensor.storage_offset():
        spec["offset"] = tensor.storage_offset()
    if not tensor.is_cpu:
        spec["device"] = str(tensor.device)
    if 0 < tensor.numel() <= max_values and not tensor.is_meta:
        elements = tensor.detach().resolve_conj().resolve_neg().reshape(-1).tolist()
        spec["values"] = [_encode_number(element) for element in elements]
    return spec


def row_major_strides(sizes: Sequence[int]) -> list[int]:
    return [math.prod(max(size, 1) for size in sizes[dim + 1 :]) for dim in range(len(sizes))]
