"""Turns a seed back into the arguments of a live call."""

from __future__ import annotations

from typing import Any

import torch

from torch_conform.cases import Case, row_major_strides
from torch_conform.seeds.operators import parameters_of
from torch_conform.worker.arguments import data_of, with_data


def arguments_of(case: Case) -> dict[str, Any]:
    parameters = parameters_of(case["op"])
    return {name: _decode(value, parameters[name].kind) for name, value in case["args"].items()}


def _decode(value: Any, kind: str) -> Any:
    if isinstance(value, list):
        return [_decode(item, kind) for item in value]
    if isinstance(value, str) and kind != "str":
        return torch.device(value) if kind == "Device" else getattr(torch, value)
    if not isinstance(value, dict):
        return value
    if "float" in value:
        return float(value["float"])
    if "complex" in value:
        return complex(*_decode(value["complex"], kind))
    return _tensor(value)


def _tensor(spec: dict[str, Any]) -> torch.Tensor:
    dtype, sizes, offset = getattr(torch, spec["dtype"]), spec["sizes"], spec.get("offset", 0)
    strides = spec.get("strides", row_major_strides(sizes))
    span = 1 + sum((size - 1) * stride for size, stride in zip(sizes, strides, strict=True))
    length = offset + (0 if 0 in sizes else span)
    if "values" not in spec:
        seeded = spec | {"strides": strides, "offset": offset, "length": length, "seed": 0}
        return with_data(seeded, data_of(seeded))
    # Position -1 stands for the gaps between elements, and picks the zero at the end.
    values = torch.tensor([*_decode(spec["values"], "Scalar"), 0], dtype=dtype)
    source = torch.full((length,), -1)
    source[torch.arange(length).as_strided(sizes, strides, offset).flatten()] = torch.arange(
        len(values) - 1
    )
    return values[source].as_strided(sizes, strides, offset).detach()
