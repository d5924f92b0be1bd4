"""The ATen overloads that may be called, and their parameters."""

from __future__ import annotations

import dataclasses
import fnmatch
import functools
import re
from pathlib import Path
from typing import Any

import torch

from torch_conform.worker.catalog import SCRIPT_OVERLOADS, find_operator

CORPUS = Path(__file__).resolve().parents[3] / "corpus"
ENUM_KINDS = ("ScalarType", "Layout", "MemoryFormat")


@dataclasses.dataclass(frozen=True)
class Parameter:
    kind: str  # of the value, or of each element of a list: Tensor, number, int, ScalarType...
    is_list: bool
    length: int | None
    optional: bool
    required: bool
    default: Any
    is_out: bool


@functools.cache
def callable_overloads() -> frozenset[str]:
    """All of ATen, less the operators that touch the world."""
    lines = (CORPUS / "operators" / "never-called.txt").read_text().splitlines()
    patterns = [line.split("\t")[0] for line in lines if line and not line.startswith("#")]
    banned = re.compile("|".join(fnmatch.translate(pattern) for pattern in patterns))
    return frozenset(
        name if "." in name else f"{name}.default"
        for name in (*torch._C._dispatch_get_all_op_names(), *SCRIPT_OVERLOADS)
        if name.startswith("aten::")
        and not (banned.match(name) or banned.match(name.partition(".")[0]))
    )


@functools.cache
def parameters_of(overload: str) -> dict[str, Parameter]:
    arguments = find_operator(overload)._schema.arguments
    return {argument.name: _parameter(argument) for argument in arguments}


def outs_of(overload: str) -> list[str]:
    return [name for name, parameter in parameters_of(overload).items() if parameter.is_out]


def _parameter(argument: Any) -> Parameter:
    text = str(argument.real_type)
    return Parameter(
        kind=text.rpartition("[")[2].rstrip("]"),
        is_list="List[" in text,
        length=argument.N,
        optional=text.startswith("Optional["),
        required=not argument.has_default_value(),
        default=argument.default_value,
        is_out=argument.is_out,
    )
