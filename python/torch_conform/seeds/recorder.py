"""Collects the ATen calls that a piece of code makes, as candidates for seeds."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch
from torch._ops import OpOverload
from torch.utils._python_dispatch import TorchDispatchMode

from torch_conform.cases import Case, UnrepresentableError, by_name, case_of, operator_name
from torch_conform.seeds.operators import callable_overloads, parameters_of
from torch_conform.seeds.selection import MAX_ELEMENTS, Candidate, tensors_of

MAX_LIST_LENGTH = 16
# Python's factory functions spell these out, and they mean what the default None means.
IMPLIED = {"layout": torch.strided, "device": torch.device("cpu"), "pin_memory": False}


class Recorder(TorchDispatchMode):
    """Sees composite operators whole under inference mode, and only their parts outside it."""

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.candidates: list[Candidate] = []

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # Or else the first call in every child imports torch.compile.

    def __torch_dispatch__(
        self,
        func: OpOverload,
        types: Sequence[type],
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        self.candidates += candidates_from(func, by_name(func, args, kwargs))
        return func(*args, **kwargs)


def record(program: Callable[[], object]) -> list[Candidate]:
    """The calls that the program makes, composite ones whole, until it ends or raises."""
    recorder = Recorder()
    with contextlib.suppress(Exception), torch.inference_mode(), recorder:
        program()
    return recorder.candidates


def candidates_from(operator: OpOverload, arguments: Mapping[str, Any]) -> list[Candidate]:
    """The call as a candidate, if it is small, on the CPU and of a kind that a case can hold."""
    name = operator_name(operator)
    if name not in callable_overloads() or not all(map(_fits, arguments.values())):
        return []
    parameters = parameters_of(name)
    stated = {
        key: value
        for key, value in arguments.items()
        if parameters[key].required or key not in IMPLIED or value != IMPLIED[key]
    }
    with contextlib.suppress(UnrepresentableError):
        return [Candidate.of(_as_seed(case_of(operator, stated, MAX_ELEMENTS)))]
    return []


def _fits(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return len(value) <= MAX_LIST_LENGTH and all(map(_fits, value))
    if isinstance(value, torch.Tensor):
        return value.is_cpu and value.numel() <= MAX_ELEMENTS
    return not isinstance(value, torch.device) or value.type == "cpu"


def _as_seed(case: Case) -> Case:
    """Without shared tensors, which the mutator adds by itself, and without uninitialised data."""
    args = case["args"]
    for name, value in args.items():
        if isinstance(value, dict) and "same_as" in value:
            args[name] = dict(args[value["same_as"]])
    for tensor in tensors_of(case):
        if "values" in tensor and _filler(tensor["dtype"]) in tensor["values"]:
            del tensor["values"]
    return case


def _filler(dtype: str) -> Any:
    """What PyTorch's deterministic mode puts in new tensors."""
    return torch.iinfo(getattr(torch, dtype)).max if "int" in dtype else {"float": "nan"}
