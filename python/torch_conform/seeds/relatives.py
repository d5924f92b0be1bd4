"""Carries a seed's arguments over to related overloads, by name and by position."""

from __future__ import annotations

import collections
import functools
import re
from collections.abc import Container
from typing import Any

import torch

from torch_conform.cases import Case
from torch_conform.seeds.admission import run
from torch_conform.seeds.operators import (
    ENUM_KINDS,
    Parameter,
    callable_overloads,
    outs_of,
    parameters_of,
)
from torch_conform.seeds.rebuild import arguments_of
from torch_conform.seeds.recorder import candidates_from
from torch_conform.seeds.selection import MAX_ELEMENTS, Candidate
from torch_conform.worker.catalog import find_operator

AFFIXES = re.compile(
    r"^(foreach|special|linalg|native|unsafe|sym)_|_(copy|functional|forward|ex|with_indices)$"
)
PYTHON_TYPES: dict[str, Any] = {
    "number": int | float | complex,
    "bool": bool,
    "str": str,
    "ScalarType": torch.dtype,
    "Layout": torch.layout,
    "MemoryFormat": torch.memory_format,
    "Device": torch.device,
}
MISSING: Any = object()


def family_of(overload: str) -> str:
    """`add` for `_foreach_add_.List`; `log_softmax_backward` for `_log_softmax_backward_data`."""
    base = overload.removeprefix("aten::").partition(".")[0].strip("_")
    return re.sub("_backward_data$", "_backward", AFFIXES.sub("", base))


@functools.cache
def families() -> dict[str, list[str]]:
    members = collections.defaultdict(list)
    for overload in sorted(callable_overloads()):
        members[family_of(overload)].append(overload)
    return dict(members)


@functools.cache
def relatives_of(source: str) -> list[str]:
    """The overloads that may take the arguments, or the arguments and results, of `source`."""
    family = family_of(source)
    backwards = families().get(f"{family}_backward", [])
    related = [*families()[family], *(name for name in backwards if not outs_of(name))]
    return [target for target in related if target != source and _may_feed(source, target)]


def related_calls(seed: Case, wanted: Container[str]) -> list[Candidate]:
    source = seed["op"]
    targets = [target for target in relatives_of(source) if target in wanted]
    if not targets:
        return []
    given = {k: v for k, v in arguments_of(seed).items() if k not in outs_of(source)}
    _, result = run(seed)
    results = list(result) if isinstance(result, tuple) else [result]
    if result is None:
        results = list(given.values())[:1]
    candidates = []
    for target in targets:
        known = {**_defaults(source), **given}
        if family_of(target) == family_of(source):
            known = {**_by_position(source, target, known), **known}
        else:
            known = {**_for_backward(source, known, results), **known}
        known.update(zip(outs_of(target), map(_as_out, results), strict=False))
        arguments = _bind(target, known)
        if arguments is not None:
            candidates += candidates_from(find_operator(target), arguments)
    return candidates


def _as_out(result: Any) -> Any:
    is_large = isinstance(result, torch.Tensor) and result.numel() > MAX_ELEMENTS
    return result.new_empty(0) if is_large else result


def _inputs(overload: str) -> list[tuple[str, bool]]:
    return [(p.kind, p.is_list) for p in parameters_of(overload).values() if not p.is_out]


def _may_feed(source: str, target: str) -> bool:
    """An out= overload takes its dtypes from results, so only from its twin if it has one."""
    if not outs_of(target):
        return True
    twins = [
        name
        for name in families()[family_of(target)]
        if name.partition(".")[0] == target.partition(".")[0]
        and not outs_of(name)
        and _inputs(name) == _inputs(target)
    ]
    return source in twins or not twins


def _defaults(overload: str) -> dict[str, Any]:
    return {
        name: parameter.default
        for name, parameter in parameters_of(overload).items()
        if not parameter.required and parameter.kind not in ENUM_KINDS
    }


def _by_position(source: str, target: str, known: dict[str, Any]) -> dict[str, Any]:
    """Pairs off the parameters whose names the two overloads do not share."""
    ours, theirs = parameters_of(source), parameters_of(target)
    spare = [known[name] for name in ours if name in known and name not in theirs]
    vacant = [name for name in theirs if name not in ours and theirs[name].required]
    return dict(zip(vacant, spare, strict=False))


def _for_backward(source: str, known: dict[str, Any], results: list[Any]) -> dict[str, Any]:
    """What backward operators call the input and the results of their forward operator."""
    returns = (returned.name for returned in find_operator(source)._schema.returns)
    named = dict(zip(returns, results, strict=False))
    named |= dict.fromkeys(("grad", "grad_out", "grad_output", "output", "result"), results[0])
    named |= {"indices": results[-1], "output_mask": True}
    first = known.get(next(iter(parameters_of(source))))
    if isinstance(first, torch.Tensor):
        named |= dict.fromkeys(("self", "input"), first)
        named |= dict.fromkeys(("input_size", "input_sizes", "sizes"), list(first.shape))
        named["input_dtype"] = first.dtype
    return named


def _bind(target: str, known: dict[str, Any]) -> dict[str, Any] | None:
    first = known.get("self")
    list_length = len(first) if isinstance(first, list) else 2
    arguments = {}
    for name, parameter in parameters_of(target).items():
        value = _adapt(known.get(name, MISSING), parameter, list_length)
        if value is not MISSING:
            arguments[name] = value
        elif parameter.required and parameter.optional:
            arguments[name] = None
        elif parameter.required:
            return None
    return arguments


def _adapt(value: Any, parameter: Parameter, list_length: int) -> Any:
    if value is MISSING or value is None:
        return None if value is None and parameter.optional else MISSING
    if not parameter.is_list:
        single = value[0] if isinstance(value, list) and value else value
        return _adapt_element(single, parameter.kind)
    if not isinstance(value, list):
        repeats = list_length if parameter.kind in ("Tensor", "number") else 1
        value = [value] * (parameter.length or repeats)
    items = [None if item is None else _adapt_element(item, parameter.kind) for item in value]
    return MISSING if any(item is MISSING for item in items) else items


def _adapt_element(value: Any, kind: str) -> Any:
    is_number = isinstance(value, int | float | complex)
    if kind == "Tensor":
        if isinstance(value, torch.Tensor):
            return value.dequantize() if value.is_quantized else value.to_dense()
        return torch.tensor(value) if is_number else MISSING
    if isinstance(value, torch.Tensor) and value.numel() and kind in ("number", "float", "int"):
        value = value.flatten()[0].item()
    if kind == "float":
        return float(value) if type(value) in (int, float) else MISSING
    if kind == "int":
        return value if type(value) is int else MISSING
    return value if isinstance(value, PYTHON_TYPES.get(kind, ())) else MISSING
