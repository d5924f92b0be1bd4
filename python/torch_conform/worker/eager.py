"""The sides that call PyTorch outside any mode: torch-cpu, torch-cuda, torch-meta, torch-decomp."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch._decomp import decomposition_table
from torch._ops import OpOverload

from .arguments import CPU, META, Arguments, Spec, bytes_of, data_of, with_data, without_data
from .errors import declined, failure
from .results import Describer

DATA_DEPENDENT_TAGS = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}


def run_on_data(function: Callable[..., Any], request: Spec, device: str | None = None) -> Spec:
    storages: dict[str, tuple[bytes, torch.UntypedStorage]] = {}

    def make_tensor(spec: Spec) -> torch.Tensor:
        before = data_of(spec)
        tensor = with_data(spec, before, torch.device(device) if device else CPU)
        storages[spec["name"]] = before, tensor.untyped_storage()
        return tensor

    arguments = Arguments(request, make_tensor, device=device)
    try:
        returned = function(*arguments.args, **arguments.kwargs)
        if device:
            torch.cuda.synchronize()
    except Exception as error:
        return failure(error)
    if returned is NotImplemented:
        return declined("the decomposition does not cover this call")
    written = [name for name, pair in storages.items() if differ(*pair)]
    outcome = Describer(arguments, request["values"]).describe(returned)
    return outcome | {"written": written} if written else outcome


def differ(before: bytes, live: torch.UntypedStorage) -> bool:
    """By bytes, so that NaN equals itself."""
    return live.nbytes() < len(before) or bytes_of(live, len(before)) != before


def run_cpu(operator: OpOverload, request: Spec) -> Spec:
    return run_on_data(operator, request)


def run_cuda(operator: OpOverload, request: Spec) -> Spec:
    return run_on_data(on_device(operator, "cuda:0"), request, device="cuda:0")


def run_decomposition(operator: OpOverload, request: Spec) -> Spec:
    return run_on_data(decomposition_table[operator], request)


def run_meta(operator: OpOverload, request: Spec) -> Spec:
    arguments = Arguments(request, lambda spec: without_data(spec, META), device="meta")
    try:
        returned = on_device(operator, "meta")(*arguments.args, **arguments.kwargs)
    except Exception as error:
        outcome = failure(error)
        if outcome["status"] == "missing" and DATA_DEPENDENT_TAGS & set(operator.tags):
            return declined("its result depends on data")
        return outcome
    return Describer(arguments).describe(returned)


def on_device(operator: OpOverload, device: str) -> Callable[..., Any]:
    """A constructor has no tensor to follow, so it is told the device."""
    schema = operator._schema.arguments
    takes_device = any(argument.name == "device" and argument.kwarg_only for argument in schema)
    extra = {"device": torch.device(device)} if takes_device else {}
    return lambda *args, **kwargs: operator(*args, **(kwargs | extra))
