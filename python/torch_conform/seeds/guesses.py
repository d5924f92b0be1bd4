"""Plain calls, for overloads so simple that PyTorch has no samples of them."""

from __future__ import annotations

from typing import Any

import torch

from torch_conform.seeds.operators import outs_of, parameters_of
from torch_conform.seeds.recorder import candidates_from
from torch_conform.seeds.selection import Candidate
from torch_conform.worker.catalog import find_operator

# With more arguments, a guess that a kernel accepts is likely one that it fails to check.
MAX_GUESSED = 5
TENSORS = (
    (torch.float32, (2, 3)),
    (torch.float32, (2, 3, 4)),
    (torch.float32, (5,)),
    (torch.float32, (3, 3)),
    (torch.int64, (2, 3)),
    (torch.bool, (2, 3)),
    (torch.float32, ()),
)
PLAIN_VALUES = {
    "number": 2,
    "float": 0.5,
    "str": "text",
    "ScalarType": torch.float32,
    "Layout": torch.strided,
    "MemoryFormat": torch.contiguous_format,
    "Device": torch.device("cpu"),
}


def guessed_calls(overload: str) -> list[Candidate]:
    required = {name: p for name, p in parameters_of(overload).items() if p.required}
    if outs_of(overload) or len(required) > MAX_GUESSED:
        return []
    candidates = []
    for turn, (dtype, sizes) in enumerate(TENSORS):
        arguments: dict[str, Any] = {}
        for name, parameter in required.items():
            by_turn = {
                "Tensor": torch.ones(sizes, dtype=dtype),
                "int": turn % 2,
                "bool": turn % 2 == 0,
            }
            value = {**PLAIN_VALUES, **by_turn}.get(parameter.kind)
            if parameter.is_list:
                value = list(sizes) if parameter.kind == "int" else [value, value]
            arguments[name] = None if parameter.optional else value
        candidates += candidates_from(find_operator(overload), arguments)
    return candidates
