"""The sides that call PyTorch outside any mode: torch-cpu, torch-cuda, torch-meta, torch-decomp."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import torch
from torch._decomp import decomposition_table
from torch._ops import OpOverload

from .arguments import Arguments, Spec, lay_out, storage_of, without_data
from .errors import declined, failure
from .results import Describer

DATA_DEPENDENT_TAGS = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}


def run_on_data(function: Callable[..., Any], request: Spec, device: str | None = None) -> Spec:
    storages: dict[str, tuple[torch.Tensor, torch.Tensor]] = {}

    def make_tensor(spec: Spec) -> torch.Tensor:
        before = storage_of(spec)
        live = before.to(device or "cpu", copy=True)
        storages[spec["name"]] = before, live
        return lay_out(live, spec)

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
    return Describer(arguments, request["values"]).describe(returned) | {"written": written}


def differ(before: torch.Tensor, live: torch.Tensor) -> bool:
    """By bytes, so that NaN equals itself."""
    if live.untyped_storage().nbytes() < before.nbytes:
        return True
    return not torch.equal(before.view(torch.uint8), live.view(torch.uint8).cpu())


def run_cpu(operator: OpOverload, request: Spec) -> Spec:
    return run_on_data(operator, request)


def run_cuda(operator: OpOverload, request: Spec) -> Spec:
    return run_on_data(on_device(operator, "cuda:0"), request, device="cuda:0")


def run_decomposition(operator: OpOverload, request: Spec) -> Spec:
    return run_on_data(decomposition_table[operator], request)


def run_meta(operator: OpOverload, request: Spec) -> Spec:
    arguments = Arguments(request, lambda spec: without_data(spec, "meta"), device="meta")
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
