"""Hands each request to the implementation that it names."""

from __future__ import annotations

import contextlib
import functools
import importlib.util
import os
import shlex
import sys
from collections.abc import Callable, Iterable

import torch
from torch._ops import OpOverload

from .arguments import Spec
from .catalog import find_operator
from .eager import run_cpu, run_cuda, run_decomposition, run_meta
from .errors import declined, failure
from .fake import run_fake, run_fakes
from .symbolic import run_symbolic

ONNX_PACKAGES = ("onnx", "onnxscript", "onnxruntime")

SIDES: dict[str, Callable[[OpOverload, Spec], Spec]] = {
    "torch-cpu": run_cpu,
    "torch-cuda": run_cuda,
    "torch-meta": run_meta,
    "torch-fake": run_fake,
    "torch-symbolic": run_symbolic,
    "torch-decomp": run_decomposition,
}


def unavailable() -> dict[str, str]:
    """The implementations that cannot run in this interpreter, each with the reason."""
    reasons = {}
    if not torch.cuda.is_available():
        reasons["torch-cuda"] = "this PyTorch sees no CUDA device"
    if absent := [name for name in ONNX_PACKAGES if importlib.util.find_spec(name) is None]:
        install = shlex.join([sys.executable, "-m", "pip", "install", *ONNX_PACKAGES])
        reasons["onnx"] = f"this interpreter lacks {', '.join(absent)}; to get it, run: {install}"
    return reasons


def load_onnx() -> None:
    """Takes seconds, so it is done only for a run that names onnx, and then before the fork."""
    # Else the import starts a thread that reports each session to ONNX Runtime's makers.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from . import onnx_side

    onnx_side.warm_up()
    SIDES["onnx"] = onnx_side.run_onnx


def answer_one(request: Spec) -> Spec:
    try:
        return SIDES[request["side"]](find_operator(request["op"]), request)
    except Exception as error:
        # Each side catches what the operator raises, so this is no verdict on the call.
        return declined(f"cannot set up or read this call: {failure(error)['message']}")


def answer(requests: list[Spec]) -> Iterable[Spec]:
    """They are for one side and operator."""
    if len(requests) > 1 and requests[0]["side"] == "torch-fake":
        with contextlib.suppress(Exception):  # taken singly, the call at fault is declined
            return run_fakes(find_operator(requests[0]["op"]), requests)
    return map(answer_one, requests)


@functools.cache
def warm_up() -> None:
    """Pays once, before the fork, for all that PyTorch imports and compiles on first use."""
    tensor = {"dtype": "float32", "sizes": [2, 3], "strides": [3, 1], "offset": 0, "length": 6}
    tensor |= {"device": "cpu", "seed": 0}
    call: Spec = {"args": [tensor | {"name": "a"}, tensor | {"name": "b"}], "kwargs": {}}
    request = call | {"values": True, "python_dispatcher": True, "resized": [call]}
    for side in ("torch-cpu", "torch-meta", "torch-fake", "torch-symbolic"):
        SIDES[side](find_operator("aten::rsub.Tensor"), request)
    # NNPACK's operators refuse every call until this has run, which would make order matter.
    torch.ops.aten._nnpack_available()
